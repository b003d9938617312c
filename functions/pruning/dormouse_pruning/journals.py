"""Prunes the journals.

A chat's current stretch is never deleted. If it holds words that are too old, the agent is asked to begin another
without them, and it is deleted later in the pass. A job's journal goes whole.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from dormouse import clock
from dormouse.agents import tree
from dormouse.approvals import store as approvals
from dormouse.configuration import group_upgrades
from dormouse.identity import Conversation
from dormouse.messaging import delays, inbox
from dormouse.monitoring import last_step
from dormouse.retention.settings import Cutoffs
from dormouse.storage import bucket
from dormouse.storage.table import Item, Table
from dormouse_pruning.run import Run

JOB = "job:"
PAST_EVERY_STEP = 2**53


def prune(run: Run) -> None:
    """Goes through the conversations, from the one at which the last run stopped."""
    scopes_with_waiting_jobs = cache(_scopes_with_waiting_jobs)
    for first in _first_steps(run.progress.place):
        key = first["conversation"]
        run.advance(place=key, seq=run.progress.seq if key == run.progress.place else 0)
        run.check_time()
        if not key.startswith(JOB):
            _prune_chat(run, first)
            continue
        before = run.cutoffs(scope := first.get("scope", 0)).history
        if first["at"] < before and scope not in scopes_with_waiting_jobs():
            _prune_job(run, key, before)


def _first_steps(start: str) -> Iterator[Item]:
    """Yields the first step of each journal, from this one on. It reads one item of each, however long it is."""
    if start:
        yield from _steps(start, 0, PAST_EVERY_STEP, limit=1)
    while item := Table("journal").first_after({"conversation": start, "seq": PAST_EVERY_STEP} if start else None):
        yield item
        start = item["conversation"]


def _prune_chat(run: Run, first: Item) -> None:
    key = first["conversation"]
    cutoffs, deleted_before = run.cutoffs(int(key.partition(":")[0])), run.deleted
    if not (last := last_step.of(key)):
        return
    # The steps of earlier releases do not say how old their words are. They may go back to the journal's start.
    began = first["at"] if first["seq"] == 1 else 0

    def has_old_words(step: Item) -> bool:
        return bool((step.get("oldest") or began) < cutoffs.history)

    if has_old_words(last) and "busy_since" not in last and run.progress.part == "journals":
        run.advance(has_woken=True)
        inbox.wake(_conversation(key), drop_before=cutoffs.history)
    if first["at"] < cutoffs.history or has_old_words(first):
        earlier = _steps(key, run.progress.seq, last["stretch"] - 1)
        for steps in run.batches(takewhile(lambda step: step["at"] < cutoffs.history or has_old_words(step), earlier)):
            run.delete([step for step in steps if step["at"] < cutoffs.history or _repeats_earlier(step)], _delete_step)
            run.advance(seq=steps[-1]["seq"] + 1)
    for steps in run.batches(_old_byproducts(first, last["stretch"], cutoffs)):
        run.delete(steps, _delete_step)
    if run.deleted > deleted_before and "busy_since" not in last:
        _delete_stray_files(run, key, last["stretch"], cutoffs)


def _repeats_earlier(step: Item) -> bool:
    """Returns whether a step holds the conversation before it, or a summary of that."""
    if step["seq"] == step["stretch"] or "summary" in step:
        return True
    return "oldest" not in step and ("file" in step or '"kind":"compacted"' in step["body"])  # An earlier release's.


def _old_byproducts(first: Item, stretch: int, cutoffs: Cutoffs) -> Iterator[Item]:
    """Yields the steps before the current stretch that are too old as by-products."""
    key, start = first["conversation"], first["seq"]
    if not cutoffs.has_byproducts or first["at"] >= cutoffs.byproducts:
        return

    def time_of(seq: int) -> float:
        return float(next(_steps(key, seq, PAST_EVERY_STEP, limit=1), {"at": clock.now()})["at"])

    if first["at"] < cutoffs.byproducts_from:  # Those that stay may be many, and are not read every day.
        start = bisect_left(range(stretch), cutoffs.byproducts_from, lo=min(start, stretch), key=time_of)
    yield from takewhile(lambda step: step["at"] < cutoffs.byproducts, _steps(key, start, stretch - 1))


def _prune_job(run: Run, key: str, before: float) -> None:
    """Deletes the journal of a job that ended before a time. A sub-agent's stays while it can be written to."""
    if key.startswith(JOB + tree.PREFIX):
        before = min(before, clock.now() - tree.KEPT_SECONDS)
    last = last_step.of(key)
    if last and last["at"] < before and "busy_since" not in last:
        for steps in run.batches(_steps(key, 0, last["seq"])):
            run.delete(steps, _delete_step)


def _scopes_with_waiting_jobs() -> set[int]:
    """Returns the scopes in which a job waits for an approval or a service. Another job may be waiting for that one."""
    waiting = [*approvals.waiting_conversations(), *(each.conversation for each in delays.listed())]
    return {conversation.scope for conversation in waiting if conversation.job}


def _delete_stray_files(run: Run, key: str, stretch: int, cutoffs: Cutoffs) -> None:
    """Deletes the old files that no step names, which a crash or an outage left behind."""
    for files in run.batches(bucket.listed(f"journal/{key}/")):
        stray = []
        for file in files:
            seq = file.key.rpartition("/")[2].partition("-")[0]
            is_old = file.at < cutoffs.history or cutoffs.byproducts_from <= file.at < cutoffs.byproducts
            if is_old and not (seq.isdecimal() and (int(seq) >= stretch or _is_named(key, int(seq), file.key))):
                stray.append(file.key)
        run.delete(stray, bucket.delete)


def _is_named(key: str, seq: int, file: str) -> bool:
    return any(step.get("file") == file for step in _steps(key, seq, seq))


def _steps(key: str, first: int, last: int, limit: int | None = None) -> Iterator[Item]:
    if first <= last:
        condition = "#conversation = :key AND #seq BETWEEN :first AND :last"
        yield from Table("journal").query(condition, limit=limit, key=key, first=first, last=last)


def _delete_step(step: Item) -> None:
    if "file" in step:  # First, since only the item leads to it.
        bucket.delete(step["file"])
    Table("journal").delete({"conversation": step["conversation"], "seq": step["seq"]})


def _conversation(key: str) -> Conversation:
    """Returns the conversation with this key, under the id that its chat has now."""
    scope, thread_id = map(int, key.split(":"))
    conversation = Conversation(chat_id=scope, thread_id=thread_id or None)
    current = group_upgrades.current(conversation)
    # A supergroup that was used before Telegram reported the upgrade has a journal under its new id too.
    return current if current.key == key else conversation
