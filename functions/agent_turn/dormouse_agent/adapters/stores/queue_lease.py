"""Keeps a queue message hidden while it is worked on."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from botocore.exceptions import BotoCoreError, ClientError

from dormouse.log import logger
from dormouse.runtime import json_api
from dormouse.runtime.event_loop import cancel
from dormouse_agent.turn.ports import SupersededError

T = TypeVar("T")

HOLD_SECONDS = 30
RENEW_SECONDS = 10


@dataclass
class QueueLease:
    """Extends a message's visibility timeout in short steps, so that a crash frees its chat within seconds."""

    queue_url: str
    receipt: str

    def hide_for(self, seconds: int) -> bool:
        try:
            json_api.call(
                "sqs",
                "ChangeMessageVisibility",
                QueueUrl=self.queue_url,
                ReceiptHandle=self.receipt,
                VisibilityTimeout=seconds,
            )
        except (BotoCoreError, ClientError):
            logger.exception("Could not hold the queue message")
            return False
        return True

    async def hold_during(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs the work, renewing the lease meanwhile.

        If a renewal fails the work is stopped: the queue may then hand the conversation to another runner.
        """
        task = asyncio.create_task(work)
        try:
            while not task.done():
                if not await asyncio.to_thread(self.hide_for, HOLD_SECONDS) and not task.done():
                    raise SupersededError
                await asyncio.wait([task], timeout=RENEW_SECONDS)
            return task.result()
        finally:
            await cancel(task)
