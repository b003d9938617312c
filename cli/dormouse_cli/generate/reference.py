"""The tool reference in the docs."""

from collections.abc import Sequence
from itertools import groupby

from dormouse.tools.tool_names import FOREIGN
from dormouse_cli.generate.discovery import DiscoveredTool
from dormouse_cli.generate.tool_functions import ToolFunction, hosts_of

HEAD = """\
# Tools

`dormouse gen` writes this page from the tools' declarations. [Adding a tool](development.md#add-a-tool) takes one file.

Names and parameters are public; `?` marks an optional one. **Who** is the least role that may call the tool.
**Grants** is everything that its function's role allows, apart from writing logs ([on what](safety.md#roles)).
A tool in bold is always loaded; the model finds the others with `tool_search`.
"""
TABLE = "| Tool | Does | Effect | Who | Grants |\n|---|---|---|---|---|\n"


def render(tools: Sequence[DiscoveredTool]) -> str:
    offered = [found for found in tools if not found.tool.declaration.internal]
    ordered = sorted(offered, key=lambda found: (found.spec.function is None, found.family))
    hosts = hosts_of(tools)
    sections = [
        f"\n## {family.partition(':')[0].rstrip('.')}\n\n{TABLE}{''.join(_row(each, hosts) for each in members)}"
        for family, members in groupby(ordered, lambda found: found.family)
    ]
    return HEAD + "".join(sections) + _other_names()


def _other_names() -> str:
    rows = [
        f"| `{ours}` | {', '.join(f'`{name}`' for name, tools in FOREIGN.items() if ours in tools)} |\n"
        for ours in sorted({tool for tools in FOREIGN.values() for tool in tools})
    ]
    return (
        "\n## Other assistants' names\n\nThe files of the [home folder](configuration.md) take these names too.\n\n"
        f"| Ours | Theirs |\n|---|---|\n{''.join(rows)}"
    )


def _row(found: DiscoveredTool, hosts: dict[str, ToolFunction]) -> str:
    spec, schema = found.spec, found.spec.input_schema
    parameters = ", ".join(name + "?" * (name not in schema.get("required", ())) for name in schema["properties"])
    bold = "**" * spec.everyday
    granted = hosts[spec.function].grants if spec.function else ()
    actions = dict.fromkeys(action for grant in granted for action in grant.actions)
    grants = ", ".join(actions) or ("none" if spec.function else "the agent's")
    summary = spec.summary.replace("|", "\\|").replace("<", "&lt;")
    return f"| {bold}`{spec.name}({parameters})`{bold} | {summary} | {spec.effect} | {spec.role} | {grants} |\n"
