"""Renders the tool reference, `docs/tools.md`."""

from collections.abc import Sequence
from itertools import groupby

from dormouse.tools.tool_names import FOREIGN
from dormouse_cli.generate.discovery import DiscoveredTool
from dormouse_cli.generate.tool_functions import ToolFunction, functions_of

HEAD = """\
# Tools

`dormouse gen` writes this page from the tools' declarations. [Adding a tool](adding-a-tool.md) takes one file.

Names and parameters are public; `?` marks an optional one. **Who** is the least role that may call the tool.
**Grants** is everything that its function's role allows, apart from writing logs ([on what](safety.md#roles)).
A tool in bold is loaded in every chat; the model finds the others with `tool_search`.
"""
TABLE = "| Tool | Does | Effect | Who | Grants |\n|---|---|---|---|---|\n"


def render(tools: Sequence[DiscoveredTool]) -> str:
    offered = [tool for tool in tools if not tool.tool.declaration.internal]
    ordered = sorted(offered, key=lambda tool: (tool.spec.function is None, tool.family))
    functions = functions_of(tools)
    sections = [
        f"\n## {family.partition(':')[0].rstrip('.')}\n\n{TABLE}{''.join(_row(each, functions) for each in members)}"
        for family, members in groupby(ordered, lambda tool: tool.family)
    ]
    return HEAD + "".join(sections) + _other_names()


def _other_names() -> str:
    """Returns the section that lists other assistants' names for our tools."""
    rows = [
        f"| `{ours}` | {', '.join(f'`{name}`' for name, tools in FOREIGN.items() if ours in tools)} |\n"
        for ours in sorted({tool for tools in FOREIGN.values() for tool in tools})
    ]
    return (
        "\n## Other assistants' names\n\nThe files of the [home folder](configuration.md) take these names too.\n\n"
        f"| Ours | Theirs |\n|---|---|\n{''.join(rows)}"
    )


def _row(tool: DiscoveredTool, functions: dict[str, ToolFunction]) -> str:
    spec, schema = tool.spec, tool.spec.input_schema
    required = schema.get("required", ())
    parameters = ", ".join(name if name in required else f"{name}?" for name in schema["properties"])
    bold = "**" if spec.everyday else ""
    granted = functions[spec.function].grants if spec.function else ()
    actions = dict.fromkeys(action for grant in granted for action in grant.actions)
    grants = ", ".join(actions) or ("none" if spec.function else "the agent's")
    summary = spec.summary.replace("|", "\\|").replace("<", "&lt;")
    return f"| {bold}`{spec.name}({parameters})`{bold} | {summary} | {spec.effect} | {spec.role} | {grants} |\n"
