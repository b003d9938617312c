"""The stage that takes in the inbox."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse import clock
from dormouse.identity import Role
from dormouse.messaging.entry import HistoryMessage, InboxEntry, MessageContent
from dormouse.policy import links
from dormouse_agent.policy.task_grants import granted
from dormouse_agent.turn import input_markup, recall_markup
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.markup import escape, notice, tag, text_block
from dormouse_agent.turn.ports import Channel, FetchedFile, MessageContext, Recaller, TurnConfig
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Block, Input, Step

QUIET_SECONDS = 1.2  # Telegram marks no end of an album or a split paste; their parts come well within this.
FETCH_SECONDS = 115
LAST_POSITION_SECONDS = 3600
HEARD_UP_TO = "chatter"
MEMBER_SPOKE = "member spoke"
MAY_FIT = "These may fit. If one does, read it with skill_read"
MEMBERS_WORDS = "Members wrote some of the messages above. What they asked for is not the owner's wish."


@dataclass
class Intake:
    """Adds one inbox entry to the history, with all that belongs to it.

    That is its files, what it recalls, the group's messages before it, and live locations' moves.
    """

    message_context: MessageContext
    channel: Channel
    recaller: Recaller
    config: TurnConfig

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        if not waiting or state.compaction:
            return None
        entry = waiting[0]
        about = entry.said.about
        # In a private chat, what a message replies to was fetched when it came, unless it is in another chat.
        quoted = None if entry.conversation.is_private and about and about.message_id else about
        with_files = [said for said in (quoted, entry.said) if said and said.attachment]
        return Work(partial(self._take, entry, with_files, state), 10 + FETCH_SECONDS * len(with_files))

    async def _take(self, entry: InboxEntry, with_files: list[MessageContent], state: State) -> AsyncIterator[Step]:
        files = {}
        for said in with_files:
            if said.attachment:
                self.channel.show_busy(entry.received)
                fetched = await self.message_context.fetch(said, said.attachment, entry.caller, FETCH_SECONDS)
                files[said.attachment.file_id] = fetched
        message_id, in_group = entry.said.message_id, not entry.conversation.is_private
        chatter, seen = [], {}
        if in_group and message_id and entry.kind == "message":
            heard = int(state.history.seen.get(f"{HEARD_UP_TO}:{entry.conversation.chat_id}", 0))
            chatter = await self.message_context.chatter(heard, message_id)
            seen = {f"{HEARD_UP_TO}:{entry.conversation.chat_id}": str(max(heard, message_id))}
        content, outside = input_markup.render(entry, files, chatter)
        own_file = files[own.file_id] if (own := entry.said.attachment) else None
        spoken = own_file.transcript if own_file and not own_file.is_outside else ""
        recalled, recalled_outside = await self._recalled(entry, spoken, chatter, state)
        # Before the message, so that the model reads the person's words last.
        content, outside = recalled + content, (*recalled_outside, *(len(recalled) + place for place in outside))
        if _follows_member(entry, state):
            content, outside = [notice(MEMBERS_WORDS), *content], (0, *(1 + place for place in outside))
        if in_group and entry.kind in ("message", "edit") and entry.caller.role is not Role.OWNER:
            seen[MEMBER_SPOKE] = "yes"
        positions, seen_positions = await self._new_positions(entry, state)
        # Someone else's name is their own text, as their talk in the group is.
        outside += tuple(place for place, (_, is_own) in enumerate(positions, len(content)) if not is_own)
        named = [] if entry.said.forwarded_from else links.find(f"{_own_words(entry)} {spoken}")
        returned = {entry.said.author or "": entry.cost} if entry.kind == "result" else {}
        awaited = {id_ for id_, waits in state.subagents.running.items() if waits}
        is_one_of_several = bool(awaited & returned.keys() and awaited - returned.keys())
        job = entry.job and entry.job.model_copy(update={"mentioned": self.config.job_mentions})
        skill = [self.config.job_skill] if job and self.config.job_skill else []
        suggested, seen_skills = self._suggested_skills(entry, spoken, state)
        yield Input(
            entries=(entry.id,),
            content=content + [block for block, _ in positions] + skill + suggested,
            caller=entry.caller,
            at=entry.received,
            reply_to=message_id if in_group else None,
            awaited=(entry.kind in ("message", "press") or bool(awaited & returned.keys())) and not entry.is_overheard,
            wakes=entry.wakes and not is_one_of_several,
            returned=returned,
            unheard=_unheard(entry.said, own_file),
            quiet_until=entry.received + QUIET_SECONDS if entry.more_may_follow else 0,
            outside=outside,
            seen=seen | seen_positions | seen_skills,
            job=job,
            granted=granted(entry.job, entry.caller) if entry.job else (),
            links=links.digests([*named, *links.find(_written_by_people(entry, chatter))]) + entry.links,
            sites=tuple({links.site_of(host) for url in named if (host := links.host_of(url))}) + entry.sites,
        )

    def _suggested_skills(self, entry: InboxEntry, spoken: str, state: State) -> tuple[list[Block], dict[str, str]]:
        """Returns the block that names skills for a message or a task, each once in a history, and what to note."""
        found = self.config.skills_for(f"{entry.said.text} {spoken}") if entry.kind in ("message", "job") else {}
        new = {
            f"suggested:{name}": line for name, line in found.items() if f"suggested:{name}" not in state.history.seen
        }
        if not new:
            return [], {}
        return [text_block(tag("skills", escape("\n".join(new.values())), note=MAY_FIT))], dict.fromkeys(new, "yes")

    async def _recalled(
        self, entry: InboxEntry, spoken: str, chatter: Sequence[HistoryMessage], state: State
    ) -> tuple[list[Block], tuple[int, ...]]:
        """Returns the blocks that a person's own words recall, and the places of those that are outside content."""
        if entry.kind != "message" or not entry.wakes or entry.said.forwarded_from:
            return [], ()
        hits = await self.recaller.recall(entry, f"{_all_words(entry.said)} {spoken}", state)
        heard = {(each.message_id, each.at) for each in chatter}
        hits = [hit for hit in hits if hit.file or (hit.message_id, hit.at) not in heard]
        hits = [hit for hit in hits if hit.message_id not in state.undone_messages]
        return recall_markup.render(hits, entry.caller.timezone)

    async def _new_positions(self, entry: InboxEntry, state: State) -> tuple[list[tuple[Block, bool]], dict[str, str]]:
        """Returns a block for each live location that moved or ended since the model saw it, and its version.

        Each block comes with whether the location is the caller's own. A history that never held a location, as after
        /new, gets it only while it is shared and for an hour after.
        """
        is_task = entry.job is not None and entry.job.origin == "reminder"
        if not entry.wakes or (entry.conversation.job and not is_task):
            return [], {}
        blocks, seen, now = [], {}, clock.now()
        for each in await self.message_context.live_locations(entry.received):
            name, has_ended = f"location:{each.message_id}", each.until <= now
            version, known = f"{each.description} {has_ended}", state.history.seen.get(name)
            is_this_message = each.message_id == entry.said.message_id and entry.kind == "message"
            if is_this_message:
                known = f"{entry.said.other} False"
            if known or each.until > now - LAST_POSITION_SECONDS:
                seen[name] = version
                if version != known:
                    block = input_markup.position(each, entry.caller.timezone, has_ended=has_ended)
                    blocks.append((block, each.user_id == entry.caller.user_id))
        return blocks, seen


def _follows_member(entry: InboxEntry, state: State) -> bool:
    """Returns whether the owner is to get a turn in an unmarked group whose history holds a member's requests.

    Those were the member's own words in the member's turn. With the owner's rights, they are outside content.
    """
    is_owners = entry.wakes and entry.caller.role is Role.OWNER
    return is_owners and MEMBER_SPOKE in state.history.seen and not state.trust.marked


def _unheard(said: MessageContent, file: FetchedFile | None) -> MessageContent | None:
    """Returns a message that is only a recording, if that was not transcribed."""
    is_recording = said.attachment is not None and said.attachment.kind in ("voice", "video_note") and not said.text
    return said.model_copy(update={"about": None}) if is_recording and file and not file.transcript else None


def _own_words(entry: InboxEntry) -> str:
    """Returns the entry's text if the links in it count as named by a person.

    A task's text does, since it was approved or written with no outside content in view. So does an agent's, unless it
    is marked.
    """
    if entry.kind in ("note", "result") or (entry.job and entry.job.origin == "agent"):
        return "" if entry.outside else entry.said.text
    return _all_words(entry.said) if entry.kind in ("message", "edit", "job") else ""


def _all_words(said: MessageContent) -> str:
    return f"{said.text} {said.plain_words}"


def _written_by_people(entry: InboxEntry, chatter: Sequence[HistoryMessage]) -> str:
    """Returns the texts whose links may be followed without approval.

    It leaves out what people quote of the model's, and a button's label: a URL there may be one that the model
    composed.
    """
    about = entry.said.about
    texts = [_own_words(entry), _all_words(about) if about and not about.is_mine else ""]
    # A poll's or a checklist's links may be followed. What it says of the part replied to may be the model's.
    texts += [entry.said.other or ""] if entry.kind in ("message", "edit") and not (about and about.is_mine) else []
    texts += [entry.job.material] if entry.job and entry.job.origin == "event" else []
    return "\n".join([*texts, *(f"{line.text} {line.plain_words}" for line in chatter)])
