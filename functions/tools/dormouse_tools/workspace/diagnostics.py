import re
from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse_tools.workspace import checks, repository
from dormouse_tools.workspace.declarations import on_disk, running_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath
from dormouse_tools.workspace.shell import session

MISSING = re.compile(r"No module named (?:mypy|ruff|flake8|pytest)\Z")
NOT_FOUND = 127


@running_tool(
    sentence=translatable("Run the project's checks in the workspace"),
    subjects=(),
    icon="🩺",
    keywords="pytest npm errors workspace",
)
def diagnostics(
    context: CallContext,
    path: Annotated[WorkspacePath, Field(description="The project's folder.")] = ".",
    only: checks.Kind | None = None,
    timeout: Annotated[int, Field(ge=1, le=session.MAX_SECONDS, description="Seconds, for all of them.")] = 120,
) -> ToolResult:
    """Detect and run a project's checks (types, lint, tests) for Python, Node or make; Go and Rust where installed."""

    def run(files: WorkspaceFiles) -> str:
        folder = repository.default_folder(files) if path == "." else files.folder(path)
        found = [each for each in checks.detect(files, files.name(folder)) if only in (None, each.kind)]
        if not found:
            raise ToolError(
                f"Found no {only or 'checks'} in {files.name(folder)}. Give the project's folder, or use bash."
            )
        sections, is_out_of_time = [], False
        with session.opened(context, files, timeout) as shell:
            for check in found:
                if is_out_of_time:
                    sections.append(f"[{check.kind}: not run, for lack of time] {check.command}")
                    continue
                result = shell.run(["bash", "-c", check.command], folder, max_bytes=session.OUTPUT_BYTES // len(found))
                is_out_of_time = result.ending == "timed out"
                sections.append(f"[{check.kind}: {_status(result)}] {check.command}\n{result.text}".rstrip())
        return "\n\n".join(sections)

    return on_disk(context, run)


def _status(result: session.CommandResult) -> str:
    if result.ending == "timed out":
        return "ran out of time"
    if result.code == NOT_FOUND or MISSING.search(result.text):
        return "not run, since its program is not installed"
    return "passed" if result.is_ok else f"FAILED with exit code {result.code}"
