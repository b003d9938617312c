"""Which files are generated, and what each should hold."""

import json
from pathlib import Path

from dormouse_cli import template as templates
from dormouse_cli.generate import access_table, harmless_table, layer_resources, manual, reference, resources
from dormouse_cli.generate.discovery import DiscoveredTool, find_tools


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
    ours = [each.spec for each in tools if not each.is_owners and not each.tool.declaration.internal]
    sets = {"SHIPPED_TOOLS": ours, "NEWER_TOOLS": [spec for spec in ours if spec.gives_way]}
    docstring = '"""The names of the tools that ship with Dormouse. `dormouse gen` writes this file."""'
    lines = {name: "".join(f'        "{spec.name}",\n' for spec in specs) for name, specs in sets.items()}
    return f"{docstring}\n" + "".join(f"\n{name} = frozenset(\n    {{\n{lines[name]}    }}\n)\n" for name in sets)
