"""The stage that acts on answers to requests for approval."""

import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse import clock, i18n
from dormouse.approvals import wording
from dormouse.approvals.record import EDIT_PREFIX, EDIT_SECONDS, Answer, Approval, HeldCall
from dormouse.i18n import tr
from dormouse.messaging.entry import InboxEntry
from dormouse.telegram.pieces import Piece
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.markup import escape, notice, tag, text_block
from dormouse_agent.turn.ports import Approvals, Tools
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import ApprovalAnswered, CallResults, Input, Note, PendingApproval, Step

OWED = " If another part of what was asked has had no answer yet, give it now."
APPROVED = "Request {} ({}) was approved. Its result follows in approved_call; go on from there." + OWED
DENIED = "Request {} ({}) was denied, and did not run. Do not try it again or in another way unless asked." + OWED
EXPIRED = "Request {} expired unanswered, and did not run." + OWED
OTHER_TOOL = (
    "Request {} was approved, but did not run: its tool's name has since passed to another tool. Say so, and ask "
    "whether to do it with the tools that there are now."
)
EDITED = (
    "The person pressed Edit on request {}, so it was withdrawn and did not run. They were asked what to change. When "
    "they say, make the calls in withdrawn_call again with that change, and the rest as it was."
)
CHANGED = (
    "Request {} ({}) did not run: whoever must approve it asks for the change in wanted_change. Make the calls in "
    "withdrawn_call again with that change, and the rest as it was."
)


@dataclass
class ResumeApproved:
    """Opens a request's calls again if it was approved, and else tells the model what became of it.

    It also passes on a change to another conversation's request. While that is awaited, `state.pending` has an entry
    `edit:REQUEST:USER`, which holds no calls.
    """

    approvals: Approvals
    tools: Tools

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        if state.compaction or not (state.turn or waiting):
            return None
        # Within one second, the inbox may put a person's words before the tap that they follow.
        if edit := next((each for each in waiting if each.approval and each.id.startswith(EDIT_PREFIX)), None):
            key = f"{edit.id}:{edit.caller.user_id}"
            awaited = PendingApproval(expires_at=edit.received + EDIT_SECONDS, calls=())
            return Work.record(CallResults(outcomes=(), entries=(edit.id,), asked={key: awaited}))
        if waiting and waiting[0].approval:
            return Work(partial(self._resume, waiting[0], waiting[0].approval, state))
        if waiting and (awaiting := _awaiting_change(waiting[0], state)):
            return Work(partial(self._relay, waiting[0], awaiting))
        late = next((id_ for id_, each in state.pending.items() if each.expires_at <= clock.now()), None)
        return Work(partial(self._expire, late)) if late else None

    async def _resume(self, entry: InboxEntry, id_: str, state: State) -> AsyncIterator[Step]:
        approval = await self.approvals.find(id_)
        if approval is None or (answer := approval.answer) is None:
            yield Note(reason="no such approval", entries=(entry.id,), settles=(id_,))
            return
        await self.approvals.remove_buttons(approval)
        if answer.choice == "expired" and not approval.conversation.job:  # A person will speak again; a job must go on.
            note = EXPIRED.format(id_) if id_ in state.pending else ""
            yield Note(reason="expired", entries=(entry.id,), settles=(id_,), note=note)
            return
        if answer.choice == "edit" and not answer.is_relayed:
            shown = _withdrawn_calls(approval, answer, entry)
            content = [*shown.content, notice(EDITED.format(id_))]
            yield shown.model_copy(update={"content": content, "entries": (entry.id,), "settles": (id_,)})
            return
        if entry.said.text:
            yield _withdrawn_calls(approval, answer, entry)
        if answer.approves and any(map(self._names_other_tool, approval.calls)):
            content = [notice(OTHER_TOOL.format(id_))]
            yield Input(content=content, caller=approval.caller, at=entry.received, entries=(entry.id,), settles=(id_,))
            return
        calls = tuple(map(_as_of_now, approval.calls))
        yield ApprovalAnswered(
            entries=(entry.id,),
            settles=(id_,),
            content=[notice(_notice_for(answer, entry).format(id_, wording.names(approval)))],
            approval=approval.model_copy(update={"calls": calls}),
            at=entry.received,
            awaited=answer.approves or bool(entry.said.text) or answer.user_id != approval.caller.user_id,
        )

    def _names_other_tool(self, call: HeldCall) -> bool:
        """Returns whether a call's name has passed between an MCP server's tool and a mail or calendar tool."""
        if (spec := self.tools.spec(call.name)) is None:
            return False
        return bool(spec.account if call.server else call.sentences and spec.source[0])

    async def _relay(self, entry: InboxEntry, key: str) -> AsyncIterator[Step]:
        if not await self.approvals.relay_change(key.split(":")[1], entry):
            yield Note(reason="edit called off", settles=(key,))
            return
        with i18n.language(entry.caller.language):
            receipt = Piece(text="✏️ " + tr("I have passed that on, and will ask again with the change."))
        yield Note(reason="change passed on", entries=(entry.id,), settles=(key,), say=(receipt,))

    async def _expire(self, id_: str) -> AsyncIterator[Step]:
        has_expired = not id_.startswith(EDIT_PREFIX) and await self.approvals.expire(id_)
        yield Note(reason="expired", settles=(id_,), note=EXPIRED.format(id_) if has_expired else None)


def _awaiting_change(entry: InboxEntry, state: State) -> str | None:
    """Returns the key in `state.pending` of the edit for which this entry says what to change, if it does."""
    said = entry.said
    is_own_text = entry.kind == "message" and said.text and not (said.forwarded_from or said.attachment)
    if not is_own_text or entry.is_overheard:
        return None
    for key, each in reversed(state.pending.items()):
        is_theirs = key.startswith(EDIT_PREFIX) and key.endswith(f":{entry.caller.user_id}")
        if is_theirs and 0 < each.expires_at - entry.received <= EDIT_SECONDS:
            return key
    return None


def _withdrawn_calls(approval: Approval, answer: Answer, entry: InboxEntry) -> Input:
    """Returns the step that shows the model an edited request, which it may no longer see, and any wanted change."""
    markup = "\n".join(
        tag("withdrawn_call", escape(json.dumps(call.arguments, ensure_ascii=False)), tool=call.name)
        for call in approval.calls
    )
    content, outside = [text_block(markup)], [0] if approval.marked else []
    if entry.said.text:
        content.append(text_block(tag("wanted_change", escape(entry.said.text), from_=answer.name)))
        outside += [1] if entry.outside else []
    return Input(content=content, caller=approval.caller, at=entry.received, wakes=False, outside=tuple(outside))


def _as_of_now(call: HeldCall) -> HeldCall:
    """Returns a call whose `in_seconds` still leads to the time that its card showed, or to now if that has passed."""
    if not (call.due and call.arguments.get("in_seconds")):
        return call
    seconds = max(round(call.due - clock.now()), 1)
    return call.model_copy(update={"arguments": call.arguments | {"in_seconds": seconds}})


def _notice_for(answer: Answer, entry: InboxEntry) -> str:
    if answer.choice == "expired":
        return EXPIRED
    if entry.said.text:
        return CHANGED
    return APPROVED if answer.approves else DENIED
