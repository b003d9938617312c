from typing import Annotated, Literal

from pydantic import Field

from dormouse.sdk import CallContext, Sentence, ToolResult, translatable
from dormouse_tools.workspace import project_overview
from dormouse_tools.workspace.declarations import on_disk, reading_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath


@reading_tool(
    sentence=(
        Sentence(text=translatable("Look through the workspace's code"), when={"action": "scan_project"}),
        Sentence(text=translatable("Search the workspace's code for {query}"), when={"action": "search_context"}),
    ),
    icon="🧭",
    keywords="outline overview structure codebase workspace",
)
def analyze_code(
    context: CallContext,
    action: Literal["scan_project", "search_context"],
    query: Annotated[str, Field(max_length=500, description="Words, names, and file patterns such as *.rs")] = "",
    path: WorkspacePath = ".",
    max_results: Annotated[int, Field(ge=1, le=100)] = 20,
    context_lines: Annotated[int, Field(ge=0, le=30)] = 5,
) -> ToolResult:
    """Get to know code in the workspace: a project's kind, files and symbols, or the snippets that best fit a query."""

    def analyze(files: WorkspaceFiles) -> str:
        start = files.existing(path)
        if action == "scan_project":
            return project_overview.overview(files, start)
        return project_overview.relevant_snippets(files, start, query, max_results, context_lines)

    return on_disk(context, analyze)
