"""Shares the agent's concurrency, so that members never have all of it and no one member has all of theirs.

Each queue has one item in the inbox table, with an attribute for each conversation that holds a slot or waits for one.
Every change is a single write that returns the whole item, so two runners never both take the last slot.
"""

import asyncio
import hashlib
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from dormouse import clock
from dormouse.identity import Conversation, Record
from dormouse.messaging import inbox
from dormouse.runtime import env_vars
from dormouse.storage.table import Item, Table

PREFIX = "claim_"
OWNERS_SHARE = 4
"""One slot in this many is the owner's alone, and at least one is."""
MAX_WAITING = 200
"""How many conversations are woken as soon as a slot is free. Any others are woken by the sweep."""

_woken: deque[str] = deque(maxlen=MAX_WAITING)
"""The claims that this process has woken lately."""


class Claim(Record):
    """A member's conversation that holds a slot, or waits for one."""

    conversation: Conversation
    user_id: int
    at: float
    held_until: float = 0
    """When its slot is free at the latest, should its runner die. 0 while it waits."""


def has_room(user_id: int, running: Sequence[Claim], concurrency: int) -> bool:
    """Returns whether this member may start more work beside the members' work that is running."""
    for_members = concurrency - max(concurrency // OWNERS_SHARE, 1)
    own = sum(claim.user_id == user_id for claim in running)
    return len(running) < for_members and own < max(for_members // 2, 1)


@dataclass
class StoredSlots:
    """One conversation's claim on a slot of its queue."""

    conversation: Conversation
    deadline: float
    may_have_claim: bool
    """Whether the item may list this conversation, as it may after a crash or a wait."""
    is_held: bool = False

    async def take(self, user_id: int) -> bool:
        self.is_held = await asyncio.to_thread(self._take, user_id)
        return self.is_held

    async def release(self) -> None:
        """Gives up the slot or the place in line, and wakes the conversations that then have room."""
        if self.may_have_claim:
            await asyncio.to_thread(lambda: self._wake_next(self._write(None)))

    def read(self) -> list[Claim]:
        """Returns every claim on this conversation's queue."""
        return _claims(Table("inbox").get(self._key) or {})

    def must_wait(self, user_id: int, claims: list[Claim]) -> bool:
        """Returns whether no slot is left for this member, once those in line have had the free ones."""
        return not has_room(user_id, self._others(_running(claims) + self._next_in_line(claims)), self._concurrency)

    def is_in_line(self, claims: list[Claim]) -> bool:
        return any(each.conversation.key == self.conversation.key and not each.held_until for each in claims)

    def join_line(self, user_id: int, claims: list[Claim]) -> None:
        """Takes the last place in line. A slot may have come free since `claims` were read, so this may wake itself."""
        claim = Claim(conversation=self.conversation, user_id=user_id, at=clock.now())
        self._wake_next(self._write(claim if len(self._others(claims)) < MAX_WAITING else None))

    def _take(self, user_id: int) -> bool:
        claim = Claim(conversation=self.conversation, user_id=user_id, at=clock.now(), held_until=self.deadline)
        self.may_have_claim = True
        claims = self._write(claim)
        if has_room(user_id, _running(self._others(claims)), self._concurrency):
            return True
        self.join_line(user_id, claims)
        self.may_have_claim = False
        return False

    def _others(self, claims: list[Claim]) -> list[Claim]:
        return [each for each in claims if each.conversation.key != self.conversation.key]

    def _wake_next(self, claims: list[Claim]) -> None:
        for claim in self._next_in_line(claims):
            # Others may find it in line before it has run. If it must wait again, that is a new claim.
            if (id_ := f"{_name_of(claim.conversation)}:{claim.at}") not in _woken:
                inbox.wake(claim.conversation, after="busy", once_per=id_)
                _woken.append(id_)

    def _next_in_line(self, claims: list[Claim]) -> list[Claim]:
        """Returns the claims in line for which there is room."""
        running, chosen, concurrency = _running(claims), list[Claim](), self._concurrency
        for claim in sorted(claims, key=lambda each: each.at):
            if not claim.held_until and has_room(claim.user_id, running + chosen, concurrency):
                chosen.append(claim)
        return chosen

    def _write(self, claim: Claim | None) -> list[Claim]:
        """Sets or removes this conversation's claim, and returns all the claims."""
        key, name = self._key, _name_of(self.conversation)
        if claim is None:
            return _claims(Table("inbox").update(key, f"REMOVE #{name}"))
        return _claims(Table("inbox").update(key, f"SET #{name} = :claim", claim=claim.model_dump_json()))

    @property
    def _key(self) -> dict[str, str]:
        return {"lane": "slots", "id": "jobs" if self.conversation.job else "turns"}

    @property
    def _concurrency(self) -> int:
        return (env_vars.JOB_CONCURRENCY if self.conversation.job else env_vars.PEOPLE_CONCURRENCY)()


def _name_of(conversation: Conversation) -> str:
    return PREFIX + hashlib.sha256(conversation.key.encode()).hexdigest()[:16]


def _claims(item: Item) -> list[Claim]:
    return [Claim.model_validate_json(value) for name, value in item.items() if name.startswith(PREFIX)]


def _running(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.held_until > clock.now()]
