"""The function's side of a command's live output: it uploads the latest output, and polls for a request to stop."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from dormouse.sdk import ToolError
from dormouse.tools.handover import LiveOutput
from dormouse_tools.workspace.disk import transfer
from dormouse_tools.workspace.shell.output import Output

POLL_SECONDS = 0.5
SHOWN_BYTES = 1500


class LiveOutputChannel:
    """What a session shares with the polling thread: the output to show, and whether to stop."""

    def __init__(self) -> None:
        self.output = Output(0)
        self.is_stopped = False

    def check(self) -> None:
        """Raises `ToolError` if the call was asked to stop."""
        if self.is_stopped:
            raise ToolError("Stopped. No change to the workspace was stored.")


@contextmanager
def watched(live: LiveOutput | None) -> Iterator[LiveOutputChannel]:
    """Yields a channel, which a thread polls for as long as the block lasts. With no `live`, nothing is polled."""
    channel, finished = LiveOutputChannel(), threading.Event()
    if live is None:
        yield channel
        return
    channel.is_stopped = transfer.try_once("GET", live.stop_url)
    channel.check()
    thread = threading.Thread(target=_poll, args=(live, channel, finished), daemon=True)
    thread.start()
    try:
        yield channel
    finally:
        finished.set()
        thread.join()


def _poll(live: LiveOutput, channel: LiveOutputChannel, finished: threading.Event) -> None:
    shown = ""
    while not (finished.wait(POLL_SECONDS) or channel.is_stopped):
        channel.is_stopped = transfer.try_once("GET", live.stop_url)
        latest = channel.output.latest(SHOWN_BYTES)
        if latest and latest != shown and transfer.try_once("PUT", live.output_url, latest.encode()):
            shown = latest
