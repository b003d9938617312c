"""The inbox, through which all input reaches a conversation. It is the record of what still needs an answer."""

import uuid
from collections.abc import Sequence

from dormouse import clock
from dormouse.identity import Caller, Conversation
from dormouse.log import logger
from dormouse.messaging.entry import DelayCause, InboxEntry, MessageContent, WakeUp
from dormouse.runtime import env_vars, json_api
from dormouse.storage.table import ConflictError, Item, Table

REMEMBER_SECONDS = 3 * 86_400  # Telegram repeats an update for one day, and may reuse its id after a week.
READ_LIMIT = 50
STALLED_SECONDS = 240
WATCH = "waiting"
"""The value that puts an entry in the index where the sweep finds entries that nothing has handled."""


class Inbox:
    """The waiting entries of one lane: a conversation, or a chat's commands."""

    def __init__(self, lane: str) -> None:
        self._lane = lane
        self._table = Table("inbox")

    @classmethod
    def of(cls, conversation: Conversation) -> "Inbox":
        return cls(conversation.key)

    @classmethod
    def of_commands(cls, chat_id: int) -> "Inbox":
        """Returns the inbox of a chat's commands.

        It is a separate lane, so that a command never waits behind a turn.
        """
        return cls(f"commands:{chat_id}")

    def add(self, entry: InboxEntry) -> bool:
        """Stores an entry. Does nothing, and returns False, if the entry is already here, or was."""
        item: Item = {
            "lane": self._lane,
            "id": entry.id,
            "waiting": f"{entry.at:012d}:{entry.id:0>24}",
            "watch": WATCH,
            "since": int(clock.now()),
            "body": entry.model_dump_json(exclude_none=True),
        }
        try:
            self._table.put(item, "attribute_not_exists(#id)")
        except ConflictError:
            return False
        logger.info("Put in the inbox", conversation=self._lane, kind=entry.kind, entry=entry.id)
        return True

    def waiting(self) -> list[InboxEntry]:
        """Returns the oldest entries that are not settled. The index is local, so the read is consistent."""
        items = self._table.query("#lane = :lane", index="waiting", limit=READ_LIMIT, lane=self._lane)
        return [InboxEntry.model_validate_json(item["body"]) for item in items]

    def lease(self, entry_id: str, seconds: int) -> bool:
        """Claims a waiting entry for a while. Returns False if another runner holds it, or it is settled."""
        now, token = int(clock.now()), uuid.uuid4().hex
        try:
            self._table.update(
                {"lane": self._lane, "id": entry_id},
                "SET #leased_until = :until, #holder = :holder",
                "attribute_exists(#waiting) AND "
                "(attribute_not_exists(#leased_until) OR #leased_until <= :now OR #holder = :holder)",
                until=now + seconds,
                now=now,
                holder=token,
            )
        except ConflictError:
            return False
        return True

    def settle(self, entry_id: str, remember: int = REMEMBER_SECONDS) -> None:
        """Marks an entry as handled. Only its id is kept, for as long as a duplicate could still come."""
        self._table.update(
            {"lane": self._lane, "id": entry_id},
            "SET #expires = :expires REMOVE #waiting, #body, #watch",
            expires=int(clock.now()) + remember,
        )

    def settle_all(self, entry_ids: Sequence[str]) -> None:
        """Settles entries, several in one request."""
        if len(entry_ids) == 1:
            self.settle(entry_ids[0])
        else:
            expires = int(clock.now()) + REMEMBER_SECONDS
            self._table.put_many([{"lane": self._lane, "id": id_, "expires": expires} for id_ in entry_ids])

    def claim_notice(self, entry_id: str) -> bool:
        """Claims telling an entry's sender that they must wait. Returns True only once, and only while it waits."""
        key = {"lane": self._lane, "id": entry_id}
        condition = "attribute_exists(#waiting) AND attribute_not_exists(#told)"
        try:
            self._table.update(key, "SET #told = :one", condition, one=1)
        except ConflictError:
            return False
        return True

    def replace(self, entry: InboxEntry) -> None:
        """Stores a new version of an entry that is still waiting."""
        key, body = {"lane": self._lane, "id": entry.id}, entry.model_dump_json(exclude_none=True)
        self._table.update(key, "SET #body = :body", "attribute_exists(#waiting)", body=body)

    def swap_note(self, name: str, number: int) -> int:
        """Stores a number under `name` for the lane's next runner. Returns the one that was there, or 0."""
        change = "SET #earlier = if_not_exists(#number, :none), #number = :number"
        return int(
            self._table.update({"lane": self._lane, "id": f"note:{name}"}, change, none=0, number=number)["earlier"]
        )


def stalled(limit: int) -> list[Item]:
    """Returns the keys of entries that have waited over `STALLED_SECONDS`, oldest first. The index may lag."""
    condition, before = "#watch = :watch AND #since < :before", int(clock.now()) - STALLED_SECONDS
    return list(
        Table("inbox").query(condition, index="watch", consistent=False, limit=limit, watch=WATCH, before=before)
    )


def waiting_for(least: int, most: int, limit: int) -> list[Item]:
    """Returns the keys of entries that have waited between so many seconds, oldest first. The index may lag."""
    condition, now = "#watch = :watch AND #since BETWEEN :first AND :last", int(clock.now())
    items = Table("inbox").query(
        condition, index="watch", consistent=False, limit=limit, watch=WATCH, first=now - most, last=now - least
    )
    return list(items)


def wake(
    conversation: Conversation,
    hops: int = 0,
    *,
    for_inbox: bool = False,
    after: DelayCause | None = None,
    drop_before: float = 0,
    once_per: str = "",
) -> None:
    """Queues a wake-up, which makes the agent look at this conversation.

    Of those with the same `once_per`, up to 128 letters, digits and signs, the queue takes one in five minutes.
    """
    wake_up = WakeUp(conversation=conversation, hops=hops, for_inbox=for_inbox, after=after, drop_before=drop_before)
    json_api.call(
        "sqs",
        "SendMessage",
        QueueUrl=(env_vars.JOBS_QUEUE if conversation.job else env_vars.TURNS_QUEUE)(),
        MessageBody=wake_up.model_dump_json(),
        MessageGroupId=conversation.key,
        # FIFO drops a repeated id for five minutes, even after the first message is gone.
        MessageDeduplicationId=once_per or uuid.uuid4().hex,
    )


def post(entry: InboxEntry) -> None:
    """Adds an entry to its conversation's inbox, and wakes the conversation. Safe to repeat."""
    Inbox.of(entry.conversation).add(entry)
    wake(entry.conversation)


def tell_sent(to: Conversation, id_: str, caller: Caller, text: str, *, by: str, outside: bool) -> None:
    """Tells a conversation what was sent to its chat from elsewhere, so that it understands an answer."""
    content, now = MessageContent(text=text, author=by, is_mine=True), clock.now()
    post(
        InboxEntry(
            id=f"sent:{id_}",
            at=int(now),
            received=now,
            kind="sent",
            conversation=to.chat,
            caller=caller,
            said=content,
            wakes=False,
            outside=outside,
        )
    )
