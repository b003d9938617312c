"""The records of work that waits or has ended: reminders, approvals, the inbox, sub-agents and calls to computers."""

import json
from collections.abc import Iterator

from dormouse import clock
from dormouse.approvals import store as approvals
from dormouse.approvals.record import Answer, Approval
from dormouse.forgetting import requests
from dormouse.forgetting.requests import ForgetRequest
from dormouse.messaging.entry import InboxEntry
from dormouse.nodes import calls
from dormouse.reminders import agenda, changes
from dormouse.reminders import store as reminders
from dormouse.reminders.checks import Check
from dormouse.reminders.record import Reminder
from dormouse.storage.table import Item, Table, Value
from dormouse_eraser import chat_messages, stored_request, wording
from dormouse_eraser.progress import Progress
from dormouse_eraser.reach import scope_of
from dormouse_eraser.search import Cursors, Search

SENT_REMINDERS = "reminded:"
FROM_PEOPLE = ("message", "edit", "update", "command", "queued command")


def clean_reminders(search: Search, cursor: str) -> Cursors:
    def scrubbed(old: Reminder) -> Reminder:
        text = search.phrases.remove_from(old.text)
        check = old.check and Check.model_validate(search.scrubber.record(old.check.model_dump(mode="json")))
        is_changed_task = (text, check) != (old.text, old.check) and old.mode == "task" and old.status == "active"
        status = "paused" if is_changed_task else old.status  # It must not run on half an instruction.
        creator = old.creator.model_copy(update={"name": search.scrubber.sender_name(old.creator.name)})
        found = search.phrases.remove_from(old.found)
        new = old.but(text=text, check=check, found=found, status=status, creator=creator)
        if old.meetings and (query := search.phrases.remove_from(old.meetings.query)) != old.meetings.query:
            return changes.cancelled(new).but(meetings=old.meetings.model_copy(update={"query": query}))
        return new

    table = Table("reminders")
    for item in table.query("#box = :box AND #id > :after", box=reminders.BOX, after=int(cursor or 0)):
        reminder = Reminder.model_validate_json(item["body"])
        scope, author = reminder.conversation.scope, reminder.author_id
        is_sent_from_here = reminder.sender and reminder.is_live and search.reach.covers_words(author, author)
        if is_sent_from_here or search.reach.covers_words(scope, reminder.creator.user_id):
            if scrubbed(reminder) != reminder:
                search.found(scope, "reminders", search.excerpt(reminder.text))
                if search.removes:
                    reminders.change(reminder.id, scrubbed)
            for run in table.query("#box = :box", box=f"runs:{reminder.id}"):
                _clean(search, scope, "reminders", {"box": run["box"], "id": run["id"]}, run)
            if reminder.meetings and (events := table.get(key := agenda.key(reminder.creator.user_id))):
                _clean(search, scope, "reminders", key, events)
        yield str(item["id"])


def clean_approvals(search: Search, cursor: str) -> Cursors:
    for item in _in_box(approvals.BOX, cursor):
        approval = Approval.model_validate_json(item["body"])
        scope, key = approval.conversation.scope, {"box": item["box"], "id": item["id"]}
        if search.reach.covers_work(scope, approval.caller.user_id):
            if search.removes and search.scrubber.attributes(item, records=("body",)):
                _withdraw(approval, item)
            _clean(search, scope, "approvals", key, item)
        yield item["id"]


def close_other_requests(search: Search, cursor: str) -> Cursors:
    """Closes the unanswered requests to forget the same text, which hold it too."""
    for item in _in_box(requests.BOX, cursor) if search.removes else ():
        if "body" in item and item["id"] != search.reach.request.id:
            other = ForgetRequest.model_validate_json(item["body"])
            is_reached = search.reach.covers_words(other.conversation.scope, other.caller.user_id)
            if is_reached and any(map(search.phrases.are_in, other.texts)) and not requests.choice_for(other.id):
                shown = Progress.model_validate_json(item.get("progress", "{}"))
                chat_messages.replace_preview(other, shown, wording.SUPERSEDED)
                chat_messages.delete_command(other)
                stored_request.close(other.id)
        yield item["id"]


def clean_inbox(search: Search, cursor: str) -> Cursors:
    for item, key, place in _scanned("inbox", ("lane", "id"), cursor):
        lane = item["lane"]
        if lane.startswith(SENT_REMINDERS):
            scope = scope_of(lane.removeprefix(SENT_REMINDERS)) or 0
            if search.reach.covers_words(scope, None):
                _clean(search, scope, "inbox", key, item)
        elif "watch" in item:
            entry = InboxEntry.model_validate_json(item["body"])
            author = entry.caller.user_id if entry.kind in FROM_PEOPLE else None
            is_left_out = entry.by_button or (entry.kind == "command" and not search.removes)  # As /forget itself is.
            if not is_left_out and search.reach.covers_words(entry.conversation.scope, author):
                _clean(search, entry.conversation.scope, "inbox", key, item)
        yield place


def clean_subagents(search: Search, cursor: str) -> Cursors:
    for item, key, place in _scanned("agents", ("chat", "id"), cursor):
        scope = scope_of(item["chat"]) or 0
        if "body" in item and search.reach.covers_work(scope, json.loads(item["body"])["caller"]["user_id"]):
            _clean(search, scope, "agents", key, item)
        yield place


def clean_node_calls(search: Search, cursor: str) -> Cursors:
    """Scrubs the calls that computers have taken. One that waits must run as it was approved."""
    for item, key, place in _scanned("nodes", ("box", "id"), cursor) if search.reach.is_owners_chat else ():
        if item["box"].startswith("calls:") and item["state"] != calls.WAITING:
            _clean(search, search.reach.request.conversation.scope, "nodes", key, item)
        yield place


def _clean(search: Search, scope: int, table: str, key: dict[str, Value], item: Item) -> None:
    if changes := search.scrubber.attributes(item, ("output",), ("body",)):
        search.found(scope, "other")
        search.update(table, key, item, changes)


def _withdraw(approval: Approval, item: Item) -> None:
    """Expires a request whose calls have not run, since they are about to differ from what was shown."""
    notice = Table("inbox").get({"lane": approval.conversation.key, "id": f"answer:{approval.id}"})
    if "answer" not in item or "waiting" in item or (notice and "waiting" in notice):
        key, expired = {"box": item["box"], "id": item["id"]}, Answer(choice="expired", at=clock.now())
        Table("approvals").update(key, "SET #answer = :answer", answer=expired.model_dump_json())
        approvals.notify_conversation(approval, expired.at)
        approvals.answer(approval.id, expired)


def _in_box(box: str, cursor: str) -> Iterator[Item]:
    return Table("approvals").query("#box = :box AND #id > :after", box=box, after=cursor or " ")


def _scanned(table: str, key_names: tuple[str, str], cursor: str) -> Iterator[tuple[Item, dict[str, Value], str]]:
    """Yields each item of a table that follows the cursor, with its key and its own cursor."""
    for item in Table(table).scan(json.loads(cursor) if cursor else None):
        key = {name: item[name] for name in key_names}
        yield item, key, json.dumps(key)
