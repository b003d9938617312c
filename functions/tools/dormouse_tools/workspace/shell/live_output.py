"""The function's side of a watched command: its latest output goes out, and the order to stop comes in."""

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
    def __init__(self) -> None:
        self.output = Output(0)
        self.is_stopped = False

    def check(self) -> None:
        if self.is_stopped:
            raise ToolError("Stopped. No change to the workspace was stored.")


@contextmanager
def watched(live: LiveOutput | None) -> Iterator[LiveOutputChannel]:
    watch, done = LiveOutputChannel(), threading.Event()
    if live is None:
        yield watch
        return
    watch.is_stopped = transfer.try_once("GET", live.stop_url)
    watch.check()
    thread = threading.Thread(target=_follow, args=(live, watch, done), daemon=True)
    thread.start()
    try:
        yield watch
    finally:
        done.set()
        thread.join()


def _follow(live: LiveOutput, watch: LiveOutputChannel, done: threading.Event) -> None:
    shown = ""
    while not (done.wait(POLL_SECONDS) or watch.is_stopped):
        watch.is_stopped = transfer.try_once("GET", live.stop_url)
        latest = watch.output.latest(SHOWN_BYTES)
        if latest and latest != shown and transfer.try_once("PUT", live.output_url, latest.encode()):
            shown = latest
