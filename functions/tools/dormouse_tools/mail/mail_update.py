import imaplib
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

from imapclient import FLAGGED, SEEN
from pydantic import Field

from dormouse.accounts import errors
from dormouse.accounts.masking import for_card
from dormouse.i18n import times, tr, tr_plural
from dormouse.sdk import CallContext, Effect, Role, Sentence, ToolError, ToolResult, tool, translatable
from dormouse.tools.wire import NotRunError, Preview
from dormouse_tools.mail import changes, folders, summaries
from dormouse_tools.mail.changes import Outcome
from dormouse_tools.mail.folders import Folder
from dormouse_tools.mail.ids import MailId, parse
from dormouse_tools.mail.mailbox import GRANTS, Mailbox, account_of, opened

MAX_IDS = 100
ACTIONS = "archive, trash, move, flag, unflag, mark_read or mark_unread"
SYNONYMS = {"delete": "trash", "star": "flag", "unstar": "unflag", "seen": "read", "unseen": "unread"}
FLAGS = {
    "flag": (FLAGGED, True, "Flagged"),
    "unflag": (FLAGGED, False, "Unflagged"),
    "read": (SEEN, True, "Marked as read"),
    "unread": (SEEN, False, "Marked as unread"),
}
GONE = Outcome("Not found: already moved or deleted, perhaps by an earlier call. mail_search gives the new id", False)


def preview(context: CallContext, ids: list[str] | str, action: str, folder: str | None = None) -> Preview:
    """Names each mail by its sender and subject."""
    is_move, mails, lines = _action(action, folder) == "move", _parsed(ids), {}
    for own in _by_account(mails):
        with opened(context, account_of(context, own[0])) as mailbox:
            if is_move:
                folders.find(mailbox.folders, folder or "")
            outgoing = (folders.with_use(mailbox.folders, "sent"), folders.with_use(mailbox.folders, "drafts"))
            for source, uids in _by_folder(mailbox, own, to_change=False):
                for each in summaries.fetch(mailbox, uids, is_outgoing=source in outgoing):
                    subject = summaries.field(for_card(each.subject), summaries.SUBJECT_CHARS)
                    when = times.short_time(each.arrived, context.caller.timezone or "UTC")
                    lines[each.id] = " · ".join(filter(None, (each.correspondent, subject, when)))
    if not lines:
        raise ToolError(_report(dict.fromkeys(mails, GONE)))
    # A call's mails are counted as given, since one that is not shown must not go unmentioned.
    missing = [tr("A mail that is no longer there")] if len(lines) < len(mails) else []
    notes = (*(lines[each] for each in mails if each in lines), *missing)
    return Preview(names={"ids": tr_plural("{count} mail", "{count} mails", len(lines))}, notes=notes)


@tool(
    sentence=(
        Sentence(text=translatable("Archive {ids}"), when={"action": "archive"}),
        Sentence(text=translatable("Move {ids} to the trash"), when={"action": "trash"}),
        Sentence(text=translatable("Move {ids} to {folder}"), when={"action": "move"}),
        Sentence(text=translatable("Flag {ids}"), when={"action": "flag"}),
        Sentence(text=translatable("Unflag {ids}"), when={"action": "unflag"}),
        Sentence(text=translatable("Mark {ids} as read"), when={"action": "mark_read"}),
        Sentence(text=translatable("Mark {ids} as read"), when={"action": "mark read"}),
        Sentence(text=translatable("Mark {ids} as unread"), when={"action": "mark_unread"}),
        Sentence(text=translatable("Mark {ids} as unread"), when={"action": "mark unread"}),
        translatable("Move or mark mail: {ids}"),
    ),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    account="mail",
    preview=preview,
    function="mail_read",
    grants=GRANTS,
    layers=("mail",),
    timeout=60,
    icon="🗂",
    keywords="email e-mail inbox archive trash delete move folder label flag star mark read unread spam triage",
)
def mail_update(
    context: CallContext,
    ids: Annotated[list[str], Field(min_length=1, max_length=MAX_IDS)] | str,
    action: Annotated[str, Field(description=ACTIONS, max_length=40)],
    folder: Annotated[str | None, Field(description="For move", max_length=500)] = None,
) -> ToolResult:
    """Archive, trash, move, flag or mark mails. Give all ids in one call. Nothing is deleted for good."""
    action, mails = _action(action, folder), _parsed(ids)
    outcomes: dict[MailId, Outcome] = {}
    for own in _by_account(mails):
        rest = GONE
        try:
            with opened(context, account_of(context, own[0])) as mailbox:
                for source, uids in _by_folder(mailbox, own, to_change=True):
                    place = {uid: mailbox.id_of(uid) for uid in uids}
                    changed = _change(mailbox, source, uids, action, folder or "")
                    outcomes |= {place[uid]: each for uid, each in changed.items()}
        except ToolError as error:
            rest = Outcome(f"Not confirmed, and safe to try again. {error}".removesuffix("."), is_done=False)
        outcomes = dict.fromkeys(own, rest) | outcomes
    text = _report({each: outcomes[each] for each in mails})
    return ToolResult(text=text, is_error=not any(each.is_done for each in outcomes.values()))


def _action(given: str, folder: str | None) -> str:
    """Returns an action's shortest name."""
    words = [word for word in re.findall(r"[^\W_]+", given.lower().removeprefix("mark")) if word != "as"]
    action = SYNONYMS.get("".join(words), "".join(words))
    if action not in ("archive", "trash", "move", *FLAGS):
        raise NotRunError(f"action: give {ACTIONS}. No mail can be deleted for good.")
    if (action == "move") != bool(folder and folder.strip()):
        raise NotRunError("folder: give it with the action move, and with no other.")
    return action


def _parsed(given: list[str] | str) -> list[MailId]:
    return list(dict.fromkeys(parse(each, "ids") for each in ([given] if isinstance(given, str) else given)))


def _by_account(mails: list[MailId]) -> list[list[MailId]]:
    return [[each for each in mails if each.account == id_] for id_ in dict.fromkeys(each.account for each in mails)]


def _by_folder(mailbox: Mailbox, mails: list[MailId], *, to_change: bool) -> Iterator[tuple[Folder, list[int]]]:
    """Opens each folder that still has some of the mails, and yields it with their UIDs."""
    groups = defaultdict(list)
    for each in mails:
        groups[each.folder, each.validity].append(each)
    for group in groups.values():
        source = None
        try:
            with suppress(ToolError):
                source = mailbox.select_for(group[0], to_change=to_change)
        except imaplib.IMAP4.readonly as error:
            raise ToolError(f"The folder is read-only: {error}.") from None
        if source and (uids := changes.present(mailbox, [each.uid for each in group if each.uid < 2**32])):
            yield source, uids


def _change(mailbox: Mailbox, source: Folder, uids: list[int], action: str, folder: str) -> dict[int, Outcome]:
    try:
        if action in FLAGS:
            flag, is_on, words = FLAGS[action]
            return changes.set_flag(mailbox, uids, flag, words, is_on=is_on)
        if action == "move":
            return changes.move(mailbox, uids, source, folders.find(mailbox.folders, folder))
        target = changes.folder_for(mailbox, "trash" if action == "trash" else "archive")
        return changes.move(mailbox, uids, source, target)
    except ToolError as error:
        return dict.fromkeys(uids, Outcome(f"Not moved. {error}".removesuffix("."), is_done=False))
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error as error:
        return dict.fromkeys(uids, Outcome(errors.with_answer("Refused.", str(error)).removesuffix("."), is_done=False))


def _report(outcomes: dict[MailId, Outcome]) -> str:
    """Returns a line for each kind of outcome, with its mails."""
    groups = defaultdict(list)
    for mail, outcome in outcomes.items():
        groups[outcome.words].append(f"{mail} (now {outcome.new_id})" if outcome.new_id else str(mail))
    return "\n".join(f"{words} ({len(mails)}): {', '.join(mails)}" for words, mails in groups.items())
