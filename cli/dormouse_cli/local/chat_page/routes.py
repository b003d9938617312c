"""The chat page's HTTP routes."""

import uuid
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from werkzeug import Request, Response

from dormouse import clock, i18n
from dormouse_cli.local.chat_page import sending
from dormouse_cli.local.server import json_response
from dormouse_cli.local.telegram import groups
from dormouse_cli.local.telegram.errors import ApiError
from dormouse_cli.local.telegram.people import Person
from dormouse_cli.local.telegram.state import BOT, Json, TelegramState

GROUP_ID = -1001000000001
SHOWN_MESSAGES = 200
WAIT_SECONDS = 20
ASSETS = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class ChatPage:
    """Serves the page, its state and its actions, for two people: the owner and a guest."""

    def __init__(self, state: TelegramState, owner_id: int, warnings: list[str]) -> None:
        self._state, self._warnings = state, warnings
        self._people = {
            each.id: each for each in (Person(state, owner_id, "You"), Person(state, owner_id + 1, "Guest"))
        }
        self._run_id = uuid.uuid4().hex
        self._create_chats()

    def _create_chats(self) -> None:
        owner, _ = self._people.values()
        for person in self._people.values():
            person.open_chat()
        if GROUP_ID not in self._state.chats:
            groups.create(owner, GROUP_ID, "Group", is_forum=True)
            groups.open_topic(owner, GROUP_ID, "Trips")

    def __call__(self, request: Request) -> Response:
        match request.method, request.path.split("/")[2:]:
            case "GET", []:
                response = _asset("index.html")
            case "GET", ["state"]:
                response = self._snapshot(request.args, _language_of(request))
            case "GET", ["files", file_id] if data := self._state.file(file_id):
                # Never a type that a browser would run: a file that the bot sends may be anyone's HTML.
                response = Response(data, content_type="application/octet-stream")
            case "GET", [name]:
                response = _asset(name)
            case "POST", ["act"] if request.is_json:
                response = self._act(request)
            case _:
                response = Response("Not found", 404)
        response.headers.update(HEADERS)
        return response

    def _snapshot(self, query: Mapping[str, str], language: str) -> Response:
        """Returns all that the page shows, once its version differs from `after` or the long poll ends."""
        state, after = self._state, query.get("after", "")
        with state.changed:
            state.changed.wait_for(lambda: f"{self._run_id}:{state.version}" != after, WAIT_SECONDS)
            self._create_chats()
            chats = [
                _page_of(state.chats[chat_id], state.messages[chat_id].values(), query)
                for chat_id in (*self._people, GROUP_ID)
            ]
            activity = [
                each | {"chat_id": chat_id, "thread_id": thread_id, "seconds": each["until"] - clock.now()}
                for (chat_id, thread_id), each in state.activity.items()
            ]
            return json_response(
                {
                    "version": f"{self._run_id}:{state.version}",
                    "bot": BOT,
                    "people": [person.user for person in self._people.values()],
                    "chats": chats,
                    "activity": activity,
                    "answers": {id_: query["answer"] for id_, query in state.queries.items() if "answer" in query},
                    "menus": {chat_id: state.menu(chat_id, language) for chat_id in (*self._people, GROUP_ID)},
                    "warnings": self._warnings,
                }
            )

    def _act(self, request: Request) -> Response:
        try:
            with self._state.changed:
                return json_response(self._perform(request.get_json(silent=True) or {}, _language_of(request)))
        except ApiError as error:
            return json_response({"error": str(error).removeprefix("Bad Request: ")}, 400)
        except (KeyError, TypeError, ValueError, IndexError):
            return json_response({"error": "That is no longer possible."}, 400)

    def _perform(self, action: Json, language: str) -> Json:
        person = self._people[action["user_id"]]
        person.user = person.user | {"language_code": language}
        match action["kind"]:
            case "send":
                return sending.send(person, action)
            case "voice":
                return sending.send_voice(person, action)
            case "stop":
                return person.stop_draft()
            case "membership":
                return groups.set_membership(person, action["chat_id"], is_member=action["is_member"])
        message = self._state.messages[action["chat_id"]][action["message_id"]]
        match action["kind"]:
            case "press":
                return person.press(message, action["data"])
            case "edit":
                return person.edit(message, action["text"])
            case "react":
                return person.react(message, action["emoji"])
            case "vote":
                return person.vote(message, action["options"])
        raise ValueError


def _language_of(request: Request) -> str:
    """Returns the browser's language, which stands for that of the Telegram app."""
    return i18n.preferred(request.headers.get("Accept-Language", ""))


def _page_of(chat: Json, messages: Iterable[Json], wanted: Mapping[str, str]) -> Json:
    """Returns a chat with the latest messages of each topic, and where the page before those begins.

    `wanted` has the id of the first message to show, by `CHAT:TOPIC`, for a place that is scrolled further back.
    """
    by_topic: defaultdict[int, list[Json]] = defaultdict(list)
    for message in messages:
        by_topic[message.get("message_thread_id") or 0].append(message)
    shown, earlier = [], {}
    for topic, its in by_topic.items():
        start = max(len(its) - SHOWN_MESSAGES, 0)
        if (first := wanted.get(f"{chat['id']}:{topic}", "")).isdecimal():
            start = min(start, bisect_left(its, int(first), key=lambda message: message["message_id"]))
        shown += its[start:]
        if start:
            earlier[topic] = its[max(start - SHOWN_MESSAGES, 0)]["message_id"]
    return chat | {"messages": sorted(shown, key=lambda message: message["message_id"]), "earlier": earlier}


def _asset(name: str) -> Response:
    path = next((path for path in Path(__file__).with_name("static").iterdir() if path.name == name), None)
    return Response(path.read_bytes(), mimetype=ASSETS[path.suffix[1:]]) if path else Response("Not found", 404)
