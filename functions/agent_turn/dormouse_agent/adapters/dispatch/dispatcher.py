"""Every tool call goes through here: prepare, execute, finalize. Each way of failing becomes a result."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from importlib import import_module

from dormouse import clock
from dormouse.log import logger
from dormouse.money.ledger import CapReachedError
from dormouse.money.prices import MILLION
from dormouse.monitoring.audit import Outcome
from dormouse.tools.declaration import Tool
from dormouse.tools.spec import ToolSpec
from dormouse.tools.wire import CallContext, ToolError, ToolResult
from dormouse_agent.adapters.cost_meter import CostMeter
from dormouse_agent.adapters.dispatch import (
    audit_log,
    cheap_model_questions,
    chromium_invoker,
    file_opener,
    handover_invoker,
    lambda_invoker,
    mcp_invoker,
    truncation,
)
from dormouse_agent.adapters.dispatch.warmer import Warmer
from dormouse_agent.adapters.dispatch.workspace_invoker import WorkspaceInvoker
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.loop_tools.context import LoopContext
from dormouse_agent.policy.decision import Decision, PolicyContext, decide
from dormouse_agent.turn.state import State, ToolCall
from dormouse_agent.turn.tool_outcomes import InactiveResult


@dataclass
class Dispatcher:
    outlook: StoredTurnConfig
    till: CostMeter
    lender: WorkspaceInvoker = field(default_factory=WorkspaceInvoker)
    relay: mcp_invoker.McpInvoker = field(default_factory=mcp_invoker.McpInvoker, kw_only=True)
    warmer: Warmer | None = field(default=None, kw_only=True)

    def spec(self, name: str) -> ToolSpec | None:
        return self.outlook.tools.get(name)

    async def judge(self, calls: Sequence[tuple[ToolCall, CallContext]], standing: PolicyContext) -> list[Decision]:
        await self.outlook.reload_rules()
        modes = self.outlook.modes
        standing = replace(standing, is_yolo=modes.yolo_until > clock.now(), is_dry_run=modes.dry_run)
        standing = replace(standing, has_allowlist=modes.allowlist)
        return [
            self._judge(call, context, replace(standing, is_approved=bool(call.approval))) for call, context in calls
        ]

    async def run(self, call: ToolCall, context: CallContext, decision: Decision, start_by: float) -> ToolResult:
        began, spec = clock.now(), self.spec(call.name)
        if spec is None:
            near = get_close_matches(call.name[:64], self.outlook.prompt.catalogue, n=3)
            hint = f"Did you mean {' or '.join(near)}?" if near else "tool_list shows them all."
            return ToolResult.error(f"There is no tool {call.name[:64]}. {hint}")
        if decision.verdict == "dry run":
            await audit_log.record(call, context, "dry run", decision.reason)
            return ToolResult(text=f"Not run: /dryrun is on, and the person was shown this call. {decision.reason}")
        if decision.verdict != "allow":
            return await _refuse(call, context, decision.reason)
        try:
            result = await self._execute(spec, call, context.model_copy(update={"denied": decision.denied}), start_by)
        except CapReachedError as error:
            return await _refuse(call, context, f"it costs money, and the {error.cap.name} is spent.")
        if isinstance(result, InactiveResult):
            return result
        result = result.model_copy(update={"outside": result.outside or spec.brings_outside_in})
        outcome: Outcome = "error" if result.is_error else "ok"
        await audit_log.record(call, context, outcome, result.text, began=began, outside=result.outside)
        if len(result.text) <= spec.result_chars or context.by_hand:
            return result
        text = await asyncio.to_thread(
            truncation.keep_and_cut, context.conversation, call.ref, result, spec.result_chars
        )
        return result.model_copy(update={"text": text})

    def _judge(self, call: ToolCall, context: CallContext, standing: PolicyContext) -> Decision:
        if (spec := self.spec(call.name)) is None:
            return Decision("deny", "there is no such tool.")
        spec = mcp_invoker.narrowed(spec, call.arguments, self.outlook.plugins)
        if self.outlook.plugins.is_disabled(spec):
            return Decision("deny", f"the owner has disabled {spec.name} in plugins.json.")
        if not self.outlook.plugins.is_on(spec):
            return Decision("deny", f"the group {spec.group} is off. The owner can turn it on with /tools.")
        if spec.name not in self.outlook.prompt.catalogue:
            return Decision("deny", f"this agent was not given {spec.name}.")
        if not self.outlook.access.role_of(context.caller.user_id, context.conversation).covers(context.caller.role):
            return Decision("deny", "the person who asked for it no longer has access.")
        return decide(spec, call.arguments, context, standing, self.outlook.permissions)

    async def _execute(self, spec: ToolSpec, call: ToolCall, context: CallContext, start_by: float) -> ToolResult:
        if not spec.function:
            return await asyncio.to_thread(self._run_here, call, context)
        if self.warmer:
            await self.warmer.before_call(spec)
        result = await self._invoke(spec, call, context, start_by)
        if result.unopened and not spec.isolated:
            return await file_opener.open_all(result, call.arguments, context, start_by + spec.timeout)
        return result

    async def _invoke(self, spec: ToolSpec, call: ToolCall, context: CallContext, start_by: float) -> ToolResult:
        if isinstance(spec, mcp_invoker.ServerTool):
            return await self.relay.invoke(spec, call.arguments, context, start_by, self.outlook.plugins)
        seconds = self.outlook.plugins.timeouts.get(spec.name)
        async with self.till.charge(context.caller, spec.name, round(spec.costs * MILLION)) as bill:
            deadline = min(start_by + spec.timeout, clock.now() + (seconds or math.inf))
            result = await self._invoker_of(spec)(spec, call.arguments, context, start_by, seconds)
            if "cheap model" in spec.needs:
                result = await cheap_model_questions.answer(result, call.arguments, context, deadline)
            bill.uses = result.spent
        return result

    def _invoker_of(self, spec: ToolSpec) -> Callable[..., Awaitable[ToolResult]]:
        if "new files" in spec.needs:
            return chromium_invoker.invoke
        if spec.runs_programs:
            return self.lender.invoke
        return handover_invoker.invoke if spec.needs else lambda_invoker.invoke

    def _run_here(self, call: ToolCall, context: CallContext) -> ToolResult:
        tool: Tool = getattr(import_module(f"dormouse_agent.loop_tools.{call.name}"), call.name)
        try:
            state = self.till.journal.state if self.till.journal else State()
            result = tool.function(
                LoopContext(context, self.outlook.prompt.catalogue, state), **tool.bind(call.arguments)
            )
        except ToolError as error:
            return ToolResult.error(str(error))
        except Exception as error:
            logger.exception("Tool crashed", tool=call.name)
            return ToolResult.error(f"{call.name} failed with an internal error ({type(error).__name__}).")
        return result if isinstance(result, ToolResult) else ToolResult(text=result)


async def _refuse(call: ToolCall, context: CallContext, reason: str) -> ToolResult:
    await audit_log.record(call, context, "denied", reason)
    return ToolResult.error(f"Not run: {reason}")
