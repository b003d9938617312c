"""Receives changes to earlier messages: edits, a live location's moves, a checklist's ticks and a poll's result.

Only an edit of a message's words or file starts a turn. The model reads the others with the next message.
"""

from dormouse.credentials.redaction import redact
from dormouse.messaging import history, live_locations
from dormouse.messaging.entry import HistoryMessage, LiveLocation, MessageContent
from dormouse.telegram.menu import parse_command
from dormouse_webhook import connect_answers, descriptions, message_content
from dormouse_webhook.marked_text import Json, Marker
from dormouse_webhook.update_context import UpdateContext
from dormouse_webhook.updates import Chat, Message, Poll

RECEIVED_POLL = "received:"
"""The prefix of a stored poll's id if a person sent it. They may have forwarded one of the bot's, with the same id."""
CHANGE_NOTICES = {
    "checklist_tasks_done": "checklist_message",
    "checklist_tasks_added": "checklist_message",
    "poll_option_added": "poll_message",
    "poll_option_deleted": "poll_message",
}
"""The service messages that report a change, each with the field that holds the changed message."""


def follow(context: UpdateContext, message: Message) -> None:
    """Stores what is needed to follow a new message's changes, if it is a live location or an open poll."""
    poll = message.extras.get("poll")
    if isinstance(poll, dict) and "id" in poll and not poll.get("is_closed"):
        where = history.Poll(conversation=context.conversation, message_id=message.message_id, question="", options=())
        history.record_poll(f"{RECEIVED_POLL}{poll['id']}", where)
    elif message.live_period and not history.find(context.conversation, message.message_id):  # A repeat is stale.
        _store_position(context, message)


def on_edited_message(update_id: int, message: Message) -> None:
    """Records an edit, and tells the agent if the message was or is for the bot."""
    context = UpdateContext(update_id, message.sender, message.chat, message.topic, message.edit_date)
    if not context.is_served:
        return
    old = history.find(context.conversation, message.message_id)
    was_pasted_command = old is not None and parse_command(old.text) is not None  # It was taken as text.
    if parse_command(message.text or message.caption or "") and not was_pasted_command:
        return
    if connect_answers.take_edit(context, message):
        return
    if old and old.last_edit > context.position:  # A repeat must not undo a later edit.
        return
    was_live = old is not None and old.text.startswith(f"[{descriptions.LIVE_LOCATION} (")
    if message.live_period or (was_live and isinstance(message.extras.get("location"), dict)):
        _amend(context, MessageContent(message_id=message.message_id, other=_store_position(context, message)))
        return
    content = message_content.read(message, context.bot, context.caller.timezone)
    if _is_unchanged(old, content, message):
        return
    if "checklist" in message.extras or "poll" in message.extras:
        _tell_quietly(context, old, content.model_copy(update={"about": None}))
    elif (old and not old.is_chatter) or context.is_for_bot(message):
        content = context.with_marked_quote(message, connect_answers.without_withheld_quote(context, content))
        context.send_to_agent("edit", content if _has_new_file(old, content) else _without_file(content))
    _amend(context, content, old)


def on_change_notice(update_id: int, message: Message) -> None:
    """Passes on a service message that says that a checklist or a poll has changed. Any other is ignored."""
    kind = next((kind for kind in CHANGE_NOTICES if isinstance(message.extras.get(kind), dict)), None)
    if kind is None or not (changed := message.extras[kind].get(CHANGE_NOTICES[kind])):
        return
    context = UpdateContext(update_id, message.sender, message.chat, message.topic, message.date)
    if not context.is_served:
        return
    target = Message.model_validate(_with_change(changed, kind, message))
    old = history.find(context.conversation, target.message_id)
    content = message_content.brief(target, context.bot, context.caller.timezone)
    if old and (old.last_edit > context.position or old.digest == content.digest):
        return
    is_whole = "checklist" in target.extras or "poll" in target.extras
    if not is_whole:  # Telegram gives only the id of a message that the bot may no longer read.
        notice = descriptions.describe(kind, message.extras[kind] | {CHANGE_NOTICES[kind]: None}, Marker(None))
        content = MessageContent(message_id=target.message_id, other=redact(notice))
    _tell_quietly(context, old, content)
    if is_whole:
        _amend(context, content)


def on_poll(update_id: int, poll: Poll) -> None:
    """Passes on the result of a poll that a person sent. Telegram reports it when the poll is stopped."""
    if not poll.is_closed or not (where := history.find_poll(f"{RECEIVED_POLL}{poll.id}")):
        return
    chat = Chat(id=where.conversation.chat_id, title="Telegram")
    context = UpdateContext(update_id, chat, Chat(id=chat.id), where.conversation.thread_id, None)
    if not context.is_served or not (old := history.find(context.conversation, where.message_id)):
        return
    state = redact(descriptions.describe("poll", poll.model_dump(), Marker(context.caller.timezone)))
    text = f"{old.text.partition('[poll (')[0]}[{state}]"
    if text != old.text:
        _tell_quietly(context, old, MessageContent(message_id=old.message_id, author=old.name, other=state))
        history.amend(context.conversation, old.message_id, text=text)


def _is_unchanged(old: HistoryMessage | None, content: MessageContent, message: Message) -> bool:
    """Returns whether an edit changes nothing that we show. Telegram also reports a reaction as an edit, at times."""
    if old and old.digest:
        return old.digest == content.digest
    has_words = bool(message.text or message.caption or message.rich_message)
    return not has_words or (old is not None and old.text == content.summary)


def _has_new_file(old: HistoryMessage | None, content: MessageContent) -> bool:
    if old is None or old.is_chatter:
        return True
    return bool(old.digest and content.attachment and (content.attachment.unique_id or "") != old.file_unique_id)


def _without_file(content: MessageContent) -> MessageContent:
    return content.model_copy(update={"attachment": None})


def _with_change(changed: Json, kind: str, notice: Message) -> Json:
    """Returns the changed message with the change in it. The Bot API does not say whether it has that already."""
    change = notice.extras[kind]
    if checklist := changed.get("checklist"):
        tasks = {task["id"]: task for task in (*checklist["tasks"], *change.get("tasks", ()))}
        for id_ in tasks.keys() & change.get("marked_as_done_task_ids", ()):
            if not tasks[id_].get("completion_date"):
                tasks[id_] |= {"completed_by_user": {"first_name": notice.sender.name}, "completion_date": notice.date}
        for id_ in tasks.keys() & change.get("marked_as_not_done_task_ids", ()):
            tasks[id_] = {name: value for name, value in tasks[id_].items() if not name.startswith("complet")}
        return {**changed, "checklist": checklist | {"tasks": list(tasks.values())}}
    if poll := changed.get("poll"):
        id_, options = change["option_persistent_id"], poll["options"]
        if kind == "poll_option_deleted":
            options = [option for option in options if option["persistent_id"] != id_]
        elif all(option["persistent_id"] != id_ for option in options):
            options = [*options, {"text": change["option_text"], "voter_count": 0}]
        return {**changed, "poll": poll | {"options": options}}
    return changed


def _tell_quietly(context: UpdateContext, old: HistoryMessage | None, content: MessageContent) -> None:
    """Gives the agent a message's new state, with no model call and outside the sender's rate.

    In a group, anyone may have added a task or an option, so it is outside content.
    """
    is_private = context.conversation.is_private
    if is_private or (old and not old.is_chatter):
        is_forwarded = old is not None and old.text.startswith("[forwarded from ")
        context.send_to_agent("update", content, wakes=False, outside=is_forwarded or not is_private)


def _store_position(context: UpdateContext, message: Message) -> str:
    """Stores a live location's newest position, and returns its description."""
    marker, location = Marker(context.caller.timezone), message.extras["location"]
    description = redact(descriptions.live_location(location, marker, began=message.date, at=context.at))
    position = LiveLocation(
        message_id=message.message_id,
        name=message.sender.name,
        user_id=message.sender.id,
        description=description,
        at=context.at,
        until=message.date + message.live_period if message.live_period else context.at,
    )
    live_locations.store(context.conversation, position)
    return description


def _amend(context: UpdateContext, content: MessageContent, old: HistoryMessage | None = None) -> None:
    fields = content.history_fields
    if old and old.transcript:
        kept = old.transcript if fields["file_unique_id"] == old.file_unique_id else ""
        fields |= {"text": f"{fields['text']} {kept}".rstrip(), "transcript": kept}
    history.amend(context.conversation, content.message_id or 0, **fields, edited=1, last_edit=context.position)
