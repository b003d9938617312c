"""A local stack as a test drives it: real handlers in processes of their own, under their real roles."""

import contextlib
import json
import time
from dataclasses import dataclass
from functools import partial

import httpx
from moto.dynamodb.models import dynamodb_backends
from moto.s3.models import s3_backends
from moto.sqs.models import sqs_backends
from pydantic import TypeAdapter

from dormouse import clock
from dormouse.credentials import parameter_store
from dormouse.telegram import button_times, plain_messages
from dormouse.tools.wire import ToolResult
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Step
from dormouse_cli.connection import LOCAL_STACK
from dormouse_cli.local.aws import processes
from dormouse_cli.local.stack import LocalStack
from dormouse_cli.local.telegram.errors import ApiError
from dormouse_cli.local.telegram.people import OWNER_ID, Person
from dormouse_cli.local.telegram.state import BOT
from dormouse_cli.template import ACCOUNT, REGION
from tests.support import forking, grants
from tests.support.model import KEY, Model
from tests.support.site import Site
from tests.support.speech import Speech

WAIT_SECONDS = 60
READING_SECONDS = 2
"""How long a person reads before they press. The bot ignores a quicker tap, as a slip."""

processes.start_process = forking.start


def wait_until(condition, what="the condition"):
    give_up_at = time.monotonic() + WAIT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < give_up_at, f"Waited in vain for {what}."
        time.sleep(0.01)
    return value


def buttons_of(message):
    return [key for row in (message.get("reply_markup") or {}).get("inline_keyboard", ()) for key in row]


def newest_button(messages, label):
    found = [(message, key) for message in messages for key in buttons_of(message) if key["text"].startswith(label)]
    assert found, f"There is no button {label}."
    return next(each for each in found if each[0] is found[-1][0])


class Reader(Person):
    """A person who reads a message before they press its button. `wait` lets that many seconds pass."""

    def __init__(self, state, user_id, name, wait):
        super().__init__(state, user_id, name)
        self._wait = wait

    def press(self, message, data, after=READING_SECONDS):
        self._wait(after)
        return super().press(message, data)


@dataclass
class Trap:
    """An injected fault: it answers up to `times` of the calls that match, once `skip` of them have passed."""

    matches: object
    respond: object
    skip: int
    times: int
    triggered: int = 0

    def catches(self, *call):
        if self.triggered >= self.times or not self.matches(*call):
            return False
        self.skip -= 1
        if self.skip >= 0:
            return False
        self.triggered += 1
        return True


class Harness:
    """The `bot` fixture: a running stack with a scripted model, a web site and an owner, which records every call."""

    def __init__(self, **parameters):
        self.model = Model()
        self.logs = []
        given = {"AnthropicApiKey": KEY, "AnthropicBaseUrl": self.model.url, "Timezone": "Europe/Berlin"} | parameters
        self.site = Site()
        given = {"AllowPrivateHosts": self.site.authority} | given
        self.stack = LocalStack(given, None, lambda function, line: self.logs.append(line))
        self.stack.callback(self.model.server.close)
        self.stack.callback(self.site.close)
        self.stack.processes.may_be_unconfined = True
        self.stack.functions.retry_seconds = (0.2, 0.4)
        self.stack.speech = Speech(self.stack.roles, partial(self.stack.client, "s3"))
        self.stack.gateway.services |= {"transcribe": self.stack.speech, "polly": self.stack.speech}
        self.telegram_state = self.stack.telegram.state
        self.owner = self.person(OWNER_ID, "Ada")
        self._forget_calls()
        self.stack.gateway.watcher = self._watch_aws
        self.stack.telegram.watcher = self._watch_telegram
        grants.watch(self.stack.roles)
        self.stack.set_up()
        self.stack.start(schedules=False)
        self._configured = self.stack.client("dynamodb").scan(TableName=self._table("config"))["Items"]

    # What people do.

    def person(self, user_id, name):
        return Reader(self.telegram_state, user_id, name, self.skip)

    def chat(self, text, *replies, by=None, **place):
        """Says something, scripts the model's replies to it, and returns the texts that the bot sent."""
        self.model.will(*replies)
        return self.after(lambda: (by or self.owner).say(text, **place))

    def after(self, action):
        """Returns the texts that the bot sent, in any chat, between `action` and its falling idle."""
        before = len(self._sent)
        action()
        self.settle()
        return [message.get("text") or message.get("caption") for message in self._not_deleted(self._sent[before:])]

    def press(self, label, by=None, after=READING_SECONDS):
        """Presses the newest button with this label, `after` seconds from now. Returns the texts that the bot sent."""
        message, key = newest_button(self.sent(), label)
        return self.after(lambda: (by or self.owner).press(message, key["callback_data"], after))

    def tool(self, name, /, **arguments):
        """Calls one tool by hand, as `dormouse tool` does."""
        outcome = self.invoke("agent", {"tool": name, "arguments": arguments})
        assert not outcome.failed, outcome.payload
        return ToolResult.model_validate_json(outcome.payload)

    def post(self, body, headers=None, path="/telegram"):
        """Posts straight to the webhook, by default with the right secret."""
        if headers is None:
            headers = {"X-Telegram-Bot-Api-Secret-Token": self.stack.secret(parameter_store.WEBHOOK_SECRET)}
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"} | headers
        return httpx.post(self.stack.url + path, content=content, headers=headers, timeout=40, trust_env=False)

    def invoke(self, function, event):
        return self.stack.functions.invoke_when_free(self.stack.functions.by_name[f"{LOCAL_STACK}_{function}"], event)

    def answer_of(self, function, event):
        outcome = self.invoke(function, event)
        assert not outcome.failed, outcome.payload
        return json.loads(outcome.payload)

    def sweep(self):
        """Fires the periodic sweep.

        Unless the test has set seeds, the daily reflection is turned off, since it would run at some hours and not at
        others.
        """
        if not any(item["id"] == "seeds" for item in self.items("config")):
            self.configure(
                "seeds", listed=[{"name": "self-reflection", "cron": "0 0 * * *", "text": "x", "enabled": False}]
            )
        self.stack.triggers.fire(self.stack.template.properties("Sweep"))

    def wait(self, seconds, *replies):
        """Lets time pass and schedules fire, and returns the texts that the bot sent."""
        self.model.will(*replies)
        self.settle()
        self.skip(seconds)
        return self.after(self.stack.scheduler.fire_due)

    # What came of it.

    def sent(self, chat_id=None):
        """Returns the bot's messages that are not deleted, with their edits, oldest first."""
        return [message for message in self._not_deleted(self._sent) if chat_id in (None, message["chat"]["id"])]

    def texts(self, chat_id=None):
        return [message.get("text") or message.get("caption") for message in self.sent(chat_id)]

    def toasts(self):
        """Returns what was shown for each press, oldest first. For most that is an empty text."""
        return [answer["text"] for answer in self.requests_to("answerCallbackQuery")]

    def requests_to(self, method):
        return [parameters for name, parameters in self.telegram_calls if name == method]

    def invocations(self, function):
        return [call for call in self.aws_calls if call.target == f"function:{LOCAL_STACK}_{function}"]

    def items(self, kind):
        """Returns a table's items. That of messages comes without its list of scopes and its notes on sent messages."""
        items = [item for item in self._all_items(kind) if not self._is_scope_entry(kind, item)]
        notes = button_times.PREFIX, plain_messages.PREFIX
        return [item for item in items if kind != "messages" or not item["key"].startswith(notes)]

    def _is_scope_entry(self, kind, item):
        """Returns whether an item belongs to the list of scopes, which shares the table of messages."""
        return kind == "messages" and item["key"].startswith("scope:")

    def _all_items(self, kind):
        pages = self.stack.client("dynamodb").get_paginator("scan").paginate(TableName=self._table(kind))
        plain = lambda value: value["S"] if "S" in value else int(value["N"])  # noqa: E731
        return [{name: plain(value) for name, value in item.items()} for page in pages for item in page["Items"]]

    def objects(self):
        return {name: key.value for name, key in self._bucket().keys.items()}

    def put_object(self, key, data):
        self.stack.client("s3").put_object(Bucket=self._bucket().name, Key=key, Body=data)

    def put_item(self, kind, item):
        typed = {name: {"S": value} if isinstance(value, str) else {"N": str(value)} for name, value in item.items()}
        self.stack.client("dynamodb").put_item(TableName=self._table(kind), Item=typed)

    def configure(self, id_, **document):
        self.put_item("config", {"id": id_, "v": 1, "revision": 1, "body": json.dumps(document)})

    def state(self, key=f"{OWNER_ID}:0"):
        """Returns a conversation's state, replayed from its journal."""
        state, steps = State(), TypeAdapter(Step)
        for item in sorted((i for i in self.items("journal") if i["conversation"] == key), key=lambda i: i["seq"]):
            state.apply(steps.validate_json(item.get("body") or self.objects()[item["file"]]))
        return state

    # Time and faults.

    def settle(self):
        """Waits until nothing is left to do. A message that a failed run left hidden comes back at once."""

        def is_idle():
            if self.telegram_state.updates or self.stack.functions.unfinished or self.stack.functions.running:
                return False
            return not any(self._queue(name)._messages for name in ("TurnsQueue", "JobsQueue"))

        def step():
            self._redeliver()
            return is_idle() and is_idle()

        wait_until(step, "the stack to fall idle")

    def wait_for_inbox_read(self, conversation=f"{OWNER_ID}:0"):
        """Waits until a turn that is held up reads its inbox again.

        The turn caches its last read for a moment, and stand-ins are quicker than that.
        """
        inbox, before = self._table("inbox"), len(self.aws_calls)

        def is_inbox_read(call):
            is_query = (call.caller, call.operation) == ("AgentFunction", "Query") and call.body["TableName"] == inbox
            return is_query and f'{conversation}"' in json.dumps(call.body["ExpressionAttributeValues"])

        wait_until(lambda: any(map(is_inbox_read, self.aws_calls[before:])), "the agent to read its inbox")

    def skip(self, seconds):
        """Moves the clock forward, here and in every function."""
        clock.offset += seconds
        self.stack.processes.share_clock()

    def skip_to_morning(self):
        """Moves the clock to the next 09:05 UTC, so that neither a day nor an hour ends by chance."""
        self.skip((9 * 3600 + 300 - clock.now()) % 86_400)

    @contextlib.contextmanager
    def setting(self, logical_id, **variables):
        """Runs a function with these environment variables, as if it had been deployed with them."""
        [function] = [each for each in self.stack.functions.by_name.values() if each.logical_id == logical_id]
        before = dict(function.environment)
        try:
            function.environment.update(variables)
            self.stack.processes.kill(logical_id, idle_too=True)
            yield
        finally:
            function.environment.clear()
            function.environment.update(before)
            self.stack.processes.kill(logical_id, idle_too=True)

    def on_aws(self, matches, respond, skip=0, times=1):
        """Lets `respond(call, serve)` answer the AWS calls that match, in place of the service."""
        self._aws_traps.append(trap := Trap(matches, respond, skip, times))
        return trap

    def on_telegram(self, method, respond, skip=0, times=1):
        """Intercepts a method, or those whose names a function accepts.

        `respond` is an `ApiError` to answer with, or a function that gets the real method.
        """
        matches = method if callable(method) else lambda name: name == method
        self._telegram_traps.append(trap := Trap(matches, respond, skip, times))
        return trap

    def remove_traps(self):
        self._aws_traps, self._telegram_traps = [], []

    def kill(self, logical_id="AgentFunction"):
        assert self.stack.processes.kill(logical_id), f"{logical_id} was not running."

    def expect(self, *words):
        """Allows the errors in the log, and the rejections by the model, that hold one of these words."""
        self._expected += words

    # Between tests.

    def problems(self):
        """Returns what should fail the test: unexpected errors, denied calls and unused scripted replies."""
        errors = [line for line in self.logs if '"level":"ERROR"' in line or line.startswith(("[ERROR]", "Traceback"))]
        found = [*self.model.rejections, *self.model.faults, *errors, *self._denied]
        if self.model.script:
            found.append(f"{len(self.model.script)} scripted replies were not asked for.")
        return [problem for problem in found if not any(word in problem for word in self._expected)]

    def reset(self):
        self.remove_traps()
        self.model.open_gates()
        self.stack.functions.quota = 10
        self.settle()
        self.skip(-clock.offset)
        self._delete_passwords()
        known = [item for item in self._all_items("messages") if self._is_scope_entry("messages", item)]
        for table in dynamodb_backends[ACCOUNT][REGION].tables.values():
            table.items.clear()
        for item in known:  # A process that lives on has registered these, and will not again.
            self.put_item("messages", item)
        for item in self._configured:
            self.stack.client("dynamodb").put_item(TableName=self._table("config"), Item=item)
        self._bucket().keys.clear()
        self.stack.speech.reset()
        self.stack.scheduler.schedules.clear()
        self._queue("DeadLetterQueue")._messages.clear()
        with self.telegram_state.changed:
            for part in (
                self.telegram_state.chats,
                self.telegram_state.messages,
                self.telegram_state.activity,
                self.telegram_state.rates,
            ):
                part.clear()
            self.telegram_state.privacy_mode = False
            self.telegram_state.menus = {key: each for key, each in self.telegram_state.menus.items() if not key[0]}
        self.owner.open_chat()
        self.model.reset()
        self.site.reset()
        self._forget_calls()

    def passwords(self):
        """Returns the names of the parameters that hold accounts' passwords."""
        pages = self.stack.client("ssm").get_paginator("get_parameters_by_path")
        found = pages.paginate(Path=f"/dormouse/{LOCAL_STACK}/accounts", Recursive=True)
        return sorted(each["Name"] for page in found for each in page["Parameters"])

    def _delete_passwords(self):
        if any(item["id"].startswith("accounts:") for item in self.items("config")):
            for name in self.passwords():
                self.stack.client("ssm").delete_parameter(Name=name)

    def _forget_calls(self):
        self.aws_calls, self.telegram_calls, self._sent, self._denied, self._expected = [], [], [], [], []
        self.remove_traps()
        self.pings, self.serve_ping = [], lambda call, serve: serve(call)
        self.logs.clear()
        self.stack.logs.events.clear()

    def _watch_aws(self, call, serve):
        if call.caller not in self.stack.roles.of_function:
            return serve(call)
        if call.caller == "AgentFunction" and call.service == "lambda" and b'"warm": true' in call.request.get_data():
            self.pings.append(call)  # Whether one is sent depends on the machine's speed.
            return self.serve_ping(call, serve)
        self.aws_calls.append(call)
        trap = next((trap for trap in self._aws_traps if trap.catches(call)), None)
        response = trap.respond(call, serve) if trap else serve(call)
        if response.status_code == 403 and not trap:
            self._denied.append(f"Denied: {call}")
        if (
            call.operation in ("Query", "GetItem")
            and not call.body.get("ConsistentRead")
            and "IndexName" not in call.body
        ):
            self._denied.append(f"A read that may be stale on AWS: {call}")
        return response

    def _watch_telegram(self, name, parameters, run):
        if name == "getUpdates":
            return run()

        def run_and_note():
            result = run()
            if name.startswith("send") and isinstance(result, dict):
                self._sent.append(result)
            return result

        # Whether a progress message appears depends on the machine's speed, so traps and counts see it apart.
        name = "sendProgress" if name == "sendMessage" and parameters.get("text", "").startswith("⏳") else name
        self.telegram_calls.append((name, parameters))
        trap = next((trap for trap in self._telegram_traps if trap.catches(name)), None)
        if trap and isinstance(trap.respond, ApiError):
            raise trap.respond
        return trap.respond(run_and_note) if trap else run_and_note()

    def _redeliver(self):
        for receipt in tuple(self.stack.triggers.failed):
            self.stack.triggers.failed.remove(receipt)
            for name in ("TurnsQueue", "JobsQueue"):
                if any(message.receipt_handle == receipt for message in self._queue(name)._messages):
                    url = self.stack.template.queue_url(self.stack.template.name(name))
                    self.stack.client("sqs").change_message_visibility(
                        QueueUrl=url, ReceiptHandle=receipt, VisibilityTimeout=0
                    )

    def _not_deleted(self, messages):
        now = (self.telegram_state.messages[message["chat"]["id"]].get(message["message_id"]) for message in messages)
        return [message for message in now if message and message["from"] == BOT]

    def _table(self, kind):
        return self.stack.template.name(f"{kind.title()}Table")

    def _queue(self, logical_id):
        return sqs_backends[ACCOUNT][REGION].queues[self.stack.template.name(logical_id)]

    def _bucket(self):
        return s3_backends[ACCOUNT]["aws"].buckets[self.stack.template.name("Bucket")]
