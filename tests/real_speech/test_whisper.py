"""A voice note through `dormouse local` and a real Whisper, which whisper.cpp's server runs, to the model's request."""

import base64
import contextlib
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.support import terminal
from tests.support.harness import wait_until
from tests.support.model import KEY, Model

pytestmark = pytest.mark.timeout(900)


@pytest.fixture
def whisper_url(tmp_path, monkeypatch):
    server, weights = shutil.which("whisper-server"), Path(os.environ.get("GGML", ""))
    assert server, "Put whisper.cpp's whisper-server on PATH."
    assert weights.is_file(), "Set GGML to the path of a Whisper model in that format."
    monkeypatch.setattr("tests.support.harness.WAIT_SECONDS", 300)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "--threads", "1", "--convert"]
    options += ["--audio-ctx", "384"]  # It then reads 7.7 s and not 30, which one busy core can do in time.
    with (tmp_path / "whisper.log").open("w") as log:
        process = subprocess.Popen([server, "-m", weights.resolve(), *options], cwd=tmp_path, stdout=log, stderr=log)

    def is_up():
        assert process.poll() is None, (tmp_path / "whisper.log").read_text()
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    try:
        wait_until(is_up, "whisper-server")
        yield f"http://127.0.0.1:{port}/inference"
    finally:
        process.kill()
        process.wait()


def as_voice_note(*source):
    """Returns audio as Telegram records it: Ogg Opus, in mono at 48 kHz."""
    command = ["ffmpeg", "-v", "error", *source, "-ac", "1", "-ar", "48000", "-c:a", "libopus", "-f", "ogg", "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout


def test_the_model_reads_what_was_said_and_that_silence_is_silence(whisper_url, tmp_path):
    voice, words = os.environ.get("VOICE"), re.findall(r"\w+", os.environ.get("WORDS", "").lower())
    assert voice, "Set VOICE to the path of a recording in English, of 7 s at most."
    assert words, "Set WORDS to what is said in it."
    recordings = [as_voice_note("-i", voice), as_voice_note("-f", "lavfi", "-i", "anullsrc", "-t", "3")]
    model = Model()
    settings = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": model.url, "DORMOUSE_STT_URL": whisper_url}
    with contextlib.closing(model.server), terminal.RunningCli(tmp_path, **settings) as local:
        for number, audio in enumerate(recordings):
            model.will(f"Answer {number}.")
            file = {"type": "audio/ogg", "data": base64.b64encode(audio).decode()}
            act = {"kind": "voice", "user_id": 1001, "chat_id": 1001, "file": file, "seconds": 5}
            local.http.post("/chat/act", json=act).raise_for_status()
            local.wait_for(f"Answer {number}.")
        doctor = terminal.run(tmp_path, "doctor", "speech", "--port", local.port)
    speech, silence = (str(request.last) for request in model.requests)
    print(speech, silence, doctor.stdout, sep="\n")
    assert re.findall(r"\w+", re.search("<transcript>(.*)</transcript>", speech)[1].lower()) == words
    assert "no speech was heard" in silence
    assert "Speech to text works" in doctor.stdout
