"""Speech under `dormouse local` itself, without the harness's test double."""

import asyncio

import pytest

from dormouse.runtime import aws
from dormouse_agent.adapters.telegram.transcriber import TranscriptionError, transcribe
from dormouse_cli import template
from dormouse_cli.connection import LOCAL_STACK, local_client
from tests.support.terminal import RunningCli, run


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with RunningCli(tmp_path_factory.mktemp("local")) as local:
        yield local


def test_a_voice_note_is_not_transcribed_and_the_reason_is_given(local, monkeypatch):
    bucket = template.Template(template.load(), LOCAL_STACK, "", {}).name("Bucket")
    key, audio = "chats/1001/attachments/7-voice.ogg", b"OggS\0\2" + bytes(40)
    local_client("s3", local.url).put_object(Bucket=bucket, Key=key, Body=audio)
    monkeypatch.setenv("DORMOUSE_STACK", LOCAL_STACK)
    monkeypatch.setenv("DORMOUSE_BUCKET", bucket)
    monkeypatch.setattr(aws, "client", lambda service: local_client(service, local.url, "AgentFunction"))
    with pytest.raises(TranscriptionError) as raised:
        asyncio.run(transcribe(key, audio, 60))
    assert "set DORMOUSE_STT_URL in .env" in str(raised.value)
    assert str(raised.value).endswith("See docs/speech.md")


def test_tts_sends_nothing_and_the_reason_is_given(local, tmp_path):
    refused = run(tmp_path, "tool", "tts", '{"text": "Hello"}', "--port", local.port)
    assert refused.returncode == 1
    assert "so answer in writing" in refused.stderr
    assert "set DORMOUSE_TTS_URL in .env" in refused.stderr
    assert not any(local.texts())
