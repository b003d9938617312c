"""What `dormouse deploy` and `doctor` do about the speech endpoints."""

import contextlib

import click
import pytest

from dormouse.speech.endpoints import SPEECH_TO_TEXT, TEXT_TO_SPEECH
from dormouse_cli.connection import Connection
from dormouse_cli.deploy import speech
from dormouse_cli.doctor.speech import speech as check_speech
from tests.support.speech_server import KEY, SpeechServer


def test_a_server_for_local_runs_is_not_deployed(capsys):
    hosted = {"TextToSpeechUrl": "https://speech.example"}
    local = {"SpeechToTextUrl": "http://127.0.0.1:8080", "SpeechToTextModel": "tiny"}
    assert speech.without_local_servers(local | hosted, {}) == hosted
    assert "AWS cannot reach http://127.0.0.1:8080" in capsys.readouterr().err
    assert speech.without_local_servers(local, given=local) == local
    [note] = speech.key_notes("bot", local | hosted, {SPEECH_TO_TEXT: KEY})
    assert "dormouse secret set DORMOUSE_TTS_API_KEY --stack bot" in note


def test_a_first_key_is_tried_and_only_on_the_server_that_it_was_written_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with contextlib.closing(SpeechServer(KEY)) as server:
        changes = {"TextToSpeechUrl": server.url}
        monkeypatch.setenv("DORMOUSE_TTS_API_KEY", KEY)
        assert speech.first_keys(changes, {"TextToSpeechUrl": "https://speech.example"}) == {}
        assert not server.requests
        assert speech.first_keys(changes, changes) == {TEXT_TO_SPEECH: KEY}
        for key, words in (("sk-wrong", "refuses the key"), ("sk wrong", "Copy it again")):
            monkeypatch.setenv("DORMOUSE_TTS_API_KEY", key)
            with pytest.raises(click.ClickException, match=words):
                speech.first_keys(changes, changes)


def test_the_doctor_knows_that_aws_cannot_reach_a_private_server(monkeypatch):
    monkeypatch.setenv("DORMOUSE_STT_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("DORMOUSE_STT_MODEL", "whisper-1")
    hearing, speaking = check_speech(Connection("deployed", None))
    assert (hearing.status, speaking.status) == ("failed", "ok")
    assert "private address" in hearing.text
