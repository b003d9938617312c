"""What a tool's author imports. These names are public: later releases keep them working.

docs/adding-a-tool.md explains them.
"""

from dormouse.i18n import translatable
from dormouse.identity import Role
from dormouse.money.call_usage import add as report_usage
from dormouse.money.prices import Usage
from dormouse.tools import grants
from dormouse.tools.declaration import tool
from dormouse.tools.sentence import Sentence
from dormouse.tools.spec import OTHER_CHAT, Effect, Harmless, Subject
from dormouse.tools.wire import CallContext, Image, ToolError, ToolResult

__all__ = [
    "OTHER_CHAT",
    "CallContext",
    "Effect",
    "Harmless",
    "Image",
    "Role",
    "Sentence",
    "Subject",
    "ToolError",
    "ToolResult",
    "Usage",
    "grants",
    "report_usage",
    "tool",
    "translatable",
]
