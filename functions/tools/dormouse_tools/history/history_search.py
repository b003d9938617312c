from datetime import UTC, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field

from dormouse.formats import time_zones
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, tool
from dormouse.text import well_formed
from dormouse_tools.history import search, tsv, views

MAX_QUERY_CHARS = 300
MAX_HITS = 40


@tool(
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
    query: Annotated[str, Field(max_length=MAX_QUERY_CHARS, coerce_numbers_to_str=True)],
    limit: Annotated[int, Field(gt=0)] = 10,
) -> ToolResult:
    """Search past chat messages by keywords. Best matches first, with date and link."""
    query = well_formed(query).strip()
    if not query:
        raise ToolError("query: it is empty. Give the words to look for.")
    view, zone = views.of(context), time_zones.of(context.caller)
    hits = search.find(view.db, query, min(limit, MAX_HITS), context.caller.user_id)
    header = tsv.line(
        (f"date ({time_zones.describe(context.caller)})", "chat_id", "message_id", "from", "link", "text")
    )
    lines = [header, *(_hit_line(hit, query, zone) for hit in hits)] if hits else ["No message matches."]
    return ToolResult(text="\n".join([*lines, *view.notes]), outside=any(hit.is_outside for hit in hits))


def _hit_line(hit: search.Hit, query: str, zone: ZoneInfo) -> str:
    date = datetime.fromisoformat(hit.timestamp).replace(tzinfo=UTC).astimezone(zone)
    author, text = "(you)" if hit.direction == "out" else hit.name, search.excerpt(hit.text, query)
    return tsv.line((f"{date:%a %Y-%m-%d %H:%M}", hit.chat_id, hit.message_id, author, hit.link, text))
