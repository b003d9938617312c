"""Empties the dead-letter queue, and stores a delay for each conversation that it held, so that it is tried again.

A dead letter is a wake-up that the agent failed on every attempt. Its work is still in the inbox and the journal.
"""

from pydantic import ValidationError

from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.messaging import delays
from dormouse.messaging.delays import Delay
from dormouse.messaging.entry import WakeUp
from dormouse.monitoring import problems, queue_depth
from dormouse.runtime import aws, env_vars

MAX_BATCHES = 10


def run_if_any() -> None:
    """Polls the queue only if it counts a message, since a poll waits a second, which is billed at every sweep.

    The count may lag by a minute. The next sweep then finds the message.
    """
    if queue_depth.depth(env_vars.DEAD_LETTER_QUEUE()).waiting:
        run()


def run() -> None:
    sqs, queue = aws.client("sqs"), env_vars.DEAD_LETTER_QUEUE()
    noted: set[str] = set()
    for _ in range(MAX_BATCHES):
        # A poll that does not wait asks only some of the queue's servers.
        messages = sqs.receive_message(QueueUrl=queue, MaxNumberOfMessages=10, WaitTimeSeconds=1).get("Messages")
        if not messages:
            return
        try:
            while messages:
                _note(_conversation_of(messages[0]["Body"]), noted)
                sqs.delete_message(QueueUrl=queue, ReceiptHandle=messages.pop(0)["ReceiptHandle"])
        finally:
            for message in messages:  # DynamoDB is down. Whoever looks next, once it is back, must find them.
                sqs.change_message_visibility(
                    QueueUrl=queue, ReceiptHandle=message["ReceiptHandle"], VisibilityTimeout=0
                )


def _note(conversation: Conversation | None, noted: set[str]) -> None:
    if conversation is None:
        logger.error("A dead letter could not be read")
    elif conversation.key not in noted:
        logger.error("Dead letter", conversation=conversation.key)
        problems.note(conversation, "crashed")
        delays.note(Delay(conversation=conversation, cause="crash"))
        noted.add(conversation.key)


def _conversation_of(body: str) -> Conversation | None:
    try:
        return WakeUp.model_validate_json(body).conversation
    except ValidationError:
        return None
