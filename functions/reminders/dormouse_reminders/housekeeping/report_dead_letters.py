"""Telling people about wake-ups that the agent never got through. Their messages are still in the inbox."""

from pydantic import ValidationError

from dormouse.agents import tree
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.messaging.entry import WakeUp
from dormouse.monitoring import problems
from dormouse.runtime import aws, env_vars
from dormouse.storage import config_table
from dormouse_reminders.sending import tell

MAX_BATCHES = 10

FOR_SENDER = (
    "Something went wrong on my side, and I may not have answered your last message. "
    "It is kept: write again, and I'll pick it up."
)
FOR_OWNER = (
    "A message in {place} could not be processed and reached the dead-letter queue. "
    "/logs errors shows the cause, and `dormouse dead-letters retry` tries again."
)


def drain() -> None:
    sqs, queue = aws.client("sqs"), env_vars.DEAD_LETTER_QUEUE()
    told: set[Conversation | None] = set()
    for _ in range(MAX_BATCHES):
        # A poll that does not wait asks only some of the queue's servers.
        letters = sqs.receive_message(QueueUrl=queue, MaxNumberOfMessages=10, WaitTimeSeconds=1).get("Messages")
        if not letters:
            return
        for letter in letters:
            conversation = _conversation_of(letter["Body"])
            logger.error("Dead letter", conversation=conversation and conversation.key)
            if conversation not in told:
                if conversation:
                    problems.note(conversation, "crashed")
                _report(conversation)
                told.add(conversation)
            sqs.delete_message(QueueUrl=queue, ReceiptHandle=letter["ReceiptHandle"])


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
            tell(Conversation(chat_id=owner_id), FOR_OWNER.format(place=f"the job {conversation.job}"))
        return
    if conversation and conversation.chat_id == owner_id:
        tell(conversation, f"{FOR_SENDER}\n\n{FOR_OWNER.format(place='this chat')}")
        return
    if conversation:
        tell(conversation, FOR_SENDER)
    if owner_id:
        place = f"chat {conversation.chat_id}" if conversation else "an unknown chat"
        tell(Conversation(chat_id=owner_id), FOR_OWNER.format(place=place))
