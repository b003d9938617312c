"""Reads how many messages an SQS queue holds."""

from typing import NamedTuple

from dormouse.runtime import aws

COUNTS = ("ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible")


class QueueDepth(NamedTuple):
    """The approximate numbers of a queue's messages that wait and that are being handled."""

    waiting: int
    under_way: int

    def __str__(self) -> str:
        return f"{self.waiting} waiting, {self.under_way} under way"


def depth(url: str) -> QueueDepth:
    counts = aws.client("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=COUNTS)["Attributes"]
    return QueueDepth(*(int(counts[name]) for name in COUNTS))
