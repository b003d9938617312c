"""Keeps the agent's own copy of each chat's searchable history.

The agent only reads snapshots. When one is missing or far behind, it has another function build and save it.
"""

import json
import math
from collections import OrderedDict
from dataclasses import dataclass, field

from dormouse import clock
from dormouse.identity import Caller, Conversation, Role
from dormouse.runtime import aws, memory_limits
from dormouse.search import catch_up, passages, snapshots
from dormouse.search.matching import Term
from dormouse.search.snapshots import Snapshot
from dormouse.tools.spec import function_name
from dormouse.tools.wire import CallContext, Invocation

BUILDER = "dormouse_index_history"
READ_SECONDS = 0.5
MAX_FILE_BYTES = memory_limits.scaled(64, full_at_mb=1024) * 2**20
WARM_BYTES = memory_limits.scaled(64, full_at_mb=1024) * 2**20
"""How much of other chats' history a process keeps, beside that of the chat that it serves."""
BUILD_AFTER_ITEMS = 500
BUILD_SECONDS = 240
"""How long the builder is given before it is asked again."""


@dataclass
class Copy:
    """One chat's history in this process."""

    snapshot: Snapshot | None = None
    """None if it is too large for the agent."""
    read_at: float = -math.inf
    is_whole: bool = False
    asked_at: float = -math.inf
    """When the builder was last started."""
    stretch: object = None
    """The stretch in which it was last searched."""
    terms: dict[str, Term] = field(default_factory=dict)
    """The words that were looked up since it was last brought up to date."""


_warm: OrderedDict[int, Copy] = OrderedDict()


def is_empty() -> bool:
    return not _warm


def cached(scope: int) -> Copy:
    return _warm.get(scope) or Copy()


def updated(conversation: Conversation) -> Copy:
    """Returns a chat's copy, brought up to date as far as a short time allows."""
    copy = _warm.pop(conversation.scope, None) or Copy()
    while sum(each.snapshot.size for each in _warm.values() if each.snapshot) > WARM_BYTES:
        _warm.popitem(last=False)
    try:
        _update(copy, conversation)
    except catch_up.ReplacedError:
        _update(copy := Copy(), conversation)
    _warm[conversation.scope] = copy
    return copy


def _update(copy: Copy, conversation: Conversation) -> None:
    began = clock.now()
    copy.terms.clear()
    if not copy.is_whole:
        _restore(copy, str(conversation.scope))
    if snapshot := copy.snapshot:
        is_read = catch_up.run(snapshot, conversation.chat_ids, clock.now() + READ_SECONDS)
        with snapshot.db:
            passages.index(snapshot.db, ends_at=0)
        copy.is_whole = is_read and not passages.count_unindexed(snapshot.db)
        is_behind = not copy.is_whole or snapshot.unsaved >= BUILD_AFTER_ITEMS
        if is_behind and began - copy.asked_at > BUILD_SECONDS:
            _start_builder(conversation)
            copy.asked_at, snapshot.unsaved = began, 0
    copy.read_at = began


def _restore(copy: Copy, name: str) -> None:
    """Takes the saved snapshot, unless there is none yet and the copy has made a start of its own."""
    try:
        saved = snapshots.restore(name, copy.snapshot, MAX_FILE_BYTES, migrate=False)
    except snapshots.TooLargeError:
        copy.snapshot, copy.is_whole = None, True
        return
    if saved.etag or copy.snapshot is None:
        copy.snapshot = saved


def _start_builder(conversation: Conversation) -> None:
    caller = Caller(user_id=0, name="", role=Role.MEMBER)
    context = CallContext(call_id=f"index:{conversation.scope}", conversation=conversation, caller=caller)
    call = Invocation(
        tool=BUILDER, arguments={}, context=context, start_by=clock.now() + BUILD_SECONDS, overflow_url=""
    )
    aws.start_function(function_name(BUILDER, isolated=False), json.dumps(call.model_dump()))
