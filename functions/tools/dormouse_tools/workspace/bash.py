import re
from typing import Annotated, Literal

from pydantic import Field

from dormouse.sdk import CallContext, Subject, ToolError, ToolResult, translatable
from dormouse_tools.workspace import skill_folders
from dormouse_tools.workspace.declarations import on_disk, running_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath
from dormouse_tools.workspace.shell import session

FLAGS = {"bash": "-c", "sh": "-c", "python": "-c", "node": "-e", "pwsh": "-Command"}
MISSING_DESCRIPTOR = re.compile(r"/dev/fd/\d+'?: No such file")
SLOW_PATTERN = (
    f"[Ended, since the pattern in until took over {session.MATCH_SECONDS} s on this output. Write it without a repeat "
    "inside a repeat, as in (a+)+.]"
)
DESCRIPTOR_HINT = (
    "[There is no /dev/fd here: write /proc/self/fd. If a script with #!/bin/bash uses <(…), run it as `bash FILE`.]"
)


@running_tool(
    sentence=translatable("Run a command: {command}"),
    subjects=(Subject(kind="command", argument="command", unreadable_with="interpreter"),),
    icon="💻",
    keywords="shell terminal execute code script python node pip npm workspace",
)
def bash(
    context: CallContext,
    command: Annotated[str, Field(min_length=1, max_length=30_000)],
    cwd: WorkspacePath = ".",
    timeout: Annotated[int, Field(ge=1, le=session.MAX_SECONDS, description="Seconds.")] = 60,
    interpreter: Annotated[
        Literal["bash", "sh", "python", "node", "pwsh"] | None,
        Field(description="Only if command is a whole script in this language."),
    ] = None,
    until: Annotated[
        str | None, Field(min_length=1, max_length=500, description="End it once this regular expression is printed.")
    ] = None,
) -> ToolResult:
    """Run a shell command in the workspace, which has the usual text tools, git, rg, curl, jq, Python, pip and Node.

    Files in the workspace last, and so does what pip installs. Variables, `cd` and processes end with each call.
    There is no root and no compiler. To push, or to clone what is private, use the git tool.
    """
    try:
        awaited = re.compile(until, re.MULTILINE) if until else None
    except (re.error, OverflowError) as error:
        raise ToolError(f"until: {error}.") from None
    program = interpreter or "bash"

    def run(files: WorkspaceFiles) -> ToolResult:
        skill_folders.copy_in(context, files)
        with session.opened(context, files, timeout) as shell:
            result = shell.run([program, FLAGS[program], command], files.folder(cwd, "cwd"), until=awaited)
        if result.ending == "matched":
            return ToolResult(text=f"{result.text}\n[It printed what was awaited, and was ended.]")
        if result.ending == "slow pattern":
            return ToolResult.error(f"{result.text}\n{SLOW_PATTERN}")
        if result.ending == "timed out":
            more = f" timeout can be up to {session.MAX_SECONDS}." if timeout < session.MAX_SECONDS else ""
            note = f"[Ended after {timeout} s, with all that it started.{more}]"
        else:
            note = f"[Exit code {result.code}]" if result.code else ""
        if MISSING_DESCRIPTOR.search(result.text):
            note = f"{DESCRIPTOR_HINT}\n{note}"
        # A non-zero exit, as of a failing test, is not a tool error: a few of those in a row would end the turn.
        return ToolResult(text=f"{result.text}\n{note}".strip("\n"), is_error=result.ending == "timed out")

    return on_disk(context, run)
