"""Keeps a step in the bucket while DynamoDB is down, so that what it records is not done a second time."""

from botocore.exceptions import BotoCoreError, ClientError

from dormouse.log import logger
from dormouse.runtime import aws, env_vars
from dormouse.storage import bucket
from dormouse_agent.turn.steps import CallResults, CompactionEnded, MessageSent, ModelAnswer, Step


def is_worth_keeping(step: Step) -> bool:
    """Returns whether a step was paid for or had an effect. A call's error may be the outage's, so it is not kept."""
    if isinstance(step, CallResults):
        return not any(outcome.is_outage for outcome in step.outcomes)
    return isinstance(step, ModelAnswer | MessageSent | CompactionEnded)


def keep(key: str, after_token: str, body: bytes) -> bool:
    """Stores the step that follows the one with this token. Returns False if the bucket is down too."""
    try:
        bucket.put(_name(key, after_token), body, "application/json")
    except (BotoCoreError, ClientError):
        logger.warning("A step could not be kept, so its work will be done again")
        return False
    return True


def find(key: str, after_token: str) -> bytes | None:
    return bucket.get(_name(key, after_token))


def remove(key: str, after_token: str) -> None:
    aws.client("s3").delete_object(Bucket=env_vars.BUCKET(), Key=_name(key, after_token))


def _name(key: str, after_token: str) -> str:
    return f"journal/{key}/after-{after_token}.json"
