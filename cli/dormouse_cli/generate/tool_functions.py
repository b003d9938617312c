"""Groups the tools into the Lambda functions that run them."""

from collections.abc import Sequence
from dataclasses import dataclass

from dormouse.tools.grants import Grants
from dormouse.tools.spec import function_name
from dormouse_cli.generate.discovery import DeclarationError, DiscoveredTool

MAX_EXTRA_LAYERS = 4


@dataclass(frozen=True)
class ToolFunction:
    """A Lambda function that runs one tool, or several. It has the most that any of them needs."""

    name: str
    logical_id: str
    """The prefix of the logical ids of its function and role."""
    handler: str
    shared: tuple[str, ...]
    """The modules of the tools that share it, below `dormouse_tools`."""
    grants: Grants
    layers: tuple[str, ...]
    timeout: int
    memory: int
    storage: int
    isolated: bool


def functions_of(tools: Sequence[DiscoveredTool]) -> dict[str, ToolFunction]:
    """Returns the functions that run these tools, by their names in the stack."""
    groups: dict[str, list[DiscoveredTool]] = {}
    for discovered in tools:
        if discovered.spec.function:
            groups.setdefault(discovered.function, []).append(discovered)
    functions = [_function_for(name, groups[name]) for name in sorted(groups)]
    return {function.name: function for function in functions}


def _function_for(name: str, tools: list[DiscoveredTool]) -> ToolFunction:
    declared = [discovered.tool.declaration for discovered in tools]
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
        shared=tuple(discovered.tool.function.__module__.partition(".")[2] for discovered in tools if is_shared),
        grants=tuple(dict.fromkeys(grant for each in declared for grant in each.grants)),
        layers=layers,
        timeout=max(each.timeout for each in declared),
        memory=max(each.memory for each in declared),
        storage=max(each.storage for each in declared),
        isolated=declared[0].isolated,
    )
