"""Renders an inbox entry for the model. Every word from a person passes through `escape` or an attribute."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from dormouse.formats import language_names, time_zones
from dormouse.formats.local_time import local_time
from dormouse.identity import Caller
from dormouse.messaging.entry import HistoryMessage, InboxEntry, Job, LiveLocation, MessageContent, SentReminder
from dormouse.money.prices import dollars
from dormouse.text import duration, shorten
from dormouse_agent.turn.markup import escape, notice, tag, text_block
from dormouse_agent.turn.ports import FetchedFile
from dormouse_agent.turn.steps import Block

CHATTER_CHARS = 500
LATE_SECONDS = 150
RESULT_CHARS = 12_000
ASSIGNMENT = (
    "You are a sub-agent. Another agent gave you this, and no person reads what you write. Your final text is your "
    "result: make it complete, with the sources."
)
TASK = (
    "This task is due: do it now, following any <skill> that it names. If it says to remind someone, write the "
    "reminder. Nobody is waiting. Your final text is sent to the chat; say so if it is late. If there is nothing new "
    "to say, call stay_silent, with what you found as the reason: the next run is shown it."
)
CHANGED = (
    "Its check found the change above: - marks what went, and + what came. There is no need to fetch it again, and "
    "telegram_read_attachment reads whole_file. If it is not what the task asks about, call stay_silent."
)
TAGS = {
    "message": "msg",
    "edit": "edit",
    "update": "update",
    "press": "button_press",
    "reaction": "reaction",
    "vote": "vote",
}
NOTES = {
    "edit": "Corrects the message with this id. Do not redo what is done",
    "update": "The newest state of the message with this id",
}
"""What the rarer tags mean. It is said where they appear, since the system prompt is paid for in every chat."""


def render(
    entry: InboxEntry, files: Mapping[str, FetchedFile], chatter: Sequence[HistoryMessage]
) -> tuple[list[Block], tuple[int, ...]]:
    """Returns the entry's content blocks, and the places of those that hold outside content."""
    caller = entry.caller
    if entry.kind in ("note", "result") or (entry.job and entry.job.origin == "agent"):
        return _between_agents(entry), (0,) if entry.outside else ()
    if entry.job:
        return _task(entry, entry.job)
    if entry.kind == "sent":
        sent = tag("you_sent", escape(entry.said.text), as_=entry.said.author, time=_time(entry))
        return [text_block(sent)], (0,) if entry.outside else ()
    about, quotes = _split_quote(entry.said.about, files)
    markup = tag(
        TAGS[entry.kind],
        about + _body(entry.said, files),
        id=entry.said.message_id,
        **_sender(entry),
        group=entry.chat_title,
        note=NOTES.get(entry.kind),
        time=_time(entry),
    )
    blocks = (
        [text_block(tag("chatter", "\n".join(_line(line, caller.timezone) for line in chatter)))] if chatter else []
    )
    pictures = [file.picture for file in files.values() if file.picture]
    images = [{"type": "image", "source": {"type": "base64", **dict(picture)}} for picture in pictures]
    is_overheard = any(line.user_id != caller.user_id or line.text.startswith("[forwarded") for line in chatter)
    outside: tuple[int, ...] = (0,) if is_overheard else ()
    if quotes:
        outside, blocks = (*outside, len(blocks)), blocks + quotes
    if _holds_outside_content(entry, files):
        outside += (len(blocks),)
    return [*blocks, text_block(markup), *images], outside


def reminder(sent: SentReminder, text: str) -> Block:
    """Returns the block that shows a reminder's latest occurrence, with this much of its text."""
    return text_block(tag("you_sent", escape(text), as_=f"reminder {sent.id}", time=local_time(sent.at, sent.zone)))


def position(location: LiveLocation, zone: str | None, *, has_ended: bool) -> Block:
    """Returns the block that shows a live location's newest position."""
    markup = tag(
        "update",
        tag("sent", escape(location.description)),
        id=location.message_id,
        from_=location.name,
        user_id=location.user_id,
        note=NOTES["update"],
        time=local_time(location.at, zone),
        sharing="ended" if has_ended else None,
    )
    return text_block(markup)


def _sender(entry: InboxEntry) -> dict[str, str | int | None]:
    """Returns the attributes that say whose words these are. Whoever ticks a checklist need not be its author."""
    caller, said = entry.caller, entry.said
    if entry.kind == "update":
        return {"from_": "you" if said.is_mine else said.author, "changed_by": caller.name}
    return {"from_": caller.name, "user_id": caller.user_id, "role": caller.role, **_wishes(caller)}


def _wishes(caller: Caller) -> dict[str, str | None]:
    """Returns the attributes that say how a person has chosen to be answered.

    They come with each message and not in the system prompt, which all the people in a group share.
    """
    language = language_names.english_name(caller.language or "") if caller.is_language_chosen else None
    return {"always_reply_in": language, "reply_length": caller.answer_length}


def _time(entry: InboxEntry) -> str:
    assumed = time_zones.ASSUMED if entry.caller.is_zone_assumed else ""
    return local_time(entry.at, entry.caller.timezone) + assumed


def _between_agents(entry: InboxEntry) -> list[Block]:
    said = entry.said
    if entry.job:
        task = tag("assignment", escape(said.text), your_id=entry.job.name, time=_time(entry))
        return [text_block(task), notice(ASSIGNMENT)]
    if entry.kind == "note":
        return [text_block(tag("agent_message", escape(said.text), from_=said.author))]
    text = escape(shorten(said.text, RESULT_CHARS))
    if len(said.text) > RESULT_CHARS:
        text += "\nagent_output gives the rest."
    return [text_block(tag("agent_result", text, id=said.author, status=said.other, cost=dollars(entry.cost)))]


def _task(entry: InboxEntry, job: Job) -> tuple[list[Block], tuple[int, ...]]:
    late = entry.at - job.due if job.due else 0
    facts: dict[str, str | int | None] = {
        "chat_id": entry.conversation.chat_id,
        "user_id": entry.caller.user_id,
        "from_": entry.caller.name,
        **_wishes(entry.caller),
    }
    markup = tag("skill", "run", name=job.skill) if job.skill else ""
    markup += escape(entry.said.text.replace(markup, "", 1))
    late_by = duration(late) if late > LATE_SECONDS else None
    task = tag("reminder", markup, id=job.name, **facts, time=_time(entry), late_by=late_by)
    whole = None if job.check else job.path
    material = tag("event" if job.origin == "event" else "last_run", escape(job.material), whole_file=whole)
    blocks = [text_block(task)]
    outside: tuple[int, ...] = (0,) if entry.outside else ()
    if job.material:
        blocks.append(text_block(material))
        if job.is_material_outside:
            outside += (1,)
    if check := job.check:
        since = local_time(check.since, entry.caller.timezone)
        change = tag("change", escape(check.difference), of=shorten(check.call, 500), since=since, whole_file=job.path)
        return [*blocks, text_block(change), notice(f"{TASK} {CHANGED}")], (*outside, len(blocks))
    return [*blocks, notice(TASK)], outside


def _holds_outside_content(entry: InboxEntry, files: Mapping[str, FetchedFile]) -> bool:
    """Returns whether the entry holds anything but the person's own words, voice and photos, and the bot's."""
    said, about, own_id = entry.said, entry.said.about, entry.caller.user_id
    quotes_another = about is not None and (about.forwarded_from or not (about.is_mine or about.author_id == own_id))
    is_recording = (said.attachment is not None and said.attachment.kind == "audio") or any(
        file.is_outside for file in files.values()
    )
    return bool(entry.outside or said.forwarded_from or quotes_another or is_recording)


def _split_quote(about: MessageContent | None, files: Mapping[str, FetchedFile]) -> tuple[str, list[Block]]:
    """Returns the markup of a quotation inside its message, and the block that holds a marked one's text.

    That is apart, so that the person's own words are not left out of a summary with it.
    """
    if about is None or not about.is_marked:
        return _about(about, files), []
    return tag("reply_to", "", id=about.message_id) + "\n", [text_block(_about(about, files))]


def _about(about: MessageContent | None, files: Mapping[str, FetchedFile]) -> str:
    if about is None:
        return ""
    name = "quote" if about.is_excerpt else "reply_to"
    author = "you" if about.is_mine else about.author
    return tag(name, _body(about, files), id=about.message_id, time=about.time, from_=author) + "\n"


def _body(said: MessageContent, files: Mapping[str, FetchedFile]) -> str:
    parts = [escape(said.text), tag("sent", escape(said.other)) if said.other else ""]
    if attachment := said.attachment:
        file = files.get(attachment.file_id, FetchedFile())
        inside = tag("transcript", escape(file.transcript)) if file.transcript else escape(file.remark)
        facts = {"type": attachment.kind, "name": attachment.name, "bytes": attachment.size}
        parts.append(tag("attachment", inside, **facts, seconds=attachment.seconds, path=file.path))
    body = "\n".join(filter(None, parts))
    if said.forwarded_from:
        return tag("forwarded", body, written_by=said.forwarded_from, written_at=said.original_time)
    return body


def _line(line: HistoryMessage, zone: str | None) -> str:
    time = f"{datetime.fromtimestamp(line.at, ZoneInfo(zone or 'UTC')):%a %H:%M}"
    return tag("said", escape(shorten(line.text, CHATTER_CHARS)), id=line.message_id, from_=line.name, time=time)
