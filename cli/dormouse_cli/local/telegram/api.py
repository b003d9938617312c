"""The Bot API over HTTP. It is stricter than Telegram in one way: it refuses a parameter that it does not know."""

import inspect
import json
import re
from collections.abc import Callable
from typing import Any

from werkzeug import Request, Response

from dormouse_cli.local.server import json_response
from dormouse_cli.local.telegram import account, flood, media, messages, polls, reactions, voice
from dormouse_cli.local.telegram.errors import ApiError, bad_request, require
from dormouse_cli.local.telegram.registry import METHODS, Upload
from dormouse_cli.local.telegram.state import Json, TelegramState, public

MODULES = (account, media, messages, polls, reactions, voice)
"""The modules that define methods. Importing them registers those."""

Watcher = Callable[[str, Json, Callable[[], Any]], Any]
"""A wrapper around each call to a method, to record it or make it fail."""


class BotApi:
    """Serves Bot API requests and file downloads from the stand-in's state."""

    def __init__(self, state: TelegramState) -> None:
        self.state = state
        self.watcher: Watcher = lambda name, parameters, run: run()

    def __call__(self, request: Request) -> Response:
        try:
            found = re.fullmatch(r"(/file)?/bot([^/]*)/(.*)", request.path)
            if found is None or ":" not in found[2]:
                raise ApiError(404, "Not Found")
            if found[2] != self.state.token:
                raise ApiError(401, "Unauthorized")
            if found[1]:
                return self.watcher("download", {"path": found[3]}, lambda: self._download(found[3]))  # type: ignore[no-any-return]
            return json_response({"ok": True, "result": self._call(found[3], request)})
        except ApiError as error:
            return json_response(error.body, error.status)

    def _download(self, path: str) -> Response:
        data = self.state.file(path.removeprefix("files/"))
        if data is None:
            raise ApiError(404, "Not Found")
        return Response(data, content_type="application/octet-stream")

    def _call(self, name: str, request: Request) -> Any:
        function = METHODS.get(name.lower())
        if function is None:
            raise ApiError(404, "Not Found: method not found")
        parameters = _parameters(request, dict(list(inspect.signature(function).parameters.items())[1:]))

        def run() -> Any:
            with self.state.changed:
                flood.check(self.state, name, parameters)
                return public(function(self.state, **parameters))

        try:
            return self.watcher(name, parameters, run)
        except ApiError as error:
            with self.state.changed:
                flood.record(self.state, name, parameters, error)
            raise


def _parameters(request: Request, accepted: dict[str, inspect.Parameter]) -> Json:
    """Returns a request's parameters, and refuses unknown or missing ones."""
    request.max_form_memory_size = None
    given: Json = dict(request.get_json()) if request.is_json else request.values.to_dict()
    given |= {name: Upload(file.filename or "", file.mimetype, file.read()) for name, file in request.files.items()}
    for name, value in given.items():
        require(name in accepted, f"the stand-in does not know the parameter {name}")
        # A form carries everything but strings as JSON.
        if isinstance(value, str) and not request.is_json and not re.search(r"\bstr\b", _outer_type(accepted[name])):
            try:
                given[name] = json.loads(value)
            except ValueError:
                raise bad_request(f"can't parse {name} JSON object") from None
    for name, parameter in accepted.items():
        require(name in given or parameter.default is not parameter.empty, f"{name} is empty")
    return given


def _outer_type(parameter: inspect.Parameter) -> str:
    """Returns a parameter's type as text, without what is inside brackets."""
    return re.sub(r"\[.*\]", "", inspect.formatannotation(parameter.annotation))
