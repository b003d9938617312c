"""The Lambda handler of a function that several tools share.

`dormouse gen` lists the tools' modules in the function's environment.
"""

from importlib import import_module
from typing import Any

from dormouse.runtime import env_vars
from dormouse.tools.declaration import Tool


def _load(module: str) -> Tool:
    tool: Tool = getattr(import_module(f"dormouse_tools.{module}"), module.rpartition(".")[2])
    return tool


_TOOLS = {tool.name: tool for tool in map(_load, env_vars.SHARED_TOOLS.optional() or ())}


def handler(event: dict[str, Any], lambda_context: Any) -> dict[str, Any]:
    """Runs the tool that the event names. A warm-up event runs nothing."""
    return {} if "warm" in event else _TOOLS[event["tool"]](event, lambda_context)
