"""The dispatcher, through which every tool call goes."""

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
    changed_settings,
    cheap_model_questions,
    chromium_invoker,
    document_invoker,
    file_opener,
    file_text,
    handover_invoker,
    lambda_invoker,
    named_groups,
    task_settings,
    truncation,
)
from dormouse_agent.adapters.dispatch.mcp_invoker import McpInvoker
from dormouse_agent.adapters.dispatch.warmer import Warmer
from dormouse_agent.adapters.dispatch.workspace_invoker import WorkspaceInvoker
from dormouse_agent.adapters.stores.mcp_tools import ServerTool
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.loop_tools.context import LoopContext
from dormouse_agent.policy import receipts
from dormouse_agent.policy.decision import Decision, PolicyContext
from dormouse_agent.policy.private_requests import decide_and_route
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.state import State
from dormouse_agent.turn.tool_outcomes import CappedResult, InactiveResult


@dataclass
class Dispatcher:
    """Gets the policy's decision on calls, and runs those that are allowed. Every failure becomes a result."""

    config: StoredTurnConfig
    cost_meter: CostMeter
    state: State = field(default_factory=State)
    workspace: WorkspaceInvoker = field(default_factory=WorkspaceInvoker)
    warmer: Warmer | None = None
    mcp: McpInvoker = field(default_factory=McpInvoker)

    def spec(self, name: str) -> ToolSpec | None:
        return self.config.tools.get(name)

    async def decide(
        self, calls: Sequence[tuple[ToolCall, CallContext]], policy_context: PolicyContext
    ) -> list[Decision]:
        """Returns the policy's decision on each call, under the rules as they are stored now."""
        await self.config.reload_rules()
        config = self.config
        policy_config, in_this_chat = config.policy, config.with_modes(policy_context)
        decisions = []
        for call, context in calls:
            for_call = replace(in_this_chat, is_approved=bool(call.approval))
            resolved = await named_groups.with_former_ids(context, call.arguments, config.permissions.rules)
            decision = decide_and_route(self.spec(call.name), call.arguments, resolved, for_call, policy_config)
            if decision.verdict != "deny" and (
                why := await task_settings.refusal(call, context, config, policy_config)
            ):
                decision = Decision("deny", why)
            decisions.append(decision)
        return decisions

    async def run(self, call: ToolCall, context: CallContext, decision: Decision, start_by: float) -> ToolResult:
        """Runs or refuses a call as decided, writes it to the audit record, and cuts a long result short."""
        began, spec = clock.now(), self.spec(call.name)
        if spec is None:
            near = get_close_matches(call.name[:64], self.config.prompt.catalogue, n=3)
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
            refused = await _refuse(call, context, f"it costs money, and the {error.cap.english_name} is spent.")
            return refused if error.cap.span == "run" else CappedResult(text=refused.text, is_error=True)
        if isinstance(result, InactiveResult):
            return result
        outside = receipts.holds_outside_content(spec, call.arguments, result, was_marked=context.marked)
        is_prompt_outdated = result.changes_settings and await self._reload_settings()
        result = result.model_copy(update={"outside": outside, "changes_settings": is_prompt_outdated})
        outcome: Outcome = "error" if result.is_error else "ok"
        recorded = "" if spec.account and not result.is_error else result.text  # The record is no second mailbox.
        await asyncio.gather(
            audit_log.record(call, context, outcome, recorded, began=began, outside=result.outside),
            file_text.keep(call, context, result),
        )
        if len(result.text) <= spec.result_chars or context.by_hand or context.whole_chars:
            return result
        text = await asyncio.to_thread(
            truncation.keep_and_cut, context.conversation, call.ref, result, spec.result_chars
        )
        return result.model_copy(update={"text": text})

    async def _reload_settings(self) -> bool:
        """Reads the configuration again. Returns whether the turn needs a new stretch to have it."""
        await self.config.reload()
        return self.state.stretch is not None and self.state.stretch.fingerprint != self.config.prompt.fingerprint

    async def _execute(self, spec: ToolSpec, call: ToolCall, context: CallContext, start_by: float) -> ToolResult:
        context = await named_groups.with_former_ids(self.config.with_closed_chats(context), call.arguments)
        context = await changed_settings.applied(context, self.state.history.seen)
        if not spec.function:
            return await asyncio.to_thread(self._run_loop_tool, call, context)
        if self.warmer:
            await self.warmer.before_call(spec)
        result = await self._invoke(spec, call, context, start_by)
        if result.unopened and not spec.isolated:
            return await file_opener.open_all(result, call.arguments, context, start_by + spec.timeout)
        return result

    async def _invoke(self, spec: ToolSpec, call: ToolCall, context: CallContext, start_by: float) -> ToolResult:
        """Invokes the tool's function, and charges what the call cost."""
        if isinstance(spec, ServerTool):
            return await self.mcp.invoke(spec, call.arguments, context, start_by, self.config.plugins)
        seconds = self.config.plugins.timeouts.get(spec.name)
        is_free = "cheap model" in spec.needs and not call.arguments.get("question")
        estimate = 0 if is_free else round(spec.costs * MILLION)
        async with self.cost_meter.charge(context.caller, spec.name, estimate) as charge:
            deadline = min(start_by + spec.timeout, clock.now() + (seconds or math.inf))
            result = await self._invoker_of(spec)(spec, call.arguments, context, start_by, seconds)
            if "cheap model" in spec.needs:
                result = await cheap_model_questions.answer(result, call.arguments, context, deadline)
            charge.uses = result.spent
        return result

    def _invoker_of(self, spec: ToolSpec) -> Callable[..., Awaitable[ToolResult]]:
        if "new files" in spec.needs:
            return chromium_invoker.invoke
        if spec.works_on_documents:
            return document_invoker.invoke
        if spec.runs_programs:
            return self.workspace.invoke
        return handover_invoker.invoke if spec.needs else lambda_invoker.invoke

    def _run_loop_tool(self, call: ToolCall, context: CallContext) -> ToolResult:
        tool: Tool = getattr(import_module(f"dormouse_agent.loop_tools.{call.name}"), call.name)
        in_loop = LoopContext(context, self.config.prompt.catalogue, self.state, self.config.unconnected_tools)
        try:
            result = tool.function(in_loop, **tool.bind(call.arguments))
        except ToolError as error:
            return ToolResult.error(str(error))
        except Exception as error:
            logger.exception("Tool crashed", tool=call.name)
            return ToolResult.error(f"{call.name} failed with an internal error ({type(error).__name__}).")
        return result if isinstance(result, ToolResult) else ToolResult(text=result)


async def _refuse(call: ToolCall, context: CallContext, reason: str) -> ToolResult:
    await audit_log.record(call, context, "denied", reason)
    return ToolResult.error(f"Not run: {reason}")
