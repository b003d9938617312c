from collections.abc import Sequence
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from apsw import Connection
from pydantic import BeforeValidator, Field

from dormouse.formats import time_zones
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, tool, translatable
from dormouse.search import excerpts, passages
from dormouse.search.matching import Filter, Term
from dormouse.search.passages import Passage
from dormouse.text import well_formed
from dormouse_tools.history import filters, listing, ranking, tsv, views
from dormouse_tools.history import query as queries

MAX_QUERY_CHARS = 300
HITS, HITS_WITH_SURROUNDINGS, MAX_HITS = 25, 5, 40
LISTED, MAX_LISTED = 50, 100
MAX_AROUND = 10
EXCERPT_CHARS = 500
LISTED_CHARS = 200
SUPERGROUP_BASE = -1_000_000_000_000

# A model may give null or "" for an argument that it does not mean to use.
OR_EMPTY = BeforeValidator(lambda value: "" if value is None else value)
Text = Annotated[str, Field(coerce_numbers_to_str=True), OR_EMPTY]
QueryText = Annotated[str, Field(max_length=MAX_QUERY_CHARS, coerce_numbers_to_str=True), OR_EMPTY]
Limit = Annotated[int | None, Field(gt=0), BeforeValidator(lambda value: value or None)]
Around = Annotated[int, Field(ge=0), BeforeValidator(lambda value: value or 0)]


@tool(
    sentence=(
        translatable("Search past messages for {query}"),
        translatable("Read past messages"),
    ),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=views.GRANTS,
    layers=views.LAYERS,
    timeout=views.TIMEOUT,
    memory=views.MEMORY,
    everyday=True,
    icon="🔎",
)
def history_search(
    context: CallContext,
    query: QueryText = "",
    limit: Limit = None,
    since: Text = "",
    until: Text = "",
    sender: Text = "",
    around: Around = 0,
) -> ToolResult:
    """Search past messages and their files. With no query, list them.

    since, until: local ISO dates, inclusive. around: messages shown on each side of a hit.
    """
    query, since, until, sender = (well_formed(each).strip() for each in (query, since, until, sender))
    if not (query or since or until or sender):
        raise ToolError("query: it is empty. Give the words to look for, or since, until or sender.")
    if max(map(len, (since, until, sender))) > MAX_QUERY_CHARS:
        raise ToolError(f"since, until and sender: {MAX_QUERY_CHARS} characters at most.")
    zone = time_zones.of(context.caller)
    ids, view = filters.time_range(since, until, zone), views.of(context)
    within, terms = Filter(ids, filters.senders(view.db, sender, context.caller.user_id)), list[Term]()
    if query:
        most = min(limit or (HITS_WITH_SURROUNDINGS if around else HITS), MAX_HITS)
        (hits, terms), notes = _search(view.db, query, within, most, zone), list[str]()
    else:
        hits, notes = _list(view.db, context, within, min(limit or LISTED, MAX_LISTED), from_start=bool(since))
    shown = _with_surroundings(view.db, hits, min(around, MAX_AROUND)) if around else [hits]
    chars = EXCERPT_CHARS if query else LISTED_CHARS
    groups = [
        "\n".join(_line(each, excerpts.best(each.text, terms, chars, query), zone) for each in group) for group in shown
    ]
    header = (f"date ({time_zones.describe(context.caller)})", "chat_id", "message_id", "from", "link", "text")
    lines = [tsv.line(header), "\n\n".join(groups)] if hits else ["No message matches."]
    is_outside = any(each.is_outside(context.caller.user_id) for group in shown for each in group)
    return ToolResult(text="\n".join([*lines, *notes, *view.notes]), outside=is_outside)


def _search(db: Connection, text: str, within: Filter, limit: int, zone: ZoneInfo) -> tuple[list[Passage], list[Term]]:
    query = queries.parse(db, text, zone)
    if query.weights:
        return ranking.find(db, query, within, limit)
    return listing.messages(db, within, limit, newest_first=True, holding=text), []  # As for an emoji.


def _list(
    db: Connection, context: CallContext, within: Filter, limit: int, *, from_start: bool
) -> tuple[list[Passage], list[str]]:
    """Returns the first or the last messages of a range, oldest first, and notes on those that are left out.

    "We" means this chat, so the owner gets other chats' messages only if it has none.
    """
    notes, here = [], context.conversation.chat_ids
    found = listing.messages(db, within, limit + 1, newest_first=not from_start, chats=here)
    if context.sees_every_scope and found:
        notes.append("[Only this chat is listed. A query searches the others too.]")
    elif context.sees_every_scope:
        found = listing.messages(db, within, limit + 1, newest_first=not from_start)
    if len(found) > limit:
        moment = datetime.fromtimestamp(found[limit].at, time_zones.of(context.caller))
        way = f"{'since' if from_start else 'until'}={moment:%Y-%m-%dT%H:%M:%S}"
        notes.insert(0, f"[There are {'later' if from_start else 'earlier'} ones. To go on, give {way}.]")
    return sorted(found[:limit]), notes


def _with_surroundings(db: Connection, hits: Sequence[Passage], count: int) -> list[list[Passage]]:
    """Returns a run of messages for each hit. None is shown twice."""
    groups, shown = [], set[Passage]()
    for hit in hits:
        if hit not in shown:
            groups.append([each for each in listing.with_surroundings(db, hit, count) if each not in shown])
            shown.update(groups[-1])
    return groups


def _line(passage: Passage, text: str, zone: ZoneInfo) -> str:
    date = f"{datetime.fromtimestamp(passage.at, zone):%a %Y-%m-%d %H:%M}"
    author = "(you)" if passage.sender == passages.BOT else passage.name
    text = f"[in {passage.path}] {text}" if passage.path else text
    return tsv.line((date, passage.chat_id, passage.message_id, author, _link(passage), text))


def _link(passage: Passage) -> str | None:
    """Returns the message's t.me link, or None: Telegram has none for a private chat or a plain group."""
    if passage.chat_id >= SUPERGROUP_BASE:
        return None
    parts = (SUPERGROUP_BASE - passage.chat_id, passage.thread_id, passage.message_id)
    return "https://t.me/c/" + "/".join(str(part) for part in parts if part)
