"""What the workspace's tools share: their decorators, and restoring and storing the disk around each call."""

import errno
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from dormouse.sdk import CallContext, Effect, Role, Subject, ToolError, ToolResult, tool
from dormouse_tools.workspace.disk.archive import DamagedError
from dormouse_tools.workspace.disk.index import TooLargeError, wipe
from dormouse_tools.workspace.disk.mirror import Mirror
from dormouse_tools.workspace.disk.paths import TEMPORARY, WorkspaceFiles

PATH = (Subject(kind="path", argument="path"),)

_workspace_tool = partial(
    tool,
    role=Role.MEMBER,
    for_members=False,
    brings_outside_in=True,  # Any file, and any file's name, may have come with a clone or a download.
    function="workspace",
    isolated=True,
    needs=("disk",),
    layers=("workspace", "documents", "pictures"),
    memory=3008,
    storage=4096,
    timeout=60,
    group="code",
    subjects=PATH,
)
reading_tool = partial(_workspace_tool, effect=Effect.READ_ONLY, result_chars=32_000)
changing_tool = partial(_workspace_tool, effect=Effect.UNSAFE, asks="always", icon="✏️")
running_tool = partial(changing_tool, group="bash", needs=("disk", "live"), timeout=240, result_chars=32_000)

Work = Callable[[WorkspaceFiles], str | ToolResult]


@cache
def _mirror() -> Mirror:
    return Mirror(Path(tempfile.gettempdir()).resolve() / "workspace")


def on_disk(context: CallContext, work: Work, *, from_empty: bool = False, whole: bool = False) -> ToolResult:
    """Runs `work` on the stored disk, or with `from_empty` on an empty one.

    If it raises, none of its changes is kept. With `whole`, the disk is stored as one archive, changed or not.
    """
    mirror, access = _mirror(), context.handover.disk
    assert access
    try:
        mirror.restore(access.model_copy(update={"parts": (), "urls": ()}) if from_empty else access)
    except (DamagedError, TooLargeError):
        return ToolResult(text="", is_error=True, is_stale=True)
    if access.next_url:
        mirror.begin_change()
    try:
        outcome = work(WorkspaceFiles(mirror.root, context.denied))
        result = outcome if isinstance(outcome, ToolResult) else ToolResult(text=outcome)
        if not access.next_url:
            return result
        try:
            return result.model_copy(update={"change": mirror.store(access, from_empty=from_empty or whole)})
        except TooLargeError as error:
            output = result.text
            raise ToolError(f"All its changes to files were undone, since {error}. What it said:\n{output}") from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.ENAMETOOLONG):
            raise
        if error.errno != errno.ENAMETOOLONG:
            wipe(mirror.root.with_name(TEMPORARY))
        raise ToolError(f"{error.strerror}. No change to the workspace was stored.") from None
