"""Audio that is sent as a file."""

import wave
from functools import partial
from io import BytesIO

import pytest

from tests.telegram.test_incoming import is_marked, seen
from tests.telegram.test_meaning import history_of, sent

MP3 = (b"\xff\xfb\x90\0" + bytes(413)) * 40


def wav(seconds, rate=100):
    with wave.open(saved := BytesIO(), "wb") as recording:
        recording.setparams((1, 1, rate, 0, "NONE", ""))
        recording.writeframes(bytes(seconds * rate))
    return saved.getvalue()


def send(bot, data, name, media_type=None):
    bot.stack.speech.transcript = "Buy milk"
    return seen(bot, lambda: bot.owner.send_file(data, name, media_type))


@pytest.mark.parametrize(
    ("data", "name", "media_type"),
    [
        (MP3, "memo.mp3", "audio/mpeg"),
        (MP3, "memo", None),
        (b"OggS\0\2" + bytes(99), "PTT-20261201-WA0001.opus", "application/octet-stream"),
        (b"\0\0\0\x18ftypmp42" + bytes(99), "Memo.M4A", "video/mp4"),
        (b"fLaC" + bytes(99), "a.bin", None),
        (wav(3), "a.wav", "audio/x-wav"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_is_transcribed_and_kept_and_is_outside_content(bot, data, name, media_type):
    assert "<transcript>Buy milk</transcript>" in send(bot, data, name, media_type)
    assert data in bot.objects().values()
    assert any("Buy milk" in item["text"] and item["marked"] for item in bot.items("messages"))
    assert is_marked(bot)


@pytest.mark.parametrize(
    ("data", "name", "words"),
    [
        (wav(1201), "small.wav", "it is longer than 20 minutes"),
        (b"#!AMR\n" + bytes(800_000), "call.amr", "states no length, and by its size may be longer"),
        (b"\xff\xf1\x50\x80" + bytes(99), "raw.aac", "its format is none of"),
        (b"\0\0\0\x18ftypisom" + bytes(99), "film.mp4", "telegram_read_attachment"),
        (b"ID3,name\n1,Bo\n", "people.csv", "telegram_read_attachment"),
    ],
    ids=lambda value: value[:9] if isinstance(value, str) else "",
)
def test_what_is_not_transcribed_is_kept_and_costs_nothing(bot, data, name, words):
    assert words in send(bot, data, name)
    assert data in bot.objects().values()
    assert not bot.stack.speech.jobs
    assert "transcription" not in str(bot.items("spending"))


def test_it_is_charged_by_its_real_length_and_not_by_its_size(bot):
    send(bot, wav(1000), "long.wav")
    assert "$0.10" in bot.chat("/usage")[0]


def test_one_whose_header_understates_its_length_is_charged_to_its_last_word(bot):
    bot.stack.speech.items = [{"type": "pronunciation", "end_time": "2999.5"}, {"type": "punctuation"}]
    send(bot, wav(3), "short.wav")
    assert "$0.30" in bot.chat("/usage")[0]


def charged(bot):
    return sum(item.get("for_transcription", 0) for item in bot.items("spending"))


def test_a_short_one_is_charged_by_the_second(bot):
    send(bot, wav(3), "short.wav")
    assert charged(bot) == 300


@pytest.mark.parametrize("transcript", [None, ""], ids=["failed", "silent"])
def test_one_that_gives_no_words_is_not_charged(bot, transcript):
    bot.stack.speech.transcript = transcript
    assert "could not be transcribed" in seen(bot, lambda: bot.owner.send_file(wav(1000), "long.wav"))
    assert charged(bot) == 0
    assert "estimated" not in bot.chat("/usage")[0]


@pytest.mark.parametrize("operation", ["StartTranscriptionJob", "GetTranscriptionJob"])
def test_one_that_aws_refuses_is_not_charged(bot, operation):
    bot.on_aws(lambda call: call.operation == operation, lambda call, _: call.refusal(400, "OptInRequired", "No"))
    assert "may not use Amazon Transcribe" in send(bot, wav(1000), "long.wav")
    assert charged(bot) == 0


def test_one_that_is_only_too_slow_is_charged_since_aws_finishes_it(bot):
    def slowly(call, serve):
        bot.skip(200)
        return serve()

    bot.stack.speech.polls = 9
    bot.on_aws(lambda call: call.operation == "GetTranscriptionJob", slowly)
    assert "took more than" in send(bot, wav(1000), "long.wav")
    assert charged(bot) == 100_000


def test_its_transcript_stays_in_the_history_until_an_edit_replaces_the_file(bot):
    bot.stack.speech.transcript = "Buy milk"
    first, second = (bot.telegram_state.add_file(data) | {"file_name": "a.mp3"} for data in (MP3, b"no audio"))
    message = sent(bot, {"document": first, "caption": "Monday"})
    for caption in ("Tuesday", "Friday"):
        seen(bot, partial(bot.owner.change, message, caption=caption))
        assert history_of(bot, message) == f"[document: a.mp3] {caption} Buy milk"
    seen(bot, lambda: bot.owner.change(message, caption="Other", document=second))
    seen(bot, lambda: bot.owner.change(message, caption="Last", document=second))
    assert history_of(bot, message) == "[document: a.mp3] Last"
