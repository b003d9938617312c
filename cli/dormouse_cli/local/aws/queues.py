"""The SQS stand-in: moto, with every message of a FIFO queue saved in the store until it is deleted."""

import contextlib
import json
import threading
import time
import uuid
from collections import OrderedDict
from functools import cache
from typing import Any

from moto.core.exceptions import ServiceException
from moto.core.utils import camelcase_to_underscores, unix_time_millis
from moto.sqs import models
from moto.sqs.exceptions import ReceiptHandleIsInvalid
from moto.sqs.models import Message, Queue, sqs_backends
from werkzeug import Response

from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.gateway import Moto
from dormouse_cli.local.server import json_response
from dormouse_cli.local.store import Store
from dormouse_cli.template import ACCOUNT, REGION, Template

DEDUPLICATION_SECONDS = 300
HOUR = 3600
PLAIN_FIELDS = {"QueueUrl", "MessageBody", "MessageGroupId", "MessageDeduplicationId"}
ATTRIBUTES_WITHOUT_COUNTS = [name for name in Queue.BASE_ATTRIBUTES if not name.startswith("Approximate")]
"""A queue's attributes without its message counts.

moto counts all of a queue's messages whenever it reads any attribute, which is several times a request.
"""


def _visible_messages(queue: Queue) -> list[Message]:
    """Returns what moto's `Queue.messages` does, which reads the clock twice for each message."""
    now = unix_time_millis()
    return [each for each in queue._messages if each.visible_at < now and each.delayed_until <= now]


Queue.messages = property(_visible_messages)
# moto respells every attribute's name, a letter at a time, whenever it reads one.
models.camelcase_to_underscores = cache(camelcase_to_underscores)


class Queues:
    """Serves SQS calls through moto, and adds long polling, deduplication and saving."""

    def __init__(self, template: Template, store: Store) -> None:
        self.changed = threading.Condition()
        self.changes = 0
        self._template = template
        self._store = store
        self._moto = Moto("sqs")
        self._backend = sqs_backends[ACCOUNT][REGION]
        self._recent: OrderedDict[tuple[str, str], float] = OrderedDict()
        self._received: dict[str, str] = {}

    def provision(self, client: Any) -> None:
        """Creates the template's queues, and sends the saved messages again."""
        self._backend.queues.clear()
        queues = self._template.resources("AWS::SQS::Queue")
        for id_ in sorted(queues, key=lambda id_: "RedrivePolicy" in queues[id_]):
            attributes = {name: json.dumps(value) for name, value in queues[id_].items() if name != "QueueName"}
            client.create_queue(QueueName=self._template.name(id_), Attributes=attributes)
        for message_id, message in self._store.all("message").items():
            client.send_message(
                QueueUrl=self._template.queue_url(message["queue"]),
                MessageBody=message["body"],
                MessageGroupId=message["group"],
                MessageDeduplicationId=message_id,
            )
            self._store.delete("message", message_id)

    def take(self, name: str) -> dict[str, Any] | None:
        """Receives the next message as a record of a Lambda event, or returns None."""
        with self._moto.lock:
            timeout = self._backend.queues[name].visibility_timeout
            if not (found := self._backend.receive_message(name, 1, 0, timeout)):
                return None
            message = found[0]
            self._received[message.receipt_handle] = message.id
        attributes = {
            "ApproximateReceiveCount": message.approximate_receive_count,
            "ApproximateFirstReceiveTimestamp": message.approximate_first_receive_timestamp,
            "SentTimestamp": message.sent_timestamp,
            "MessageGroupId": message.group_id,
            "MessageDeduplicationId": message.deduplication_id,
        }
        return {
            "messageId": message.id,
            "receiptHandle": message.receipt_handle,
            "body": message.body,
            "attributes": {name: str(value) for name, value in attributes.items()},
            "messageAttributes": {},
            "md5OfBody": message.body_md5,
            "eventSource": "aws:sqs",
            "eventSourceARN": self._backend.queues[name].queue_arn,
            "awsRegion": REGION,
        }

    def delete(self, name: str, receipt: str) -> None:
        with self._moto.lock, contextlib.suppress(ReceiptHandleIsInvalid):
            self._backend.delete_message(name, receipt)
            self._store.delete("message", self._received.pop(receipt, ""))
        self.announce()

    def __call__(self, call: Call) -> Response:
        """Serves a call, with long polling on a standard queue.

        Only a node polls a standard queue. Nobody waits on a FIFO queue for a message that is yet to come.
        """
        ends_at = time.monotonic() + (0 if call.target.endswith(".fifo") else call.body.get("WaitTimeSeconds", 0))
        while True:
            changes, response = self.changes, self._serve(call)
            left = ends_at - time.monotonic()
            if left <= 0 or response.status_code != 200 or json.loads(response.get_data()).get("Messages"):
                return response
            with self.changed:
                if changes == self.changes:
                    self.changed.wait(left)

    def _serve(self, call: Call) -> Response:
        if call.body.get("WaitTimeSeconds"):
            # moto would wait while holding the lock.
            call.request.environ["wsgi.input"].seek(0)
            written = call.request.environ["wsgi.input"].write(json.dumps(call.body | {"WaitTimeSeconds": 0}).encode())
            call.request.environ["CONTENT_LENGTH"] = str(written)
        with self._moto.lock:
            if call.operation == "SendMessage" and self._is_repeat(call):
                return json_response({"MessageId": str(uuid.uuid4())})
            queue: Any = self._backend.queues.get(call.target)
            if queue:
                queue.BASE_ATTRIBUTES = (
                    Queue.BASE_ATTRIBUTES if call.operation == "GetQueueAttributes" else ATTRIBUTES_WITHOUT_COUNTS
                )
            response = self._send_plain(call) or self._hide(call) or self._moto(call)
            # A standard queue holds only a node's wake-up messages, which are not worth saving.
            if response.status_code == 200 and call.target.endswith(".fifo"):
                self._save(call, json.loads(response.get_data() or "{}"))
        if call.operation != "ReceiveMessage":
            self.announce()
        return response

    def announce(self) -> None:
        """Wakes every thread that waits for a queue to change."""
        with self.changed:
            self.changes += 1
            self.changed.notify_all()

    def _send_plain(self, call: Call) -> Response | None:
        """Sends a plain message without moto's routing, which takes most of the time.

        moto's checks apply. Returns None for any other call or a refused one, so that moto words the refusal.
        """
        if call.operation != "SendMessage" or call.body.keys() != PLAIN_FIELDS:
            return None
        group, deduplication_id = call.body["MessageGroupId"], call.body["MessageDeduplicationId"]
        try:
            sent = self._backend.send_message(
                call.target, call.body["MessageBody"], group_id=group, deduplication_id=deduplication_id
            )
        except ServiceException:
            return None
        return json_response(
            {"MD5OfMessageBody": sent.body_md5, "MessageId": sent.id, "SequenceNumber": sent.sequence_number}
        )

    def _hide(self, call: Call) -> Response | None:
        """Changes a message's visibility timeout without moto's routing. Returns None as `_send_plain` does."""
        seconds = call.body.get("VisibilityTimeout")
        if call.operation != "ChangeMessageVisibility" or type(seconds) is not int or not 0 < seconds <= HOUR:
            return None
        try:
            self._backend.change_message_visibility(call.target, call.body.get("ReceiptHandle", ""), seconds)
        except ServiceException:
            return None
        return json_response({})

    def _is_repeat(self, call: Call) -> bool:
        """Returns whether a message's deduplication id was used recently, and notes it.

        SQS remembers an id for five minutes, also once its message is gone. moto does not.
        """
        now, key = time.monotonic(), (call.target, call.body.get("MessageDeduplicationId", ""))
        while self._recent and now - next(iter(self._recent.values())) >= DEDUPLICATION_SECONDS:
            self._recent.popitem(last=False)
        return bool(key[1]) and self._recent.setdefault(key, now) is not now

    def _save(self, call: Call, answer: dict[str, Any]) -> None:
        match call.operation:
            case "SendMessage":
                message = {"queue": call.target, "body": call.body["MessageBody"], "group": call.body["MessageGroupId"]}
                self._store.put("message", answer["MessageId"], message)
            case "ReceiveMessage":
                self._received |= {each["ReceiptHandle"]: each["MessageId"] for each in answer.get("Messages", ())}
            case "DeleteMessage":
                self._store.delete("message", self._received.pop(call.body["ReceiptHandle"], ""))
