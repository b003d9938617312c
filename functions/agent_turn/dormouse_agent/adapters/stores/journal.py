"""Stores the journal in DynamoDB: one item per step, as JSON text, with large ones in the bucket."""

import asyncio
import json
import math
import uuid
from collections import OrderedDict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import TypeAdapter, ValidationError

from dormouse import clock
from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.runtime import aws
from dormouse.storage import bucket
from dormouse.storage.table import ConflictError, Item, Table, Value
from dormouse_agent.adapters.stores import unstored_step
from dormouse_agent.adapters.stores.stored_steps import Payment, StoredStep
from dormouse_agent.turn.ports import PastStep, StepsGoneError, SupersededError
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import CompactionEnded, Input, ModelAnswer, Step, Stretch

INLINE_BYTES = 64_000
WARM_CONVERSATIONS = 32
WARM_BYTES = 16_000_000
JOB_SECONDS = 60 * 86_400  # Twice the longest wait for an approval.
MAX_STEPS_BACK = 5000
NO_WORDS = 2**53
"""The `oldest` of a stretch that begins with no history."""

_STEP: TypeAdapter[Step] = TypeAdapter(Step)
_warm: OrderedDict[str, "StoredJournal"] = OrderedDict()


def open_journal(conversation: Conversation) -> "StoredJournal":
    """Returns a conversation's journal, up to date. A warm function reads only the steps that it has not seen."""
    journal = _warm.pop(conversation.key, None)
    if journal is None or not journal.catch_up():
        journal = StoredJournal(conversation.key, conversation.scope)
        journal.read_last_stretch()
    _warm[conversation.key] = journal
    while len(_warm) > WARM_CONVERSATIONS or sum(each.size for each in _warm.values()) - journal.size > WARM_BYTES:
        _warm.popitem(last=False)
    return journal


def read_back(key: str, before: int | None, limit: int) -> list[StoredStep]:
    """Returns up to `limit` steps numbered below `before`, oldest first.

    One that is damaged or has expired is left out.
    """
    table, condition = Table("journal"), "#conversation = :key AND #seq < :seq"
    items = list(table.query(condition, backwards=True, limit=limit, key=key, seq=before or 2**53))[::-1]
    wanted = len(items)
    if items and items[0]["stretch"] != items[0]["seq"]:
        items[:0] = table.query("#conversation = :key AND #seq = :seq", key=key, seq=items[0]["stretch"])
    first = len(items) - wanted
    with ThreadPoolExecutor(8) as pool:
        steps = list(pool.map(_step_of, items))
    written, model = [], ""
    for place, (item, step) in enumerate(zip(items, steps, strict=True)):
        model = step.model if isinstance(step, Stretch) else item.get("model", model)
        if step and place >= first:
            at = item.get("ms", item["at"] * 1000) / 1000
            payments = tuple(Payment(*row) for row in json.loads(item.get("paid", "[]")))
            written.append(StoredStep(item["seq"], at, item.get("scope", 0), model, step, payments))
    return written


def has_steps_before(key: str, seq: int) -> bool:
    """Returns whether any step below this number is still kept."""
    return seq > 1 and any(Table("journal").query("#conversation = :key AND #seq < :seq", limit=1, key=key, seq=seq))


def _step_of(item: Item) -> Step | None:
    try:
        return _STEP.validate_json(item.get("body") or bucket.get(item["file"]) or "")
    except (ValidationError, KeyError):
        return None


class StoredJournal:
    """One conversation's journal, with the state that its current stretch comes to."""

    def __init__(self, key: str, scope: int = 0) -> None:
        self.state = State()
        self.size = 0
        """Bytes of the stretch's steps, which `state` holds in memory."""
        self.has_unstored_step = False
        """Whether the next step is in the bucket, because the table was down."""
        self.payments: list[Payment] = []
        """What was charged since the last step. The next one's item takes it."""
        self._scope = scope
        self._key = key
        self._table = Table("journal")
        self._stretch_seq = 1
        self._last_token: str | None = None
        self._writing: asyncio.Future[None] | None = None

    def read_last_stretch(self) -> None:
        last = next(self._table.query("#conversation = :key", backwards=True, limit=1, key=self._key), None)
        if last:
            self.state = State(seq=last["stretch"] - 1)
            items = self._items_from(last["stretch"])
            if any("forgotten" in item and item["seq"] > last["seq"] for item in items):
                items = self._items_from(last["stretch"])  # The first pages may be from before the rewriting.
            self._apply_items(items)

    def catch_up(self) -> bool:
        """Applies new steps. Returns False if those seen are no longer the table's, after a restore or a forgetting."""
        self._writing, self.has_unstored_step = None, False
        items = self._items_from(self.state.seq)
        if not items or items[0]["token"] != self._last_token or any("forgotten" in item for item in items[1:]):
            return False
        self._apply_items(items[1:])
        return True

    async def append(self, step: Step) -> None:
        seq, token = self.state.seq + 1, uuid.uuid4().hex
        stretch_seq = seq if isinstance(step, Stretch) else self._stretch_seq
        await self.wait_until_stored()
        # Defaults are written too: a later version that changes one must not change what was stored.
        body = step.model_dump_json().encode()
        write = asyncio.to_thread(self._write, body, seq, stretch_seq, token, self._attributes(step))
        self.payments.clear()
        if isinstance(step, Input) and step.wakes:
            # The model can be asked meanwhile. The inbox keeps the entry, and the next step waits, until this is done.
            self._writing = asyncio.ensure_future(write)
        else:
            try:
                await write
            except (BotoCoreError, ClientError) as error:
                if self._last_token and aws.is_outage(error) and unstored_step.is_worth_keeping(step):
                    self.has_unstored_step = await asyncio.to_thread(
                        unstored_step.keep, self._key, self._last_token, body
                    )
                raise
        self._stretch_seq, self._last_token = stretch_seq, token
        self._apply(step, len(body))

    async def append_unstored(self) -> None:
        """Appends the step that an earlier runner could only keep in the bucket, if there is one."""
        token = self._last_token
        if token and (body := await asyncio.to_thread(unstored_step.find, self._key, token)):
            self.has_unstored_step = True
            await self.append(_STEP.validate_json(body))
            self.has_unstored_step = False
            await asyncio.to_thread(unstored_step.remove, self._key, token)

    async def wait_until_stored(self) -> None:
        """Returns once all of `state` is in the table. Raises what `append` would have."""
        if self._writing:
            await asyncio.shield(self._writing)

    def read_between(self, first: int, last: int) -> Iterator[PastStep]:
        item = next(self._table.query("#conversation = :key AND #seq = :seq", key=self._key, seq=first), None)
        if item is None or last - first > MAX_STEPS_BACK:
            raise StepsGoneError
        seq, condition = item["stretch"], "#conversation = :key AND #seq BETWEEN :first AND :last"
        for item in self._table.query(condition, key=self._key, first=seq, last=last):
            if item["seq"] != seq or (step := _step_of(item)) is None:
                raise StepsGoneError
            yield PastStep(seq, step, "rewritten" in item)
            seq += 1
        if seq <= last:
            raise StepsGoneError

    def _apply(self, step: Step, size: int) -> None:
        self.size = size if isinstance(step, Stretch) else self.size + size
        self.state.apply(step)

    def _attributes(self, step: Step) -> dict[str, Value]:
        """Returns what a step's item tells those who do not read the steps before it."""
        oldest = clock.now() if self.state.history.oldest is None else self.state.history.oldest
        if isinstance(step, Stretch):
            oldest = step.oldest if step.history else NO_WORDS
        attributes: dict[str, Value] = {"oldest": math.ceil(oldest)}  # For pruning, as `summary` is.
        if isinstance(step, CompactionEnded):
            attributes["summary"] = 1
        if isinstance(step, ModelAnswer | CompactionEnded) and self.state.stretch:
            attributes["model"] = step.model or self.state.stretch.model  # For the timeline.
        if self.payments:
            attributes["paid"] = json.dumps(self.payments, separators=(",", ":"))  # For the timeline too.
        if since := self.state.busy_since(step):
            attributes["busy_since"] = int(since)  # For /status, which reads only the last item.
        if self.state.has_work_after(step):
            attributes["has_work"] = 1  # For the eraser, which waits for it.
        return attributes

    def _write(self, body: bytes, seq: int, stretch_seq: int, token: str, attributes: dict[str, Value]) -> None:
        item: dict[str, Value] = {
            "conversation": self._key,
            "seq": seq,
            "stretch": stretch_seq,
            "token": token,
            "at": int(clock.now()),
            "ms": int(clock.now() * 1000),
            "scope": self._scope,  # Where a job's calls are in the audit record.
            **attributes,
        }
        if self._key.startswith("job:"):
            item["expires"] = int(clock.now()) + JOB_SECONDS
        if len(body) <= INLINE_BYTES:
            item["body"] = body.decode()
        else:
            item["file"] = key = f"journal/{self._key}/{seq:010d}-{token}.json"
            bucket.put(key, body, "application/json")
        try:
            # The token lets a retry inside botocore recognise its own first attempt.
            self._table.put(item, "attribute_not_exists(#seq) OR #token = :token", token=token)
        except ConflictError:
            raise SupersededError from None

    def _items_from(self, seq: int) -> list[Item]:
        return list(self._table.query("#conversation = :key AND #seq >= :seq", key=self._key, seq=seq))

    def _apply_items(self, items: list[Item]) -> None:
        keys = [item["file"] for item in items if "file" in item]
        with ThreadPoolExecutor(8) as pool:
            bodies = dict(zip(keys, pool.map(bucket.get, keys), strict=True))
        for item in items:
            if item["seq"] != self.state.seq + 1:
                self.state.skip_unreadable()
            self.state.seq = item["seq"] - 1
            self._stretch_seq, self._last_token = item["stretch"], item["token"]
            body = item.get("body") or bodies.get(item.get("file")) or ""
            try:
                self._apply(_STEP.validate_json(body), len(body))
            except (ValidationError, KeyError):
                logger.error("Skipped a damaged journal step", seq=item["seq"])
                self.state.seq = item["seq"] - 1
                self.state.skip_unreadable()
