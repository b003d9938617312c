"""The transcriber, in this process, against the local stack and under the agent's role."""

import asyncio
from functools import cache

import pytest
from botocore.exceptions import ClientError

from dormouse.runtime import aws
from dormouse_agent.adapters.telegram.transcriber import TranscriptionError, transcribe
from dormouse_cli.connection import LOCAL_STACK, local_client
from dormouse_cli.local.server import HangUpError, json_response

OGG = b"OggS\0\2" + bytes(40)
KEY = "chats/-1001/attachments/7-voice.ogg"

client_of = cache(local_client)


@pytest.fixture
def speech(bot, monkeypatch):
    monkeypatch.setenv("DORMOUSE_STACK", LOCAL_STACK)
    monkeypatch.setenv("DORMOUSE_BUCKET", bot.stack.template.name("Bucket"))
    monkeypatch.setattr(aws, "client", lambda service: client_of(service, bot.stack.url, "AgentFunction"))
    bot.stack.speech.transcript = "Grüß dich"
    return bot.stack.speech


def hear(bot, data=OGG, key=KEY, seconds=60):
    bot.put_object(key, data)
    return asyncio.run(transcribe(key, data[:12], seconds)).text


def is_poll(call):
    return call.operation == "GetTranscriptionJob"


def test_each_format_is_told_from_its_first_bytes(bot, speech):
    heads = [
        ("ogg", OGG),
        ("mp3", b"ID3\4\0"),
        ("mp3", b"\xff\xfb\x90\0"),
        ("m4a", b"\0\0\0\x20ftypM4A "),
        ("mp4", b"\0\0\0\x18ftypisom"),
        ("wav", b"RIFF\n\n\0\0WAVE"),
        ("webm", b"\x1a\x45\xdf\xa3\x9f"),
        ("flac", b"fLaC\0"),
        ("amr", b"#!AMR\n"),
    ]
    assert {hear(bot, head) for _, head in heads} == {"Grüß dich"}
    assert [job["MediaFormat"] for job in speech.jobs.values()] == [name for name, _ in heads]


def test_another_format_costs_no_call(bot, speech):
    for head in (b"", b"\xff\xf1\x50\x80", b"RIFF\0\0\0\0AVI ", b"%PDF-1.7"):
        with pytest.raises(TranscriptionError, match="its format is none of amr, flac"):
            hear(bot, head)
    assert not bot.aws_calls


def test_a_name_in_any_script_reaches_transcribe_as_a_plain_uri(bot, speech):
    assert hear(bot, key="chats/-1001/attachments/7-Привет_(a+b)" + "語" * 80) == "Grüß dich"
    [job] = speech.jobs.values()
    assert job["Media"]["MediaFileUri"].isascii()
    assert "+" not in job["Media"]["MediaFileUri"]


def test_a_retry_joins_the_job_that_ran_out_of_time(bot, speech):
    speech.polls = 2
    bot.on_aws(is_poll, lambda call, serve: bot.skip(61) or serve(call))
    with pytest.raises(TranscriptionError, match="took more than 60 s"):
        hear(bot)
    assert hear(bot) == "Grüß dich"
    assert len(speech.jobs) == 1


def test_other_audio_under_the_same_key_is_heard_afresh(bot, speech):
    hear(bot)
    speech.transcript = "Corrected"
    assert hear(bot, OGG + b"more") == "Corrected"


def test_it_can_be_cancelled_while_it_waits(bot, speech):
    speech.polls = 1000
    bot.put_object(KEY, OGG)

    async def cancel_at_the_first_poll():
        task, loop = asyncio.create_task(transcribe(KEY, OGG, 60)), asyncio.get_running_loop()
        bot.on_aws(is_poll, lambda call, serve: loop.call_soon_threadsafe(task.cancel) and serve(call))
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel_at_the_first_poll())


@pytest.mark.parametrize(("transcript", "words"), [(None, "set DORMOUSE_STT_URL"), (" ", "no speech was heard")])
def test_a_job_without_words_says_why(bot, speech, transcript, words):
    speech.transcript = transcript
    with pytest.raises(TranscriptionError, match=words):
        hear(bot)


def test_each_failure_of_the_service_is_named(bot, speech):
    def refuse(code):
        return lambda call, serve: call.refusal(400, code, "Not today.")

    def hang_up(call, serve):
        raise HangUpError

    silent = {"TranscriptionJobStatus": "FAILED", "FailureReason": "Your audio file must have a speech segment long…"}
    for respond, words in [
        (refuse("LimitExceededException"), "too busy"),
        (refuse("SubscriptionRequiredException"), "account may not use"),
        (refuse("InternalFailureException"), "failed: Not today$"),
        (hang_up, "did not answer"),
        (lambda call, serve: json_response({"TranscriptionJob": silent}), "no speech was heard"),
    ]:
        bot.on_aws(is_poll, respond)
        with pytest.raises(TranscriptionError, match=words):
            hear(bot)


def test_a_missing_file_or_a_damaged_output_is_named(bot, speech):
    with pytest.raises(TranscriptionError, match="bucket answered 404"):
        asyncio.run(transcribe(KEY, OGG, 60))
    hear(bot)
    [job] = speech.jobs.values()
    bot.put_object(job["OutputKey"], b"{}")
    with pytest.raises(TranscriptionError, match="could not be read"):
        hear(bot)


def test_the_stand_in_refuses_what_transcribe_refuses(bot, speech):
    bucket = bot.stack.template.name("Bucket")
    bot.put_object(KEY, OGG)
    bot.put_object("elsewhere/voice.ogg", OGG)
    good = {
        "TranscriptionJobName": "dormouse-local_job",
        "Media": {"MediaFileUri": f"s3://{bucket}/{KEY}"},
        "IdentifyLanguage": True,
        "OutputBucketName": bucket,
        "OutputKey": "results/job.json",
    }
    for change, words in [
        ({"TranscriptionJobName": "a/b"}, "TranscriptionJobName"),
        ({"OutputKey": "results/a+b.json"}, "OutputKey"),
        ({"MediaFormat": "aac"}, "MediaFormat"),
        ({"IdentifyLanguage": False}, "language"),
        ({"OutputKey": "elsewhere/job.json"}, "bucket can't be accessed"),
        ({"Media": {"MediaFileUri": f"s3://{bucket}/elsewhere/voice.ogg"}}, "URI that you provided"),
        ({"Media": {"MediaFileUri": f"s3://{bucket}/chats/none"}}, "URI that you provided"),
    ]:
        with pytest.raises(ClientError, match=words):
            aws.client("transcribe").start_transcription_job(**good | change)
    aws.client("transcribe").start_transcription_job(**good, MediaFormat="wav")
    job = aws.client("transcribe").get_transcription_job(TranscriptionJobName="dormouse-local_job")["TranscriptionJob"]
    assert "does not match" in job["FailureReason"]
