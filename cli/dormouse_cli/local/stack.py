"""Assembles a local stack behind one port."""

import json
import threading
import uuid
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from werkzeug import Request, Response

from dormouse.credentials import parameter_store
from dormouse_cli import template
from dormouse_cli.bot_client import BotApiError
from dormouse_cli.connection import LOCAL_STACK, local_client
from dormouse_cli.local.aws import calls
from dormouse_cli.local.aws.buckets import Buckets
from dormouse_cli.local.aws.functions import Functions
from dormouse_cli.local.aws.gateway import Gateway
from dormouse_cli.local.aws.http_api import HttpApi
from dormouse_cli.local.aws.iam import Roles
from dormouse_cli.local.aws.logs import Logs
from dormouse_cli.local.aws.parameters import Parameters
from dormouse_cli.local.aws.processes import Log, Processes
from dormouse_cli.local.aws.queues import Queues
from dormouse_cli.local.aws.scheduler import Scheduler
from dormouse_cli.local.aws.speech import refuse_speech
from dormouse_cli.local.aws.tables import Tables
from dormouse_cli.local.aws.triggers import Triggers
from dormouse_cli.local.chat_page.routes import ChatPage
from dormouse_cli.local.polling import Poller
from dormouse_cli.local.server import App, Server
from dormouse_cli.local.store import Store, StoreError
from dormouse_cli.local.telegram import people
from dormouse_cli.local.telegram.api import BotApi
from dormouse_cli.local.telegram.state import TelegramState

NO_KEY = "No model key is set. Put ANTHROPIC_API_KEY=… in .env or the environment, and start again."
LINKED_PAGES = ("/dashboard", "/secret/", "/source/")  # Opened from Telegram's site. Opening one changes nothing.
EXPIRY_SECONDS = 3600
LOCAL_HOST_NAMES = ("127.0.0.1", "localhost", "host.docker.internal")


class StartError(Exception):
    """The stack cannot start. Its message is a sentence for the person who is starting it."""


class LocalStack(ExitStack):
    """The template's resources and the stand-ins, behind one server.

    moto's state is global, so a process can hold one of these at a time.
    """

    def __init__(
        self,
        parameters: Mapping[str, str],
        data: Path | None,
        log: Log,
        port: int = 0,
        address: str = "127.0.0.1",
        source: Path | None = None,
    ) -> None:
        super().__init__()
        self.stopping = threading.Event()
        self._hosts = {*LOCAL_HOST_NAMES, address}
        self._apps: dict[str, App] = {}
        self._answers: dict[str, Any] = {}
        self._is_up = False
        self._source = source
        try:
            self.store = Store(data)
            self.callback(self.store.close)
            self._listen(port, address)
            self._assemble(dict(parameters), log)
        except BaseException:
            self.close()
            raise

    def _listen(self, port: int, address: str) -> None:
        try:
            self.server = Server(self._route, port, address)
        except OSError as error:
            raise StartError(f"Cannot listen on {address}:{port}: {error.strerror}. Choose another --port.") from None
        self.callback(self.server.close)
        self.url = self.server.url
        try:  # On the port of the last run, so that links go on working.
            self.canvas = Server(self._route_canvas, self.store.all("port").get("canvas", 0))
        except OSError:
            self.canvas = Server(self._route_canvas)
        self.callback(self.canvas.close)
        self.store.put("port", "canvas", self.canvas.port)
        self.client = cache(partial(local_client, endpoint=self.url))

    def _assemble(self, parameters: dict[str, str], log: Log) -> None:
        self.warnings = [] if {"AnthropicApiKey", "AnthropicBaseUrl"} & parameters.keys() else [NO_KEY]
        self.telegram: BotApi | None = None
        if "BotToken" not in parameters:
            self._stand_in_for_telegram(parameters)
        parameters["CanvasApi.ApiEndpoint"] = self.canvas.url
        self.template = template.Template(template.load(self._source), LOCAL_STACK, self.url, parameters)
        self.logs = Logs(self.template)

        def keep_and_show(function: str, line: str) -> None:
            self.logs.add(function, line)
            log(function, line)

        self.processes = Processes(self.url, keep_and_show)
        self.callback(self.processes.close)
        self.callback(self.stopping.set)
        self.functions = Functions(self.template, self.store, self.processes, self.stopping)
        self.queues = Queues(self.template, self.store)
        tables, buckets = Tables(self.template, self.store), Buckets(self.template, self.store)
        self._expiring = (tables, buckets)
        tables.on_put = self._reserve_message_id
        self.stored: dict[str, Tables | Buckets | Queues | Parameters] = {
            "dynamodb": tables,
            "s3": buckets,
            "sqs": self.queues,
            "ssm": Parameters(self.store),
        }
        self.roles = Roles(self.template)
        self.gateway = Gateway(self.roles, {**self.stored, "lambda": self.functions})
        self.gateway.services |= {"transcribe": refuse_speech, "polly": refuse_speech, "logs": self.logs}
        self.triggers = Triggers(self.template, self.functions, self.queues, self.stopping)
        self.scheduler = Scheduler(self.template.name("Schedules"), self.roles, self.store, self.triggers)
        self.gateway.services["scheduler"] = self.scheduler
        self._http_api = HttpApi(self.functions, self.template, "Api")
        self._canvas_api = HttpApi(self.functions, self.template, "CanvasApi")
        self._apps["/cloudformation/"] = self._receive_answer
        self._is_up = True
        for name, service in self.stored.items():
            service.provision(self.client(name))

    def _stand_in_for_telegram(self, parameters: dict[str, str]) -> None:
        if "TelegramApiUrl" in parameters:
            raise StartError("TELEGRAM_API_URL is set, so TELEGRAM_BOT_TOKEN is needed too.")
        owner_id = parameters.setdefault("OwnerId", str(people.OWNER_ID))
        self.telegram = BotApi(TelegramState(self.store))
        parameters |= {"BotToken": self.telegram.state.token, "TelegramApiUrl": self.url}
        page = ChatPage(self.telegram.state, int(owner_id) if owner_id.isdecimal() else 0, self.warnings)
        self._apps |= {"/bot": self.telegram, "/file/bot": self.telegram, "/chat": page}

    def set_up(self) -> str:
        """Runs the template's `Bot` resource, as a deployment does. Returns the link to the bot."""
        properties = self.template.properties("Bot")
        self._poller = Poller(properties["TelegramApiUrl"], properties["BotToken"], self.stopping)
        try:
            webhook = self._poller.call("getWebhookInfo")["url"]
        except BotApiError as error:
            raise StartError(f"{error}. Check TELEGRAM_BOT_TOKEN and the network.") from None
        if webhook:
            raise StartError(
                "This bot has a webhook, so it is probably deployed, and running it here would take it over. "
                "Make a second bot with @BotFather for local use."
            )
        answer = self.custom_resource("Create", "Custom::Bot", properties)
        if answer["Status"] != "SUCCESS":
            raise StartError(answer["Reason"])
        return str(answer["Data"]["Link"])

    def custom_resource(self, action: str, kind: str, properties: Mapping[str, Any], **more: Any) -> dict[str, Any]:
        """Sends a custom resource request to the setup function, as CloudFormation does, and returns its answer."""
        path = f"/cloudformation/{uuid.uuid4().hex}"
        self._answers[path] = None
        event = {
            "RequestType": action,
            "ResourceType": kind,
            "ResourceProperties": properties,
            "ResponseURL": self.url + path,
            "StackId": LOCAL_STACK,
            "RequestId": path,
            "LogicalResourceId": kind.partition("::")[2],
            **more,
        }
        outcome = self.processes(self.functions.by_name[f"{LOCAL_STACK}_setup"], event)
        self.processes.kill("SetupFunction", idle_too=True)
        return self._answers.pop(path) or {"Status": "FAILED", "Reason": outcome.payload.decode()}

    def start(self, *, schedules: bool = True) -> None:
        """Starts delivering Telegram's updates, queued messages and, unless turned off, schedules."""
        self.functions.resume()
        self.triggers.start_queues()
        if schedules:
            self.triggers.start_schedules()
            self.scheduler.start(self.stopping)
            threading.Thread(target=self._keep_expiring, daemon=True).start()
        self._poller.start(f"{self.url}/telegram", self.secret(parameter_store.WEBHOOK_SECRET))

    def expire(self) -> None:
        """Deletes what DynamoDB's time to live and the bucket's lifecycle rules would have by now."""
        for service in self._expiring:
            service.expire()

    def _keep_expiring(self) -> None:
        while not self.stopping.wait(EXPIRY_SECONDS):
            with suppress(StoreError):  # The next write reports it.
                self.expire()

    def secret(self, name: str) -> str:
        found = self.client("ssm").get_parameter(Name=f"/dormouse/{LOCAL_STACK}/{name}", WithDecryption=True)
        return parameter_store.decode(found["Parameter"]["Value"])

    def _reserve_message_id(self, item: dict[str, Any]) -> None:
        """Keeps the Telegram stand-in from reusing the id of a message that is put in the history, as by a restore."""
        if self.telegram and {"chat_id", "message_id", "written"} <= item.keys():
            self.telegram.state.skip_past(int(item["chat_id"]["N"]), int(item["message_id"]["N"]))

    def _receive_answer(self, request: Request) -> Response:
        """Receives a custom resource's answer at its `ResponseURL`."""
        if request.path not in self._answers:
            return Response(status=403)
        self._answers[request.path] = json.loads(request.get_data())
        return Response()

    def _route(self, request: Request) -> Response:
        if not self._is_local_request(request):
            return Response("Only this computer's programs and Dormouse's own page may use this port.", 403)
        if not self._is_up:
            return Response("Starting", 503)
        if call := calls.read(request):
            return self.gateway(call)
        if request.path == "/" and self.telegram:
            return Response(status=302, headers={"Location": "/chat"})
        app = next((app for prefix, app in self._apps.items() if request.path.startswith(prefix)), self._http_api)
        return app(request)

    def _route_canvas(self, request: Request) -> Response:
        return self._canvas_api(request) if self._is_up else Response("Starting", 503)

    def _is_local_request(self, request: Request) -> bool:
        """Returns whether a request comes from this computer's programs or Dormouse's own pages.

        Another site can make a browser send requests here, directly or under a name of its own that points here.
        """
        host = request.headers.get("Host", "")
        if host.rsplit(":", 1)[0] not in self._hosts:
            return False
        is_navigation = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
        if is_navigation and (request.path in ("/", "/chat") or request.path.startswith(LINKED_PAGES)):
            return True
        site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
        return site in (None, "none", "same-origin") and origin in (None, f"http://{host}")
