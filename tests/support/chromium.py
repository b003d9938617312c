"""Calls the tools that run Chromium, in this process. A loopback server stands in for the bucket."""

import base64
from importlib import import_module
from io import BytesIO

from PIL import Image
from werkzeug import Response

from dormouse import clock
from dormouse.identity import Caller, Conversation, Role
from dormouse.network.rules import NetworkRules, WebSettings
from dormouse.runtime import event_loop
from dormouse.tools.handover import ChatFile, Handover, ObjectAccess
from dormouse.tools.wire import CallContext, Invocation, ToolResult
from dormouse_cli.local.server import Server
from dormouse_tools.browser import lifecycle


class ChromiumTools:
    """Calls a browser or render tool by name: `tools("click", selector="a")` is `browser_click`.

    It keeps `seen` as the agent does. Only 127.0.0.1 and localhost are allowed domains, so nothing can leave.
    """

    def __init__(self):
        self.objects, self.seen, self.denied = {}, {}, ()
        self.web = WebSettings(allowed_domains=("127.0.0.1", "localhost"))
        self._bucket = Server(self._serve)

    def __call__(self, tool, /, topic=None, **arguments):
        family = "render" if tool.startswith(("render", "canvas")) else "browser"
        name = tool if family == "render" else f"browser_{tool}"
        url = f"{self._bucket.url}/{family}-{topic}"
        file = ChatFile(path=str(arguments.get("value")), url=f"{self._bucket.url}/{arguments.get('value')}")
        context = CallContext(
            call_id="1",
            conversation=Conversation(chat_id=1, thread_id=topic),
            caller=Caller(user_id=1, name="Ada", role=Role.OWNER),
            seen=self.seen.setdefault(topic, {}),
            denied=self.denied,
            handover=Handover(
                document=ObjectAccess(get_url=url, put_url=url), web=NetworkRules(web=self.web), chat_file=file
            ),
        )
        overflow_url = f"{self._bucket.url}/overflow"
        call = Invocation(
            tool=name, arguments=arguments, context=context, start_by=clock.now() + 60, overflow_url=overflow_url
        )
        result = ToolResult.model_validate(self.invoke(f"dormouse_tools.{family}.{name}", call.model_dump()))
        result = ToolResult.model_validate_json(self.objects["overflow"]) if result.overflowed else result
        assert "internal error" not in result.text
        self.seen[topic] |= result.seen
        return result

    def invoke(self, module, event):
        return getattr(import_module(module), event["tool"])(event, None)

    def ok(self, tool, /, **arguments):
        """Returns the text of a call that must succeed."""
        result = self(tool, **arguments)
        assert not result.is_error, result.text
        return result.text

    def tab(self, topic=None):
        return lifecycle._tabs[f"1:{topic or 0}"]

    def lose_environment(self):
        """Stops every browser, as when Lambda replaces the execution environment."""
        while lifecycle._tabs:
            event_loop.run(lifecycle._tabs.popitem()[1].chromium.stop())

    def close(self):
        self.lose_environment()
        self._bucket.close()

    def _serve(self, request):
        if request.method == "PUT":
            self.objects[request.path[1:]] = request.get_data()
            return Response()
        return Response(self.objects.get(request.path[1:]), 200 if request.path[1:] in self.objects else 404)


def picture_of(result):
    """Returns the first picture of a result that must be no error."""
    assert not result.is_error, result.text
    return Image.open(BytesIO(base64.b64decode(result.files[0].data)))
