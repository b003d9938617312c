"""Recording and playing voice notes on the chat page, with Chromium's own fake microphone."""

import contextlib

from playwright.sync_api import expect

from dormouse_cli.speech.probe import silent_voice_note
from tests.support.browser import open_page
from tests.support.model import use
from tests.support.speech_server import SpeechServer

MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]


def test_a_recording_is_heard_as_the_persons_own_words_and_the_answer_plays(bot):
    with (
        contextlib.closing(SpeechServer()) as server,
        bot.setting("AgentFunction", DORMOUSE_STT_URL=server.url),
        bot.setting("ToolTtsFunction", DORMOUSE_TTS_URL=server.url),
        open_page(bot.stack.url, MICROPHONE) as page,
    ):
        server.audio = {"mp3": silent_voice_note()}
        bot.model.will(use("tts", text="Noted"), "Noted")
        expect(page.locator("#status")).to_have_text("@dormouse_local_bot")
        button = page.get_by_label("Record a voice note")
        for end in (lambda: page.keyboard.press("Escape"), button.click):
            button.click()
            expect(button).to_have_attribute("aria-pressed", "true")
            page.wait_for_timeout(1000)
            end()
            expect(button).to_have_attribute("aria-pressed", "false")
        for audio in (page.locator(".theirs audio"), page.locator(".mine audio")):
            audio.evaluate("audio => audio.play()")
            expect(audio).to_have_js_property("ended", True)
        bot.settle()
    assert len(server.heard) == 1
    assert "<transcript>Buy milk</transcript>" in bot.model.requests[0].text
    assert not bot.state().trust.marked
