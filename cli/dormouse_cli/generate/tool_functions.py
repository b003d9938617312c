"""The function that runs a tool, or several: it has the most that any of them needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from dormouse.tools.grants import Grants
from dormouse.tools.spec import function_name
from dormouse_cli.generate.discovery import DeclarationError, DiscoveredTool

MAX_EXTRA_LAYERS = 4


@dataclass(frozen=True)
class ToolFunction:
    name: str
    logical_id: str
    """What the ids of its function and role start with."""
    handler: str
    shared: tuple[str, ...]
    """The modules of the tools that share it, below `dormouse_tools`."""
    grants: Grants
    layers: tuple[str, ...]
    timeout: int
    memory: int
    storage: int
    isolated: bool


def hosts_of(tools: Sequence[DiscoveredTool]) -> dict[str, ToolFunction]:
    """By their names in the stack."""
    groups: dict[str, list[DiscoveredTool]] = {}
    for found in tools:
        if found.spec.function:
            groups.setdefault(found.tool.declaration.function or found.tool.name, []).append(found)
    hosts = [_host(name, groups[name]) for name in sorted(groups)]
    return {host.name: host for host in hosts}


def _host(name: str, tools: list[DiscoveredTool]) -> ToolFunction:
    declared = [found.tool.declaration for found in tools]
    if len({(each.function, each.isolated) for each in declared}) > 1:
        raise DeclarationError(f"The tools of {name} must agree on `function` and `isolated`.")
    layers = tuple(dict.fromkeys(layer for each in declared for layer in each.layers))
    if len(layers) > MAX_EXTRA_LAYERS:
        raise DeclarationError(f"{name} can have {MAX_EXTRA_LAYERS} layers at most.")
    is_shared = declared[0].function is not None
    return ToolFunction(
        name=function_name(name, isolated=declared[0].isolated),
        logical_id="Tool" + name.title().replace("_", ""),
        handler="dormouse_tools.shared_handler.handler" if is_shared else tools[0].handler,
        shared=tuple(found.tool.function.__module__.partition(".")[2] for found in tools if is_shared),
        grants=tuple(dict.fromkeys(grant for each in declared for grant in each.grants)),
        layers=layers,
        timeout=max(each.timeout for each in declared),
        memory=max(each.memory for each in declared),
        storage=max(each.storage for each in declared),
        isolated=declared[0].isolated,
    )
