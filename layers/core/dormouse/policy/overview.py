"""What /permissions asks the agent, which alone knows the tools and the policy, and what the agent answers."""

from typing import Literal

from pydantic import Field

from dormouse.identity import Caller, Conversation, Record

Outcome = Literal["runs", "asks if marked", "asks", "only shown if marked", "only shown", "refused", "off"]
"""What becomes of a call, in a clean conversation and in a marked one."""

Uses = dict[Outcome, list[str]]
"""The uses of tools that have each outcome, named in the caller's language."""


class OverviewRequest(Record):
    """A request for what the policy does with one person's calls in one conversation."""

    v: Literal[1] = 1
    overview_of: Conversation
    caller: Caller


class Overview(Record):
    """What the policy does with the built-in tools, and with each connection's."""

    built_in: Uses = Field(default_factory=dict)
    connections: dict[str, Uses] = Field(default_factory=dict)
