"""Transcribe and Polly in the local stack: each fails with a reason that says that speech needs the deployed stack."""

from moto.polly.resources import VOICE_DATA
from werkzeug import Response

from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.server import json_response

UNAVAILABLE = "Speech needs the deployed stack: `dormouse local` can neither hear nor speak."


def refuse_speech(call: Call) -> Response:
    """Reports every transcription job as failed, and refuses synthesis. Lists voices, since `tts` picks one first."""
    if call.service == "transcribe":
        return json_response({"TranscriptionJob": {"TranscriptionJobStatus": "FAILED", "FailureReason": UNAVAILABLE}})
    if call.operation == "DescribeVoices":
        return json_response({"Voices": VOICE_DATA})
    return call.refusal(400, "UnsupportedOperationException", UNAVAILABLE)
