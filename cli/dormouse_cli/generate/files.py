"""Which files are generated, and what each should hold."""

import json
from pathlib import Path

from dormouse_cli import template as templates
from dormouse_cli.generate import access_table, harmless_table, layer_resources, manual, reference, resources
from dormouse_cli.generate.discovery import DiscoveredTool, find_tools

OWNERS_TOOLS = "dormouse_tools.custom."


def out_of_date(root: Path) -> dict[Path, str]:
    """Returns the right text of each generated file that does not hold it."""
    tools = find_tools()
    # One line per tool, so that two branches that each add one can be merged.
    offered = [each.spec for each in tools if not each.tool.declaration.internal]
    catalogue = ",\n".join(json.dumps(spec.model_dump(mode="json"), ensure_ascii=False) for spec in offered)
    template = root / "template.yaml"
    wanted = {
        template: resources.rewrite(template.read_text(encoding="utf-8"), tools, root),
        root / "functions/agent_turn/dormouse_agent/catalogue.json": f"[\n{catalogue}\n]\n",
        root / "layers/core/dormouse/tools/shipped_tools.py": _shipped_names(tools),
        root / "docs/tools.md": reference.render(tools),
        **layer_resources.checksums(root),
    }
    if (safety := root / "docs/safety.md").exists():  # An installed package has no docs.
        page = harmless_table.rewrite(safety.read_text(encoding="utf-8"), offered)
        wanted[safety] = access_table.rewrite(page, templates.parse(wanted[template]))
    wanted |= manual.render(root, wanted)
    return {path: text for path, text in wanted.items() if not path.exists() or path.read_text("utf-8") != text}


def _shipped_names(tools: list[DiscoveredTool]) -> str:
    """Returns a module that lists our tools' names, for the functions that do not have the agent's catalogue."""
    ours = [each for each in tools if not each.handler.startswith(OWNERS_TOOLS)]
    lines = "".join(f'        "{each.spec.name}",\n' for each in ours if not each.tool.declaration.internal)
    docstring = '"""The names of the tools that ship with Dormouse. `dormouse gen` writes this file."""'
    return f"{docstring}\n\nSHIPPED_TOOLS = frozenset(\n    {{\n{lines}    }}\n)\n"
