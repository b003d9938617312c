import hashlib
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import Field

from dormouse import clock
from dormouse.identity import Record
from dormouse.log import logger
from dormouse.sdk import CallContext, Effect, Role, Subject, ToolResult, grants, tool, translatable
from dormouse.storage import bucket
from dormouse_tools.channels import delivery
from dormouse_tools.channels import recipients as named_recipients
from dormouse_tools.channels.delivery import Delivery

PREFIX = "results/broadcasts/"
MAX_RECIPIENTS = 20
RETRY_SECONDS = 3600
INTERRUPTED = Delivery(fate="unknown", cause="sending was interrupted")


class Attempt(Record):
    """The stored record of the last attempt to send one message to one recipient.

    One conversation's calls that change something never overlap, so no write needs a condition.
    """

    call_id: str
    at: float
    outcome: Delivery


@tool(
    sentence=translatable("Send a message to {recipients} on {channel}: {content}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    for_members=False,
    carries_data_out=True,
    layers=("apprise",),
    function="channels",
    subjects=(Subject(kind="name", argument="recipients"),),
    grants=named_recipients.GRANTS + grants.files(PREFIX, "GetObject", "PutObject"),
    timeout=delivery.SECONDS + 25,
    icon="📣",
    keywords="announce everyone notify all discord feishu matrix pushover",
)
def broadcast_message(
    context: CallContext,
    channel: named_recipients.Channel,
    recipients: Annotated[list[named_recipients.Name], Field(min_length=1, max_length=MAX_RECIPIENTS)],
    content: named_recipients.Content,
    format: delivery.Format = "text",
) -> ToolResult:
    """Send one message to several recipients that the owner named on another service, and get each one's outcome.

    The same content again within an hour goes only to those who surely did not get it. A wrong name sends nothing and
    lists the right ones.
    """
    secrets = named_recipients.secrets_of(channel, recipients)

    def send_to(name: str) -> tuple[Delivery, str]:
        digest = hashlib.sha256(json.dumps([context.conversation.key, channel, name, content]).encode()).hexdigest()
        return _send_once(
            f"{PREFIX}{digest}.json", context.call_id, lambda: named_recipients.send(secrets[name], content, format)
        )

    with ThreadPoolExecutor(MAX_RECIPIENTS) as pool:
        outcomes = dict(zip(secrets, pool.map(send_to, secrets), strict=True))
    sent = sum(outcome.fate == "sent" for outcome, _ in outcomes.values())
    lines = [f"{name}: {outcome}{remark}" for name, (outcome, remark) in outcomes.items()]
    return ToolResult(text="\n".join([f"Sent to {sent} of {len(outcomes)}.", *lines]), is_error=not sent)


def _send_once(key: str, call_id: str, send: Callable[[], Delivery]) -> tuple[Delivery, str]:
    """Sends, unless the attempt stored at `key` may have arrived and was made by this call or within the hour.

    Returns the outcome, and a remark to show after it.
    """

    def record_attempt(outcome: Delivery) -> None:
        bucket.put(key, Attempt(call_id=call_id, at=clock.now(), outcome=outcome).model_dump_json().encode())

    outcome = Delivery(fate="failed", cause="AWS failed; it is safe to try again")
    try:
        if (stored := bucket.get(key)) and (last := Attempt.model_validate_json(stored)).outcome.fate != "failed":
            if last.call_id == call_id:
                return last.outcome, ""
            if clock.now() - last.at < RETRY_SECONDS:
                return last.outcome, ", by an earlier call; not repeated"
        record_attempt(INTERRUPTED)
        record_attempt(outcome := send())
    except (BotoCoreError, ClientError):
        logger.exception("A broadcast could not keep its record")
    return outcome, ""
