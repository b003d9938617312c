"""Wrappers of the journal, the model and the tools that emit hook events for what these do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from dormouse import clock
from dormouse.tools.spec import ToolSpec
from dormouse.tools.wire import CallContext, ToolResult
from dormouse_agent.adapters.hooks.emitter import HookEmitter
from dormouse_agent.policy.decision import Decision, PolicyContext
from dormouse_agent.turn.markup import text_of
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.ports import Journal, Model, ModelError, ModelResponse, PartialResponse, Tools
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CallResults, Message, ModelAnswer, Note, Step, Stretch, Turn


@dataclass
class HookedJournal:
    """Wraps a journal, and emits the start and the end of each turn."""

    journal: Journal
    emitter: HookEmitter
    state: State = field(init=False)

    def __post_init__(self) -> None:
        self.state = self.journal.state

    async def append(self, step: Step) -> None:
        before = self._turn()
        await self.journal.append(step)
        after = self._turn()
        if after and not before:
            self.emitter.emit("agent_start", user_id=after.caller.user_id, role=after.caller.role.value)
        elif before and not after:
            self._end(before, step)

    def _turn(self) -> Turn | None:
        """Returns the open turn. A compaction sets the turn aside, and does not count as one."""
        return self.state.compaction.turn if self.state.compaction else self.state.turn

    def _end(self, turn: Turn, step: Step) -> None:
        if isinstance(step, CallResults) and (step.dismisses or step.is_taken_back):
            outcome = "stopped"
        elif isinstance(step, ModelAnswer) or (isinstance(step, Note) and step.reason == "stay_silent"):
            outcome = "completed"
            self.emitter.emit("turn_complete", reply="\n\n".join(turn.said), model_calls=turn.answers)
        else:
            outcome = "failed"
            self.emitter.emit("error", component="turn", message=step.reason if isinstance(step, Note) else "crashes")
        self.emitter.emit("agent_end", outcome=outcome, duration_ms=_ms_since(turn.began))
        self.emitter.flush()


@dataclass
class HookedModel:
    """Wraps a model, and emits each request, response and error."""

    model: Model
    emitter: HookEmitter

    async def answer(
        self, stretch: Stretch, messages: list[Message], watch: Callable[[PartialResponse], None], seconds: float
    ) -> ModelResponse:
        began = clock.now()
        self.emitter.emit("llm_request", model=stretch.model, messages=len(messages))
        try:
            response = await self.model.answer(stretch, messages, watch, seconds)
        except ModelError as error:
            self.emitter.emit("error", component="model", message=f"{error.fault.name.lower()}: {error}")
            raise
        self.emitter.emit(
            "llm_response",
            model=stretch.model,
            stop_reason=response.stop_reason,
            text=text_of(response.content),
            usage=response.usage,
            duration_ms=_ms_since(began),
        )
        return response


@dataclass
class HookedTools:
    """Wraps the tools, and emits the start and the result of each allowed call."""

    tools: Tools
    emitter: HookEmitter

    def spec(self, name: str) -> ToolSpec | None:
        return self.tools.spec(name)

    async def decide(
        self, calls: Sequence[tuple[ToolCall, CallContext]], policy_context: PolicyContext
    ) -> list[Decision]:
        return await self.tools.decide(calls, policy_context)

    async def run(self, call: ToolCall, context: CallContext, decision: Decision, start_by: float) -> ToolResult:
        if decision.verdict != "allow":
            return await self.tools.run(call, context, decision, start_by)
        began, facts = clock.now(), {"tool": call.name, "call_id": context.call_id, "arguments": call.arguments}
        self.emitter.emit("tool_call_start", **facts)
        result = await self.tools.run(call, context, decision, start_by)
        self.emitter.emit(
            "tool_call", **facts, success=not result.is_error, output=result.text, duration_ms=_ms_since(began)
        )
        if result.is_error:
            self.emitter.emit("error", component="tool", tool=call.name, message=result.text)
        return result


def _ms_since(began: float) -> int:
    return round((clock.now() - began) * 1000)
