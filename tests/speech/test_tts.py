import time

import pytest

from dormouse.runtime import aws
from dormouse.tools.wire import ToolError
from dormouse_cli.connection import local_client
from dormouse_cli.local.telegram.errors import bad_request
from dormouse_tools.speech import polly
from tests.support.model import StreamGate, say, use

MP3 = b"ID3\4\0" + bytes(40)


@pytest.fixture
def speech(bot):
    bot.stack.speech.audio = MP3
    return bot.stack.speech


@pytest.fixture
def voice_for(bot, speech, monkeypatch):
    client = local_client("polly", bot.stack.url, "ToolTtsFunction")
    monkeypatch.setattr(aws, "client", lambda service: client)

    def voice_for(language):
        polly._voices.cache_clear()
        polly.speak(["Words"], language)
        return "{LanguageCode} {VoiceId} {Engine}".format(**speech.spoken[-1])

    return voice_for


def test_a_voice_note_is_sent_recorded_and_not_repeated_in_writing(bot, speech):
    text = "<speak>Grüße & 1 < 2</speak>"
    assert bot.chat("Say it", use("tts", text=text, language="de"), text) == [None]
    [message] = bot.sent()
    assert bot.telegram_state.file(message["voice"]["file_id"]) == MP3
    [request] = speech.spoken
    assert (request["Text"], request["TextType"], request["LanguageCode"]) == (text, "text", "de-DE")
    assert "[voice note]" in str(bot.items("messages"))


def test_a_repeat_of_the_spoken_text_leaves_no_draft(bot, speech):
    bot.model.will(use("tts", text="Good night."), say("Good night.", gate := StreamGate()))
    bot.owner.say("Say it")
    gate.wait()
    time.sleep(0.6)  # Three ticks of the task that sends drafts.
    bot.after(gate.open)
    assert not bot.requests_to("sendMessageDraft")


def test_a_long_text_comes_in_parts_up_to_the_limit(bot, speech):
    text = "A short sentence. " * 400
    assert not bot.tool("tts", text=text).is_error
    assert len(bot.sent()) == 3
    assert " ".join(request["Text"] for request in speech.spoken) == text.strip()
    assert "text: it can have 9000 characters" in bot.tool("tts", text=text * 2).text
    assert "no words" in bot.tool("tts", text=" … ").text


def test_when_polly_refuses_nothing_is_sent(bot):
    assert "set DORMOUSE_TTS_URL" in bot.tool("tts", text="Hello").text
    assert not bot.sent()


def test_a_person_who_refuses_voice_notes_is_written_to(bot, speech):
    bot.on_telegram("sendVoice", bad_request("VOICE_MESSAGES_FORBIDDEN"))
    result = bot.tool("tts", text="Hello")
    assert (result.is_error, result.said) == (True, None)
    assert "privacy settings" in result.text


def test_audio_that_is_no_voice_note_is_refused_by_the_stand_in(bot, speech):
    speech.audio = b"OggS" + bytes(24) + b"\1vorbis"
    assert "takes a voice note only as" in bot.tool("tts", text="Hello").text


def test_the_voice_fits_the_language(voice_for):
    expected = {
        "en": "en-US Danielle neural",
        "EN_gb": "en-GB Amy neural",
        "es-AR": "es-ES Lucia neural",
        "ru": "ru-RU Tatyana standard",
        "hi": "hi-IN Kajal neural",
        "ar": "arb Hala neural",
        "zh-CN": "cmn-CN Zhiyu neural",
        "ja": "ja-JP Kazuha neural",
    }
    assert {language: voice_for(language) for language in expected} == expected
    with pytest.raises(ToolError, match=r"language: .* no voice for uk here.* de, en"):
        voice_for("uk")


def test_a_region_without_neural_voices_uses_standard_ones(speech, voice_for):
    speech.engines = {"standard"}
    assert [voice_for("en"), voice_for("de-AT")] == ["en-US Joanna standard", "de-DE Marlene standard"]
    with pytest.raises(ToolError, match="no voice for fi"):
        voice_for("fi")


def test_without_a_language_the_script_decides():
    texts = {"Hello": "en", "42": "en", "Привет, Ada": "ru", "東京都の天気": "ja", "你好": "zh", "안녕": "ko"}
    assert {text: polly.language_of(text) for text in texts} == texts
    with pytest.raises(ToolError, match="language: "):
        polly.language_of("Καλημέρα")
