"""`@tool`, the decorator that declares a tool."""

from collections.abc import Callable
from typing import Any

from dormouse.tools.definition import ToolDefinition, ToolOptions


class Tool(ToolDefinition):
    """A declared tool, which is also its function's Lambda handler."""

    def __call__(self, event: dict[str, Any], lambda_context: Any) -> dict[str, Any]:
        from dormouse.tools.lambda_handler import serve  # The agent's own tools are declared too, and never served.

        return {} if "warm" in event else serve(self, event)


class Declaration(ToolOptions):
    """The decorator that makes a `Tool` of a function and these options."""

    def __call__(self, function: Callable[..., Any]) -> Tool:
        return Tool(self, function)


tool = Declaration
