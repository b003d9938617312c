"""Converts tool results into the blocks that the model is shown, and defines the results of failed calls."""

from dormouse.policy import links
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import ToolResult
from dormouse_agent.turn.markup import escape, tag, text_block
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Block, CallOutcome

UNKNOWN = ToolResult.own_error(
    "The outcome of this call is unknown: it started, but its result was lost. It may have taken effect. "
    "Do not simply repeat it; check, or tell the person."
)


class UnavailableResult(ToolResult):
    """The result of a call that Lambda did not serve, and that is safe to make again.

    It is a class and not a field, so that no tool can claim it and be run twice.
    """


class InactiveResult(UnavailableResult):
    """The result of a call that Lambda refused because the function is not active yet."""


class CappedResult(ToolResult):
    """The result of a call that did not run because a daily or monthly cap is spent."""


INACTIVE = InactiveResult(
    text="Not run: this tool was unused for weeks, and AWS is still reactivating it. Call it again in two minutes.",
    is_error=True,
    spent=(),
)


def not_run(reason: str) -> ToolResult:
    """The result of a call that never reached its function, and so costs nothing."""
    return ToolResult(text=f"Not run: {reason}", is_error=True, is_own=True, spent=())


NO_ROOM = UnavailableResult(
    text="Not run: AWS has no room to run it right now. It is safe to call again.", is_error=True, is_own=True, spent=()
)


def lost(spec: ToolSpec, cause: str, *, crashed: bool = False) -> ToolResult:
    """Returns the result of a call whose own result never arrived."""
    if spec.effect is Effect.UNSAFE:
        return UNKNOWN
    return ToolResult(
        text=f"{spec.name} {cause}. It is safe to call again.", is_error=True, is_own=True, crashed=crashed
    )


def unanswered(spec: ToolSpec) -> ToolResult:
    """Returns the result of a call to which Lambda itself gave an error, or no answer."""
    if spec.effect is Effect.UNSAFE:
        return UNKNOWN
    return UnavailableResult(text=f"{spec.name} did not answer. It is safe to call again.", is_error=True, is_own=True)


def out_of_time(spec: ToolSpec) -> ToolResult:
    text = f"{spec.name} did not finish within {spec.timeout} s, and the same call would probably not either."
    advice = f"{text} Ask for less at a time, or find another way."
    return ToolResult.own_error(f"{UNKNOWN.text} {advice}" if spec.effect is Effect.UNSAFE else advice)


def out_of_memory(spec: ToolSpec) -> ToolResult:
    text = f"{spec.name} ran out of memory, and the same call would again. Work on a smaller part at a time."
    return ToolResult.own_error(f"{UNKNOWN.text} {text}" if spec.effect is Effect.UNSAFE else text)


def outcome(call: ToolCall, result: ToolResult, state: State) -> CallOutcome:
    content = _content(result, state)
    kept = result.model_dump(
        include={"said", "silences", "outside", "seen", "checklist", "children", "changes_settings"}
    )
    kept["links"] = links.digests(result.links)
    kept["is_outage"] = isinstance(result, UnavailableResult) or result.crashed or result.is_service_down
    if call.approval:  # Its tool_use was answered when it began to wait.
        facts = {"request": call.approval.id, "tool": call.name, "failed": "yes" if result.is_error else None}
        pictures = [block for block in content if block["type"] == "image"]
        markup = tag("approved_call", escape(result.text), **facts)
        return CallOutcome(ref=call.ref, block=text_block(markup), pictures=pictures, **kept)
    block: Block = {"type": "tool_result", "tool_use_id": call.id, "content": content}
    if result.is_error:
        block["is_error"] = True
    return CallOutcome(ref=call.ref, block=block, **kept)


def abandoned(state: State, why: str) -> tuple[CallOutcome, ...]:
    """Returns a result for every open call, so that the history stays valid when a turn ends early."""
    not_run = ToolResult.error(f"Not run: {why}.")
    return tuple(
        outcome(call, UNKNOWN if call.ref in state.calls.deadlines else not_run, state) for call in state.calls.open
    )


def _content(result: ToolResult, state: State) -> list[Block]:
    deferred = {tool["name"] for tool in state.stretch.tools if tool.get("defer_loading")} if state.stretch else set()
    if found := [name for name in result.found_tools if name in deferred]:
        return [{"type": "tool_reference", "tool_name": name} for name in found]
    images = [{"type": "image", "source": {"type": "base64", **image.model_dump()}} for image in result.images]
    return [text_block(result.text if result.text.strip() else "(no output)"), *images]
