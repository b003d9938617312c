"""Turns speech into text, with a batch job of Amazon Transcribe."""

import asyncio
import hashlib
import json
import math
import re
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError, EndpointConnectionError

from dormouse import clock
from dormouse.log import logger
from dormouse.runtime import aws, env_vars
from dormouse.speech.client import Transcript
from dormouse.storage import bucket
from dormouse.text import shorten

FOLDER = "results/transcripts/"
FIRST_PAUSE = 0.25
LONGEST_PAUSE = 1.5
SIGNATURES = {
    "ogg": rb"OggS",
    "wav": rb"RIFF....WAVE",
    "flac": rb"fLaC",
    "amr": rb"#!AMR",
    "webm": rb"\x1a\x45\xdf\xa3",
    "m4a": rb"....ftypM4[AB] ",
    "mp4": rb"....ftyp",
    "mp3": rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",  # Layer III only: raw AAC has the same sync bits.
}
BUSY = ("LimitExceededException", "ThrottlingException")
NOT_OFFERED = ("SubscriptionRequiredException", "OptInRequired", "AccessDeniedException")
OTHER_FORMAT = f"its format is none of {', '.join(sorted(SIGNATURES))}"
NO_SPEECH = "no speech was heard in it"


class TranscriptionError(Exception):
    """A recording could not be transcribed. The message is a short clause for the model that names the cause."""


class StillRunningError(TranscriptionError):
    """We got no result of work that has not failed. It cannot be cancelled, so the service finishes and bills it."""


def format_of(head: bytes) -> str | None:
    """Returns Transcribe's name for the format of a file that starts with these 12 or more bytes, if it takes it."""
    return next((name for name, start in SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)


async def transcribe(key: str, head: bytes, seconds: float) -> Transcript:
    """The words in the bucket's object `key`, whose first 12 or more bytes are `head`.

    A second call for the same object joins the first one's job, also after that call ran out of time.
    """
    if (media_format := format_of(head)) is None:
        raise TranscriptionError(OTHER_FORMAT)
    give_up_at, name = clock.now() + seconds, None
    try:
        async with asyncio.timeout(seconds):
            name = await asyncio.to_thread(_start, key, media_format)
            await _wait(name, give_up_at)
            return await asyncio.to_thread(_read, name)
    except TimeoutError:
        kind = StillRunningError if name else TranscriptionError
        raise kind(f"transcribing it took more than {max(seconds, 0):.0f} s") from None
    except (BotoCoreError, ClientError) as error:
        logger.warning("Transcription failed", reason=str(error))
        raise TranscriptionError(_cause(error)) from None


def _start(key: str, media_format: str) -> str:
    bucket_name = env_vars.BUCKET()
    # A job's name is taken for 90 days, in which an edited message can put other audio under the same key.
    version = aws.client("s3").head_object(Bucket=bucket_name, Key=key)["ETag"]
    name = f"{env_vars.STACK()}_{hashlib.sha256(f'{bucket_name}/{key}/{version}'.encode()).hexdigest()[:40]}"
    if not re.fullmatch(r"[A-Za-z0-9/._-]+", key):
        # Transcribe does not document how it decodes a URI, so it gets one that reads the same either way.
        original, key = key, f"{FOLDER}{name}.{media_format}"
        bucket.put(key, aws.client("s3").get_object(Bucket=bucket_name, Key=original)["Body"].read())
    try:
        aws.client("transcribe").start_transcription_job(
            TranscriptionJobName=name,
            Media={"MediaFileUri": f"s3://{bucket_name}/{key}"},
            MediaFormat=media_format,
            IdentifyLanguage=True,
            OutputBucketName=bucket_name,
            OutputKey=f"{FOLDER}{name}.json",
        )
    except ClientError as error:
        if aws.error_code(error) != "ConflictException":
            raise
    return name


async def _wait(name: str, give_up_at: float) -> None:
    pause = FIRST_PAUSE
    while (job := await asyncio.to_thread(_job, name))["TranscriptionJobStatus"] != "COMPLETED":
        if job["TranscriptionJobStatus"] == "FAILED":
            reason = job.get("FailureReason", "no reason was given")
            # With nothing to identify a language by, the job fails instead of giving an empty text.
            raise TranscriptionError(NO_SPEECH if "speech segment" in reason else _failed(reason))
        if clock.now() >= give_up_at:
            raise TimeoutError
        await clock.sleep(pause)
        pause = min(pause * 2, LONGEST_PAUSE)


def _job(name: str) -> Any:
    return aws.client("transcribe").get_transcription_job(TranscriptionJobName=name)["TranscriptionJob"]


def _read(name: str) -> Transcript:
    output = bucket.get(f"{FOLDER}{name}.json")
    if output is None:
        raise TranscriptionError("its transcript is no longer kept")
    try:
        results = json.loads(output)["results"]
        text = " ".join(each["transcript"] for each in results["transcripts"]).strip()
        end = max((float(item.get("end_time", 0)) for item in results.get("items", ())), default=0)
    except (ValueError, LookupError, TypeError):
        raise TranscriptionError("Amazon Transcribe's output could not be read") from None
    if not text:
        raise TranscriptionError(NO_SPEECH)
    return Transcript(text, math.ceil(end))


def _cause(error: Any) -> str:
    if isinstance(error, EndpointConnectionError):
        return "Amazon Transcribe cannot be reached, and may not be offered in this AWS region"
    if not isinstance(error, ClientError):
        return "AWS did not answer"
    code = aws.error_code(error)
    if not error.operation_name.endswith("TranscriptionJob"):
        return f"the stack's bucket answered {code}"
    if code in BUSY:
        return "Amazon Transcribe is too busy just now"
    if code in NOT_OFFERED:
        return f"this AWS account may not use Amazon Transcribe ({code})"
    return _failed(error.response["Error"].get("Message") or code)


def _failed(reason: str) -> str:
    return f"Amazon Transcribe failed: {shorten(reason, 200).rstrip('.')}"
