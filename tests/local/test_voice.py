"""Voice notes under `dormouse local`, set up in `.env`, with a bot that is served by polling."""

import contextlib

from dormouse_cli.local.server import Server
from dormouse_cli.local.store import Store
from dormouse_cli.local.telegram.api import BotApi
from dormouse_cli.local.telegram.people import Person
from dormouse_cli.local.telegram.state import TelegramState
from dormouse_cli.speech.probe import silent_voice_note
from tests.support.harness import wait_until
from tests.support.model import use
from tests.support.speech_server import KEY, MP3, SpeechServer
from tests.support.terminal import RunningCli


def test_a_bot_hears_one_server_and_speaks_with_another(tmp_path, model):
    state = TelegramState(Store(None))
    with (
        contextlib.closing(Server(BotApi(state))) as telegram,
        contextlib.closing(SpeechServer(KEY)) as hearing,
        contextlib.closing(SpeechServer()) as speaking,
    ):
        with (tmp_path / ".env").open("a") as file:
            file.write(f"TELEGRAM_BOT_TOKEN={state.token}\nTELEGRAM_API_URL={telegram.url}\nDORMOUSE_OWNER_ID=7\n")
            file.write(f"DORMOUSE_STT_URL={hearing.url}/v1/\nDORMOUSE_STT_API_KEY={KEY}\n")
            file.write(f"DORMOUSE_TTS_URL={speaking.url}\nDORMOUSE_TTS_VOICE=nova\n")
        model.will(use("tts", text="Noted"), "Done.")
        with RunningCli(tmp_path) as local:
            Person(state, 7, "Ada").send({"voice": state.add_file(silent_voice_note()) | {"duration": 1}})
            wait_until(lambda: any(each.get("text") == "Done." for each in list(state.messages[7].values())))
    assert "<transcript>Buy milk</transcript>" in model.requests[0].text
    assert [state.file(each["voice"]["file_id"]) for each in state.messages[7].values() if "voice" in each][1] == MP3
    assert speaking.spoken[0]["voice"] == "nova"
    assert "Authorization" not in speaking.requests[0].headers
    assert KEY not in local.output
    assert not any(KEY.encode() in path.read_bytes() for path in (tmp_path / ".dormouse").iterdir())
