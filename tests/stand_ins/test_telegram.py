"""A stand-in that accepted these would let a fault through to the first real user."""

from unittest import mock

import httpx
import pytest
from werkzeug import Request

from dormouse import clock
from dormouse_cli.local.server import Server
from dormouse_cli.local.store import Store
from dormouse_cli.local.telegram import groups
from dormouse_cli.local.telegram.api import BotApi
from dormouse_cli.local.telegram.errors import too_many
from dormouse_cli.local.telegram.people import Person
from dormouse_cli.local.telegram.state import TelegramState


@pytest.fixture(scope="module")
def call():
    telegram_state = TelegramState(Store(None))
    ada = Person(telegram_state, 1, "Ada")
    ada.open_chat()
    for chat_id in (-1, -2, -3):
        groups.create(ada, chat_id, "Group", is_forum=True)
        groups.set_membership(ada, chat_id, is_member=chat_id != -2)
    groups.open_topic(ada, -1, "Open")
    groups.close_topic(ada, -1, groups.open_topic(ada, -1, "Closed"))
    groups.upgrade(ada, -3, -1003)
    server = Server(BotApi(telegram_state))
    yield lambda method, **given: httpx.post(
        f"{server.url}/bot{telegram_state.token}/{method}", json=given, trust_env=False
    ).json()
    server.close()


def bold(offset, length):
    return [{"type": "bold", "offset": offset, "length": length}]


@pytest.mark.parametrize(
    ("changes", "description"),
    [
        ({"text": ""}, "Bad Request: message text is empty"),
        ({"text": " \n"}, "Bad Request: text must be non-empty"),
        ({"text": "x" * 4097}, "Bad Request: message is too long"),
        ({"text": "😀x", "entities": bold(1, 2)}, "Bad Request: entity begins in a middle of a UTF-16 symbol"),
        ({"entities": bold(0, 9)}, "Bad Request: entity beginning at UTF-16 offset 0 ends after the end"),
        ({"chat_id": 99}, "Bad Request: chat not found"),
        ({"chat_id": -1, "message_thread_id": 9}, "Bad Request: message thread not found"),
        ({"chat_id": -1, "message_thread_id": 2}, "Bad Request: TOPIC_CLOSED"),
        ({"chat_id": -2}, "Forbidden: bot was kicked from the supergroup chat"),
        ({"chat_id": -3}, "Bad Request: group chat was upgraded to a supergroup chat"),
        ({"reply_parameters": {"message_id": 99}}, "Bad Request: message to be replied not found"),
        (
            {"reply_markup": {"inline_keyboard": [[{"text": "a", "callback_data": "é" * 33}]]}},
            "Bad Request: BUTTON_DATA",
        ),
        ({"parse_mode": "HTML"}, "Bad Request: the stand-in does not know"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_a_message_that_telegram_refuses_is_refused_in_its_words(call, changes, description):
    assert call("sendMessage", **{"chat_id": 1, "text": "Hello"} | changes)["description"].startswith(description)


def test_the_limit_counts_code_points_and_an_edit_must_change_something(call):
    sent = call("sendMessage", chat_id=1, text="😀" * 4096)["result"]
    edit = call("editMessageText", chat_id=1, message_id=sent["message_id"], text=sent["text"])
    assert "message is not modified" in edit["description"]


def test_drafts_are_for_private_chats_and_are_paced(call):
    assert call("sendMessageDraft", chat_id=-1, draft_id=1)["description"] == "Bad Request: TEXTDRAFT_PEER_INVALID"
    answers = [call("sendMessageDraft", chat_id=1, draft_id=1, text="x") for _ in range(45)]
    assert any(answer.get("parameters", {}).get("retry_after") for answer in answers)


def test_a_429_holds_for_that_kind_of_call_until_its_wait_is_over():
    telegram_state = TelegramState(Store(None))
    Person(telegram_state, 1, "Ada").open_chat()
    api = BotApi(telegram_state)

    def status(method, **given):
        request = Request.from_values(
            f"/bot{telegram_state.token}/{method}", method="POST", json={"chat_id": 1} | given
        )
        return api(request).status_code

    def refuse(name, parameters, run):
        raise too_many(600)

    usual, api.watcher = api.watcher, refuse
    assert status("sendChatAction", action="typing") == 429
    api.watcher = usual
    assert (status("sendMessageDraft", draft_id=1), status("sendMessage", text="Hello")) == (429, 200)
    with mock.patch.object(clock, "offset", clock.offset + 600):
        assert status("sendMessageDraft", draft_id=1) == 200
