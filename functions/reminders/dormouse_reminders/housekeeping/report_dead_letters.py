"""Empties the dead-letter queue, and tells the sender and the owner of each conversation that it held.

A dead letter is a wake-up that the agent failed on every attempt. Its messages are still in the inbox.
"""

from pydantic import ValidationError

from dormouse.agents import tree
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.messaging.entry import WakeUp
from dormouse.monitoring import problems
from dormouse.runtime import aws, env_vars
from dormouse.storage import config_table
from dormouse_reminders.sending import send_notice

MAX_BATCHES = 10

FOR_SENDER = (
    "Something went wrong on my side, and I may not have answered your last message. "
    "It is kept: write again, and I'll pick it up."
)
FOR_OWNER = (
    "A message in {place} could not be processed and reached the dead-letter queue. "
    "/logs errors shows the cause, and `dormouse dead-letters retry` tries again."
)


def run() -> None:
    sqs, queue = aws.client("sqs"), env_vars.DEAD_LETTER_QUEUE()
    reported: set[Conversation | None] = set()
    for _ in range(MAX_BATCHES):
        # A poll that does not wait asks only some of the queue's servers.
        messages = sqs.receive_message(QueueUrl=queue, MaxNumberOfMessages=10, WaitTimeSeconds=1).get("Messages")
        if not messages:
            return
        for message in messages:
            conversation = _conversation_of(message["Body"])
            logger.error("Dead letter", conversation=conversation and conversation.key)
            if conversation not in reported:
                if conversation:
                    problems.note(conversation, "crashed")
                _report(conversation)
                reported.add(conversation)
            sqs.delete_message(QueueUrl=queue, ReceiptHandle=message["ReceiptHandle"])


def _conversation_of(body: str) -> Conversation | None:
    try:
        return WakeUp.model_validate_json(body).conversation
    except ValidationError:
        return None


def _report(conversation: Conversation | None) -> None:
    owner_id = config_table.read(Access, ACCESS).owner_id
    if conversation and conversation.job:
        if (id_ := tree.id_of(conversation)) and (agent := tree.find(conversation, id_)) and agent.status == "running":
            tree.report(agent, "dead", "It crashed again and again, and was given up.", failed=True, outside=False)
        if owner_id:
            send_notice(Conversation(chat_id=owner_id), FOR_OWNER.format(place=f"the job {conversation.job}"))
        return
    if conversation and conversation.chat_id == owner_id:
        send_notice(conversation, f"{FOR_SENDER}\n\n{FOR_OWNER.format(place='this chat')}")
        return
    if conversation:
        send_notice(conversation, FOR_SENDER)
    if owner_id:
        place = f"chat {conversation.chat_id}" if conversation else "an unknown chat"
        send_notice(Conversation(chat_id=owner_id), FOR_OWNER.format(place=place))
