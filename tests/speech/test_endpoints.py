"""Voice notes in and out through an OpenAI-compatible endpoint."""

import contextlib

import pytest
from click.testing import CliRunner

from dormouse.speech.endpoints import SERVICES, SPEECH_TO_TEXT, TEXT_TO_SPEECH
from dormouse_cli.connection import LOCAL_STACK
from dormouse_cli.local.server import json_response
from dormouse_cli.main import main
from dormouse_cli.speech import keys
from dormouse_cli.speech.probe import silent_voice_note
from tests.speech.test_audio_files import wav
from tests.support.leftovers import places_with
from tests.support.model import use
from tests.support.speech_server import KEY, MP3, SpeechServer, error
from tests.telegram.test_incoming import is_marked, seen

OGG = silent_voice_note()
PAID = {"local_speech_to_text_second": 0.001, "local_text_to_speech_character": 0.001}


@pytest.fixture(scope="module")
def endpoint(harness):
    with contextlib.closing(SpeechServer()) as server, contextlib.ExitStack() as settings:
        for function in ("AgentFunction", "ToolTtsFunction", "ControlFunction"):
            settings.enter_context(harness.setting(function, DORMOUSE_STT_URL=server.url, DORMOUSE_TTS_URL=server.url))
        yield server
        for service in SERVICES:
            harness.stack.client("ssm").delete_parameter(Name=f"/dormouse/{LOCAL_STACK}/{service.secret}")


@pytest.fixture
def server(bot, endpoint):
    endpoint.reset(KEY)
    for service in SERVICES:
        keys.store(bot.stack.client("ssm"), LOCAL_STACK, service, KEY, endpoint.url)
    yield endpoint
    assert KEY not in str([bot.logs, bot.model.requests, bot.texts()])
    assert not bot.stack.speech.jobs
    assert not bot.stack.speech.spoken


def send_voice(bot, data=OGG, seconds=2):
    return bot.owner.send({"voice": bot.telegram_state.add_file(data) | {"duration": seconds}})


def hear(bot, data=OGG, seconds=2):
    return seen(bot, lambda: send_voice(bot, data, seconds))


def charged(bot, purpose):
    return sum(item.get(f"for_{purpose}", 0) for item in bot.items("spending"))


def cli(bot, *arguments, typed=None):
    done = CliRunner().invoke(main, [*arguments, "--port", str(bot.stack.server.port)], typed, catch_exceptions=False)
    return done.exit_code, done.output


def test_a_voice_note_is_heard_and_answered_aloud_for_nothing(bot, server):
    server.transcript = " Say\n <hello>\n"
    bot.model.will(use("tts", text="Χαίρετε"), "Χαίρετε")
    assert bot.after(lambda: send_voice(bot)) == [None]
    assert "<transcript>Say &lt;hello></transcript>" in bot.model.requests[0].text
    assert server.heard == [OGG]
    assert bot.telegram_state.file(bot.sent()[0]["voice"]["file_id"]) == MP3
    assert server.spoken == [{"model": "tts-1", "voice": "alloy", "input": "Χαίρετε", "response_format": "mp3"}]
    assert any("Say <hello>" in item.get("text", "") for item in bot.items("messages"))
    assert not is_marked(bot)
    assert charged(bot, "transcription") == charged(bot, "tts") == 0


def test_a_file_is_named_by_its_content_and_is_outside_content(bot, server):
    assert "<transcript>Buy milk" in seen(bot, lambda: bot.owner.send_file(OGG, "Привет.oga", "audio/ogg"))
    assert is_marked(bot)


def test_silence_a_long_recording_and_a_failure_are_explained(bot, server):
    bot.configure("prices", services=PAID)
    assert "longer than 20 minutes" in hear(bot, seconds=1201)
    assert "400: file must be one of" in hear(bot, b"#!AMR\n" + bytes(99))
    assert charged(bot, "transcription") == 0
    for server.transcript in ("", " [BLANK_AUDIO]\n (wind blowing) ..."):
        assert "no speech was heard" in hear(bot)
    assert charged(bot, "transcription") == 4000  # The server bills for silence too.


def test_the_charge_follows_the_servers_length_and_a_cap_stops_the_request(bot, server):
    bot.configure("prices", services=PAID)
    server.script = [json_response({"text": "la " * 300_000, "usage": {"type": "duration", "seconds": 90}})]
    assert "<transcript>la la" in hear(bot)
    assert charged(bot, "transcription") == 90_000
    bot.chat("/budget daily 0")
    bot.after(lambda: send_voice(bot))
    assert len(server.requests) == 1


def test_a_turn_that_dies_after_the_transcript_does_not_pay_again(bot, server):
    bot.configure("prices", services=PAID)

    def is_noting_it(call):
        return call.operation == "UpdateItem" and "Buy milk" in str(call.body)

    trap = bot.on_aws(is_noting_it, lambda call, serve: bot.kill() or serve(call))
    assert "<transcript>Buy milk" in hear(bot)
    assert (trap.triggered, len(server.requests), charged(bot, "transcription")) == (1, 1, 2000)


def test_forgetting_removes_the_kept_transcript(bot, server):
    server.transcript = "Мой пароль\n синий слон"
    hear(bot)
    assert any(key.startswith("results/transcripts/") for key in bot.objects())
    bot.chat("/forget пароль синий слон")
    bot.skip(2)
    bot.press("Forget")
    assert not places_with(bot, "синий слон")
    assert not any(key.startswith("results/transcripts/") for key in bot.objects())


def test_a_key_never_follows_the_url_to_another_server(bot, server):
    keys.store(bot.stack.client("ssm"), LOCAL_STACK, SPEECH_TO_TEXT, KEY, "https://api.example.com/v1")
    bot.stack.processes.kill("AgentFunction", idle_too=True)
    assert "needs a key, and has none set" in hear(bot)
    assert [request.headers.get("Authorization") for request in server.requests] == [None]
    assert cli(bot, "doctor", "speech")[0] == 1
    saved = cli(bot, "secret", "set", "DORMOUSE_STT_API_KEY", typed=f"{KEY}\n")
    assert saved == (0, f"Saved DORMOUSE_STT_API_KEY, for {server.url}.\n")
    assert "<transcript>Buy milk" in hear(bot)
    assert cli(bot, "doctor", "speech")[1].count("works, with") == 2
    assert "dormouse secret set" in bot.chat(f"/secret set {TEXT_TO_SPEECH.key_name}")[0]


@pytest.mark.parametrize("text", ["A short sentence. " * 499, "这是一个句子。" * 500], ids=["English", "Chinese"])
def test_a_long_text_is_spoken_in_parts_that_the_server_takes(bot, server, text):
    bot.configure("prices", services=PAID)
    assert not bot.tool("tts", text=text).is_error
    said = [request["input"] for request in server.spoken]
    assert len(bot.sent()) == len(said) > 2
    assert sorted("".join(said).replace(" ", "")) == sorted(text.replace(" ", ""))
    assert charged(bot, "tts") == 1000 * sum(map(len, said))


def test_if_a_part_fails_nothing_is_sent_and_only_the_others_are_charged(bot, server):
    bot.configure("prices", services=PAID)
    server.script = [error(400, "No such voice")]
    assert "answer in writing" in bot.tool("tts", text="word " * 800).text
    assert not bot.sent()
    assert charged(bot, "tts") == 1000 * len(server.spoken[0]["input"])


def test_a_server_that_has_only_wav_gives_a_file_and_one_that_has_no_audio_an_error(bot, server):
    server.audio = {"wav": wav(1)}
    assert "WAV file" in bot.tool("tts", text="Hello").text
    assert bot.sent()[-1]["document"]["file_name"] == "voice.wav"
    server.audio = {"mp3": b"<html>"}
    assert "did not answer with MP3" in bot.tool("tts", text="Hello").text
