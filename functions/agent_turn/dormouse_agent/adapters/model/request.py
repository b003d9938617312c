"""Builds a request to the Messages API from a stretch and its messages."""

from typing import Any

from dormouse.llm import bedrock, choices
from dormouse_agent.turn.cache_policy import LONG_MARKER, SHORT_MARKER, ending_with
from dormouse_agent.turn.steps import Block, Message, Stretch

MAX_TOKENS = 12_000  # About what fits in one step's time.
BEDROCK_DEFERRAL_BETA = "tool-search-tool-2025-10-19"
LOOKBACK = 20
"""How many blocks a cache marker looks at for an earlier entry, its own included."""


def for_anthropic(stretch: Stretch, messages: list[Message]) -> dict[str, Any]:
    """Returns the arguments of the SDK's call."""
    # As `extra_body` the stored JSON is sent untouched, and the SDK does not walk a long history on every call.
    body = {"system": stretch.system, "messages": messages} | ({"tools": stretch.tools} if stretch.tools else {})
    request: dict[str, Any] = {"model": stretch.model, "max_tokens": MAX_TOKENS, "messages": [], "extra_body": body}
    if "thinking" in stretch.features and choices.takes_adaptive_thinking(stretch.model):
        request["thinking"] = {"type": "adaptive", "display": "summarized"}
    if "effort" in stretch.features and (effort := choices.effort_for(stretch.model, stretch.effort)):
        request["output_config"] = {"effort": effort}
    if "caching" in stretch.features:
        is_long = "long caching" in stretch.features
        request["cache_control"] = marker = LONG_MARKER if is_long else SHORT_MARKER
        if is_long:  # A 1-hour marker may not follow a 5-minute one.
            body["system"] = ending_with(stretch.system, marker)
        if len(messages) > 2 and sum(len(each["content"]) for each in messages[-2:]) >= LOOKBACK:
            body["messages"] = _marked(messages, len(messages) - 3, marker)  # Where the previous request ended.
    return request


def for_bedrock(stretch: Stretch, messages: list[Message]) -> dict[str, Any]:
    """Returns them as InvokeModel takes them: the cache marker on the last block, and deferral as a beta."""
    request = for_anthropic(stretch, messages)
    body = request["extra_body"]
    body |= bedrock.required_fields(stretch.model)
    if marker := request.pop("cache_control", None):
        body["messages"] = _marked(body["messages"], len(messages) - 1, marker)
    if any(tool.get("defer_loading") for tool in stretch.tools):
        body["anthropic_beta"] = [BEDROCK_DEFERRAL_BETA]
    return request


def _marked(messages: list[Message], place: int, marker: Block) -> list[Message]:
    """Returns the messages with a cache marker at the end of one of them."""
    message = Message(role=messages[place]["role"], content=ending_with(messages[place]["content"], marker))
    return [*messages[:place], message, *messages[place + 1 :]]
