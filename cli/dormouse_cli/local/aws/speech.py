"""Transcribe and Polly in the local stack: each fails with a reason that says how to set speech up there."""

from moto.polly.resources import VOICE_DATA
from werkzeug import Response

from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.server import json_response

HOW_TO_SET_UP = (
    "it is not part of `dormouse local`. The owner can set {0}_URL in .env to an OpenAI-compatible server, "
    "with {0}_API_KEY if it needs one, and start again. See docs/speech.md"
)
CANNOT_HEAR, CANNOT_SPEAK = HOW_TO_SET_UP.format("DORMOUSE_STT"), HOW_TO_SET_UP.format("DORMOUSE_TTS")


def refuse_speech(call: Call) -> Response:
    """Reports every transcription job as failed, and refuses synthesis. Lists voices, since `tts` picks one first."""
    if call.service == "transcribe":
        return json_response({"TranscriptionJob": {"TranscriptionJobStatus": "FAILED", "FailureReason": CANNOT_HEAR}})
    if call.operation == "DescribeVoices":
        return json_response({"Voices": VOICE_DATA})
    return call.refusal(400, "UnsupportedOperationException", CANNOT_SPEAK)
