"""Shows a command's output while it runs, and stops it. Its function has no grants, so both go through the bucket."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.runtime import aws, env_vars
from dormouse.runtime.event_loop import cancel
from dormouse.storage import bucket
from dormouse.tools.handover import LiveOutput

POLL_SECONDS = 1
MAX_BYTES = 2000

Show = Callable[[str], None]


@asynccontextmanager
async def watched(seconds: int, show: Show) -> AsyncIterator[LiveOutput]:
    """Shows the command's output for as long as the body runs.

    If the body is cancelled, as by /stop, so is the command.
    """
    folder = f"results/live/{uuid.uuid4().hex}"
    output, stop = f"{folder}/output", f"{folder}/stop"
    watching = asyncio.create_task(_watch(output, show))
    try:
        yield LiveOutput(output_url=bucket.upload_url(output, seconds), stop_url=bucket.download_url(stop, seconds))
    except asyncio.CancelledError:
        with suppress(BotoCoreError, ClientError):
            await asyncio.to_thread(bucket.put, stop, b"stop")
        raise
    finally:
        await cancel(watching)
        show("")


async def _watch(key: str, show: Show) -> None:
    while True:
        await clock.sleep(POLL_SECONDS)
        with suppress(BotoCoreError, ClientError):
            show(await asyncio.to_thread(_read, key))


def _read(key: str) -> str:
    found = aws.client("s3").get_object(Bucket=env_vars.BUCKET(), Key=key, Range=f"bytes=0-{MAX_BYTES}")
    return bytes(found["Body"].read()).decode(errors="replace")
