"""The table in `docs/safety.md` of the changes that ask nothing in a marked conversation, with their reasons."""

from collections import defaultdict
from collections.abc import Iterable

from dormouse.tools.spec import Harmless, ToolSpec

BEGIN = "<!-- `dormouse gen` writes this table from the tools' declarations. -->\n"
END = "<!-- End of the harmless calls. -->\n"
HEAD = "| Tool | Which calls | Why they need not ask |\n|---|---|---|\n"
KNOWN_DESTINATIONS = {
    "chat": "to this chat",
    "memory": "to this chat's memory",
    "url": "to an address that a person or a result has shown",
    "page": "on a site that a person named",
}


def rewrite(page: str, specs: Iterable[ToolSpec]) -> str:
    """Returns the page with its table up to date."""
    return f"{page.partition(BEGIN)[0]}{BEGIN}{render(specs)}{END}{page.partition(END)[2]}"


def render(specs: Iterable[ToolSpec]) -> str:
    """Returns the table. Tools that give one reason for the same calls share a row."""
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for spec in specs:
        if spec.harmless:
            names[_covered_calls(spec, spec.harmless), spec.harmless.reason].append(f"`{spec.name}`")
    rows = [(", ".join(tools), calls, reason.replace("|", "\\|")) for (calls, reason), tools in names.items()]
    return HEAD + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _covered_calls(spec: ToolSpec, harmless: Harmless) -> str:
    conditions = [_condition(name, values) for name, values in harmless.when.items()]
    conditions += [f"`{name}` has only what the person has just written" for name in harmless.if_said]
    either = ["made by a task or a sub-agent"] if harmless.only_in_jobs else []
    if harmless.if_made_here:
        either.append(f"`{harmless.if_made_here}` is one that this conversation made unasked")
    if either:
        conditions.append(", or ".join(either))
    if spec.carries_data_out:
        conditions += [KNOWN_DESTINATIONS[each.kind] for each in spec.subjects if each.kind in KNOWN_DESTINATIONS]
    text = "; ".join(conditions) or "all"
    return text[0].upper() + text[1:]


def _condition(name: str, values: tuple[str | bool | None, ...]) -> str:
    named = " or ".join(f"`{value}`" for value in values if value)
    if not named:
        return f"no `{name}`"
    return f"`{name}` is {named}{' or left out' if None in values else ''}"
