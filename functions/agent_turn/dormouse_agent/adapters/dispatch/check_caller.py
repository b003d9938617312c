"""Makes a check's call, through the policy and the audit record, and reads on to the end of a long result."""

import asyncio
from dataclasses import dataclass, replace

from dormouse import clock
from dormouse.i18n import tr
from dormouse.messaging.entry import InboxEntry, Job
from dormouse.reminders.checks import Check
from dormouse.tools.wire import CallContext, ToolResult
from dormouse_agent.checks import authority, result_text
from dormouse_agent.policy.decision import Decision
from dormouse_agent.stages.run_tools import START_SECONDS
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.ports import DelayedError, Tools
from dormouse_agent.turn.tool_outcomes import CappedResult, UnavailableResult

MAX_PARTS = 21
"""Enough for `result_text.MAX_CHARS` of a document."""


class CheckFailedError(Exception):
    """A check gave no result. The message says why."""


@dataclass
class CheckCaller:
    """Calls a check's tool with the authority of the task's creator."""

    tools: Tools

    async def read(self, check: Check, entry: InboxEntry, job: Job, seconds: float) -> ToolResult:
        """Returns the whole result, as it is to be kept.

        Raises `CheckFailedError`, or `DelayedError` if a cap is spent or Lambda does not serve the tool.
        """
        try:
            async with asyncio.timeout(seconds):
                parts = await self._parts(check, entry, job)
        except TimeoutError:
            raise CheckFailedError(tr("It took more than {seconds} s.", seconds=round(seconds))) from None
        if parts[0].text.endswith(result_text.NEEDS_SCRIPTS):
            raise CheckFailedError(tr("The page has no text without JavaScript."))
        text = await asyncio.to_thread(result_text.of, check.tool, parts)
        return ToolResult(text=text, outside=True, links=parts[0].links)

    async def _parts(self, check: Check, entry: InboxEntry, job: Job) -> list[ToolResult]:
        spec = self.tools.spec(check.tool)
        # Reading on would pay for a second model's answer to each part.
        may_read_on = (
            spec and "offset" in spec.input_schema.get("properties", ()) and not check.arguments.get("question")
        )
        parts = [await self._call(check, entry, job, 0)]
        while may_read_on and len(parts) < MAX_PARTS and sum(len(each.text) for each in parts) < result_text.MAX_CHARS:
            if not (further := result_text.way_on(parts[-1])):
                break
            following = check.model_copy(update={"arguments": check.arguments | further})
            parts.append(await self._call(following, entry, job, len(parts)))
        return parts

    async def _call(self, check: Check, entry: InboxEntry, job: Job, number: int) -> ToolResult:
        ref = f"check-{number}"
        call = ToolCall(ref, ref, check.tool, check.arguments)
        context = CallContext(
            call_id=f"{entry.conversation.key}:{ref}",
            conversation=entry.conversation,
            caller=entry.caller,
            marked=entry.outside,
            whole_chars=result_text.MAX_CHARS,
        )
        policy_context = authority.policy_context(check, entry.said.text, job, entry.caller)
        [decision] = await self.tools.decide([(call, context)], policy_context)
        # A tool can change after the check was set, as an MCP server's does.
        if reason := authority.why_unfit(check, self.tools.spec(check.tool)):
            decision = Decision("deny", reason)
        elif reason := authority.why_refused(decision):
            decision = replace(decision, verdict="deny", reason=reason)
        result = await self.tools.run(call, context, decision, clock.now() + START_SECONDS)
        if isinstance(result, CappedResult | UnavailableResult):
            raise DelayedError("cap" if isinstance(result, CappedResult) else "tool")
        if result.is_error:
            raise CheckFailedError(result.text.strip().partition("\n")[0])
        return result
