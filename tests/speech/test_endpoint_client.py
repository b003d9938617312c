"""The client of OpenAI's audio API, in this process, and the URLs that it is given."""

import asyncio
import contextlib
import threading

import pytest
from werkzeug import Response

from dormouse.speech.client import SpeechClient, SpeechError
from dormouse.speech.endpoints import SPEECH_TO_TEXT, TEXT_TO_SPEECH, Endpoint, is_local
from dormouse_cli import template
from dormouse_cli.local.server import HangUpError, json_response
from dormouse_cli.speech.probe import silent_voice_note
from tests.support.speech_server import KEY, SpeechServer, error

AT_ONCE = {"Retry-After": "0"}


@pytest.fixture
def server():
    with contextlib.closing(SpeechServer(KEY)) as server:
        yield server


def hear(server, read_key=lambda fresh: KEY, seconds=60):
    client = SpeechClient(Endpoint(SPEECH_TO_TEXT.full_url(server.url), "whisper-1"), read_key, seconds)
    return asyncio.run(client.transcribe(silent_voice_note(), "ogg"))


def hang_up():
    raise HangUpError


@pytest.mark.parametrize(
    ("given", "base"),
    [
        ("http://h:80", "http://h:80/v1"),
        ("http://h/", "http://h/v1"),
        ("https://h/v1/", "https://h/v1"),
        ("https://h/openai/v1", "https://h/openai/v1"),
        ("https://h/v1/audio/transcriptions/", "https://h/v1"),
        ("https://h/audio/speech", "https://h"),
    ],
)
def test_a_url_may_be_the_servers_its_base_or_a_routes(given, base):
    assert SPEECH_TO_TEXT.full_url(given) == f"{base}/audio/transcriptions"
    assert TEXT_TO_SPEECH.full_url(given) == f"{base}/audio/speech"


def test_whisper_cpps_own_path_is_kept():
    assert SPEECH_TO_TEXT.full_url("http://h:8080/inference") == "http://h:8080/inference"


def test_a_url_with_a_secret_in_it_or_no_scheme_is_refused():
    for url in ("api.openai.com/v1", "https://me:pw@h/v1", "https://h/v1?key=1", "https://a..b", "http://h:65536"):
        with pytest.raises(template.ParameterError, match="must be a URL such as"):
            template.Template(template.load(), "", "", {"TextToSpeechUrl": url})


def test_only_a_private_server_is_local():
    hosts = ["127.0.0.1:80", "localhost", "[::1]:80", "192.168.1.5", "nas.local", "host.docker.internal"]
    public = ["api.openai.com", "localhost.example.com", "8.8.8.8"]
    assert [host for host in hosts + public if is_local(f"http://{host}/v1")] == hosts


@pytest.mark.parametrize(
    ("response", "words", "may_be_billed"),
    [
        (error(400, f"Bad\nrequest by {KEY}."), "answered 400: Bad request by [secret]", False),
        (error(429, "No credit", "insufficient_quota"), "429: No credit", False),
        (error(429, "Slow down", headers={"Retry-After": "600"}), "429: Slow down", False),
        (json_response({"error": "failed to read audio data"}), "200: failed to read audio data", False),
        (json_response({"detail": [{"msg": "Field required"}]}, 422), "422: Field required", False),
        (Response("File Not Found", 404), "/v1/audio/transcriptions answered 404 Not Found", False),
        (Response("", 307, {"Location": "/v1/audio/transcriptions?a=1"}), "transcriptions, which is not", False),
        (Response("<html>Sign in</html>"), "did not answer with a transcript", True),
        (Response("[" * 100_000), "did not answer with a transcript", True),
        (Response(bytes(2_000_001)), "over 2,000,000 bytes", True),
        (hang_up, "broke off", True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_named_and_not_repeated(server, response, words, may_be_billed):
    server.script = [response]
    with pytest.raises(SpeechError) as raised:
        hear(server)
    assert words in str(raised.value)
    assert (raised.value.may_be_billed, len(server.requests)) == (may_be_billed, 1)


def test_a_busy_server_is_asked_three_times(server):
    server.script = [error(429, "Slow down", headers=AT_ONCE), error(503, "Loading", headers=AT_ONCE)]
    assert hear(server).text == "Buy milk"
    server.script = [error(500, "Oops", headers=AT_ONCE)] * 3
    with pytest.raises(SpeechError, match="500: Oops"):
        hear(server)
    assert len(server.requests) == 6


def test_a_refused_key_is_read_again_and_never_quoted(server):
    assert hear(server, lambda fresh: KEY if fresh else "old").text == "Buy milk"
    for key, words in (("sk-wrong-key", "refuses the key"), (None, "needs a key, and has none set")):
        with pytest.raises(SpeechError) as raised:
            hear(server, lambda fresh, key=key: key)
        assert str(raised.value) == f"{server.url} {words}"
    assert "Authorization" not in server.requests[-1].headers


def test_a_server_that_never_answers_or_is_gone(server):
    released = threading.Event()
    server.script = [lambda: released.wait(30) and Response()]
    with pytest.raises(SpeechError, match="took more than") as slow:
        hear(server, seconds=0.3)
    released.set()
    server.close()
    with pytest.raises(SpeechError, match="cannot be reached") as gone:
        hear(server)
    assert (slow.value.may_be_billed, gone.value.may_be_billed) == (True, False)
