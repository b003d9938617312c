"""How full a queue is."""

from typing import NamedTuple

from dormouse import aws

COUNTS = ("ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible")


class Depth(NamedTuple):
    waiting: int
    under_way: int

    def __str__(self) -> str:
        return f"{self.waiting} waiting, {self.under_way} under way"


def depth(url: str) -> Depth:
    counts = aws.client("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=COUNTS)["Attributes"]
    return Depth(*(int(counts[name]) for name in COUNTS))
