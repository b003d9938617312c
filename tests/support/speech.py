"""A test double of Transcribe and Polly. It checks requests as AWS does, and returns only what a test has set."""

import json
import re
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import botocore.session
from botocore.exceptions import ClientError
from moto.polly.resources import VOICE_DATA
from werkzeug import Response

from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.iam import Roles
from dormouse_cli.local.aws.speech import CANNOT_HEAR, CANNOT_SPEAK
from dormouse_cli.local.server import json_response

Json = dict[str, Any]

NO_SUCH_JOB = "The requested job couldn't be found. Check the job name and try your request again."
MAX_CHARACTERS = 3000
LANGUAGE_OPTIONS = ("LanguageCode", "IdentifyLanguage", "IdentifyMultipleLanguages")
SIGNATURES = {
    "ogg": (b"OggS",),
    "wav": (b"WAVE",),
    "flac": (b"fLaC",),
    "amr": (b"#!AMR",),
    "webm": (b"\x1a\x45\xdf\xa3",),
    "m4a": (b"ftyp",),
    "mp4": (b"ftyp",),
    "mp3": (b"ID3", b"\xff"),
}


class RefusalError(Exception):
    """A request that AWS would refuse. Its arguments are AWS's code and message."""


class Speech:
    """Serves both services. The harness installs it as `bot.stack.speech`."""

    transcript: str | None
    """The transcript of every job. With None, jobs fail."""
    items: list[Json]
    """The timed words in every job's output."""
    audio: bytes | None
    """The audio for every text. With None, synthesis is refused."""
    polls: int
    """How often a new job is reported as in progress."""
    engines: set[str]
    """Polly's engines in this region."""
    jobs: dict[str, Json]
    """The request that started each job."""
    spoken: list[Json]
    """The requests that were synthesised."""

    def __init__(self, roles: Roles, s3: Callable[[], Any]) -> None:
        self._roles = roles
        self._s3 = s3
        self._lock = threading.Lock()
        self.reset()

    def reset(self) -> None:
        self.transcript, self.audio, self.polls = None, None, 0
        self.engines = {"standard", "neural", "long-form", "generative"}
        self.jobs, self.spoken, self.items = {}, [], []
        self._states: dict[str, list[Json]] = {}

    def __call__(self, call: Call) -> Response:
        serve = {
            "transcribe:StartTranscriptionJob": self._start,
            "transcribe:GetTranscriptionJob": self._get,
            "polly:DescribeVoices": self._describe,
            "polly:SynthesizeSpeech": self._synthesize,
        }.get(call.action)
        if serve is None:
            return call.refusal(400, "UnsupportedOperationException", f"The local stack has no {call.action}.")
        try:
            _check(call.body, _model(call.service).operation_model(call.operation).input_shape)
            with self._lock:
                return serve(call)
        except RefusalError as error:
            return call.refusal(400, *error.args)

    def _start(self, call: Call) -> Response:
        request, name = call.body, call.body["TranscriptionJobName"]
        if len([option for option in LANGUAGE_OPTIONS if request.get(option)]) != 1:
            raise RefusalError("BadRequestException", "Give either a language code or language identification.")
        if name in self.jobs:
            raise RefusalError("ConflictException", "The requested job name already exists. Use a different job name.")
        media = self._media(call)
        bucket, key = request.get("OutputBucketName"), request.get("OutputKey", "")
        if not key.endswith(".json"):
            key = f"{key.rstrip('/')}/{name}.json".lstrip("/")
        # Transcribe first tries its access with a file beside the output.
        for each in (key, re.sub(r"[^/]*$", ".write_access_check_file.temp", key, count=1)):
            if not (bucket and self._roles.allow(call.caller, "s3:PutObject", f"arn:aws:s3:::{bucket}/{each}")):
                raise RefusalError("BadRequestException", "The specified S3 bucket can't be accessed.")
        end = {"TranscriptionJobStatus": "FAILED", "FailureReason": CANNOT_HEAR}
        if "MediaFormat" in request and not any(each in media[:12] for each in SIGNATURES[request["MediaFormat"]]):
            end["FailureReason"] = "The media format provided does not match the detected media format."
        elif self.transcript is not None:
            results = {"transcripts": [{"transcript": self.transcript}], "items": self.items}
            output = {"jobName": name, "results": results}
            self._s3().put_object(Bucket=bucket, Key=key, Body=json.dumps(output).encode())
            end = {"TranscriptionJobStatus": "COMPLETED"}
        running = {"TranscriptionJobName": name, "TranscriptionJobStatus": "IN_PROGRESS"}
        self.jobs[name], self._states[name] = request, [*[running] * self.polls, running | end]
        return json_response({"TranscriptionJob": running})

    def _media(self, call: Call) -> bytes:
        place = call.body["Media"].get("MediaFileUri", "").removeprefix("s3://")
        bucket, _, key = place.partition("/")
        refusal = RefusalError("BadRequestException", "The S3 URI that you provided can't be accessed.")
        if not (key and self._roles.allow(call.caller, "s3:GetObject", f"arn:aws:s3:::{place}")):
            raise refusal
        try:
            return bytes(self._s3().get_object(Bucket=bucket, Key=key)["Body"].read())
        except ClientError:
            raise refusal from None

    def _get(self, call: Call) -> Response:
        states = self._states.get(call.body["TranscriptionJobName"])
        if states is None:
            raise RefusalError("BadRequestException", NO_SUCH_JOB)
        return json_response({"TranscriptionJob": states.pop(0) if states[1:] else states[0]})

    def _voices(self) -> list[Json]:
        here = (each | {"SupportedEngines": sorted(self.engines & {*each["SupportedEngines"]})} for each in VOICE_DATA)
        return [voice for voice in here if voice["SupportedEngines"]]

    def _describe(self, call: Call) -> Response:
        if call.request.args:
            raise RefusalError("ValidationException", "The stand-in lists only all voices at once.")
        return json_response({"Voices": self._voices()})

    def _synthesize(self, call: Call) -> Response:
        request = call.body
        voice = next((voice for voice in self._voices() if voice["Id"] == request["VoiceId"]), None)
        if voice is None or request.get("Engine", "standard") not in voice["SupportedEngines"]:
            raise RefusalError("ValidationException", "This voice does not support the selected engine.")
        if request.get("LanguageCode") not in (None, voice["LanguageCode"], *voice.get("AdditionalLanguageCodes", ())):
            raise RefusalError("LanguageNotSupportedException", "This voice does not support the selected language.")
        if len(request["Text"]) > MAX_CHARACTERS:
            raise RefusalError("TextLengthExceededException", "Maximum text length has been exceeded")
        if self.audio is None:
            raise RefusalError("UnsupportedOperationException", CANNOT_SPEAK)
        self.spoken.append(request)
        return Response(self.audio, content_type="audio/mpeg")


@cache
def _model(service: str) -> Any:
    return botocore.session.Session().get_service_model(service)


def _check(value: Any, shape: Any, name: str = "request") -> None:
    """Checks the patterns, lengths and choices of the service's model, which botocore leaves to the service."""
    if shape.type_name == "structure":
        for member in value:
            _check(value[member], shape.members[member], member)
    elif shape.type_name == "string":
        rules = shape.metadata
        fits = len(value) <= rules.get("max", len(value)) and value in rules.get("enum", (value,))
        if not (fits and re.fullmatch(rules.get("pattern", "(?s).*"), value)):
            raise RefusalError("ValidationException", f"Value at '{name}' failed to satisfy constraint: {rules}")
