"""The messages of the eraser. Only the preview repeats the text, and the history records none of them."""

from dormouse.forgetting import MARK
from dormouse.i18n import tr, tr_plural, translatable
from dormouse.runtime import env_vars
from dormouse.telegram.pieces import Piece, keyboard
from dormouse.text import shorten
from dormouse_eraser.progress import Kind, Remark
from dormouse_eraser.reach import Reach

RECOVERY_DAYS = 35
MANY = 100
TEXT_CHARS = 60
STORES_OF_TEXT = ("memory", "history", "reminders")
LOOKING = translatable("🧽 There is a lot to look through. The preview will follow.")
WORKING = translatable("🧽 Forgetting it now. I will tell you when it is done.")
CLOSED = translatable("🧽 This preview is closed. Nothing was removed.")
SUPERSEDED = translatable("🧽 This preview is closed, since another one was answered.")
FAILED = translatable(
    "🧽 Something kept going wrong, so I could not finish. Some of it may still be stored. Please try again."
)
TOO_MANY = translatable(
    "🧽 That is more requests to forget than I take from one person in a day. Please try again tomorrow."
)

STORES: dict[Kind, str] = {
    "memory": translatable("Memory files"),
    "versions": translatable("Earlier versions of memory files"),
    "history": translatable("Messages in the history and its search index"),
    "journal": translatable("Steps of conversations, with their summaries"),
    "calls": translatable("Tool records"),
    "reminders": translatable("Reminders and tasks (such a task is paused)"),
    "lists": translatable("Lists"),
    "files": translatable("Files (deleted whole)"),
    "workspace": translatable("Workspace files (deleted whole, unless plain text)"),
    "instructions": translatable("Your instructions, with their versions and copies"),
    "names": translatable("Names (one from Telegram comes back with the next message)"),
    "other": translatable("Other records and working copies"),
}
REMARKS: dict[Remark, str] = {
    "others": translatable("Messages that are not yours to remove: {count}. My owner can remove them."),
    "unreadable": translatable("Files that I could not search: {count}."),
    "git": translatable("The history of git repositories in the workspace, which I do not search."),
    "workspace": translatable("The workspace, which I could not search."),
    "skills": translatable("Skills and their earlier versions that hold it: {count}."),
    "events": translatable("An instruction in /events holds it."),
    "permissions": translatable("A rule in /permissions holds it."),
    "seeds": translatable("A task in default-reminders.json holds it."),
}


def preview(reach: Reach) -> Piece:
    """Returns what would go, by store, with the buttons."""
    progress, id_ = reach.progress, reach.request.id
    texts = ", ".join(f"“{shorten(' '.join(text.split()), TEXT_CHARS)}”" for text in reach.request.texts)
    parts = [tr("🧽 Forget {texts}? Nothing is removed until you tap, and it cannot be undone.", texts=texts)]
    if reach.request.marked:
        parts.append(tr("⚠️ This conversation holds text from outside. Tap only if you asked for this."))
    parts.append(_counts(tr("In this chat:"), progress.counts))
    parts.append(_counts(tr("In groups, whoever wrote it:"), progress.in_groups))
    parts.append(_list(tr("For example:"), [sample for kind, sample in progress.samples if kind in STORES_OF_TEXT]))
    parts.append(_list(tr("Files:"), [sample for kind, sample in progress.samples if kind not in STORES_OF_TEXT]))
    if progress.counts.get("history", 0) > MANY:
        parts.append(
            tr("⚠️ That is in a great many messages. If you meant something narrower, cancel and give more words.")
        )
    effect = tr("Each passage becomes {mark}, and what is around it stays.", mark=MARK)
    parts += [f"{effect} {_how_far(reach)}", _out_of_reach(reach)]
    choices = {tr("Forget"): f"/forget {id_} here"} if progress.counts else {}
    if progress.in_groups:
        choices[tr("Forget, in groups too")] = f"/forget {id_} groups"
    buttons = keyboard([choices, {tr("Cancel"): f"/forget {id_} cancel"}])
    return Piece(text="\n\n".join(filter(None, parts)), buttons=buttons)


def nothing_found(reach: Reach) -> Piece:
    text = tr("🧽 I found nothing to remove. I look for whole words, in any case and spacing.") + f" {_how_far(reach)}"
    return Piece(text="\n\n".join(filter(None, [text, _list(tr("What stays:"), _remarks(reach))])))


def done(reach: Reach, *, is_complete: bool) -> Piece:
    text = tr("🧽 Forgotten. I have removed it, and no longer see it where it was.")
    if not is_complete:
        text = tr(
            "🧽 I have removed it, but it kept being written again while I worked. Send /forget once more to check."
        )
    return Piece(text=f"{text}\n\n{_out_of_reach(reach)}")


def _how_far(reach: Reach) -> str:
    if reach.is_owners_chat:
        return tr("Other people's private chats are left alone.")
    level = reach.level(reach.request.conversation.scope)
    if level == "shared":
        return tr("You said it first here, so this covers your own words, and what I wrote or noted in this group.")
    if level == "own":
        return tr(
            "This covers only your own messages, files and reminders in this group, since you did not say it first."
        )
    if reach.request.conversation.is_private:
        return tr(
            "This covers this chat, and what my owner's searches copied from it. For a group, send /forget there."
        )
    return tr("This covers this group, whoever wrote it.")


def _out_of_reach(reach: Reach) -> str:
    lines = [
        *_remarks(reach),
        tr("Telegram's own copy. Delete those messages: a reply to one shows it to me again."),
        tr(
            "Backups: the automatic ones for {days} days, and downloaded ones until they are deleted.",
            days=RECOVERY_DAYS,
        ),
        tr_plural(
            "Logs, if an error quoted it, for {count} day.",
            "Logs, if an error quoted it, for {count} days.",
            int(env_vars.LOG_DAYS()),
        ),
        tr("What the model's provider, a site or another service was sent."),
        tr("Other wordings or parts of it, and pictures or sound that were never put into words."),
    ]
    return _list(tr("What I cannot reach:"), lines)


def _remarks(reach: Reach) -> list[str]:
    return [tr(REMARKS[remark], count=count) for remark, count in reach.progress.remarks.items()]


def _counts(heading: str, counts: dict[Kind, int]) -> str:
    return _list(heading, [f"{tr(label)}: {counts[kind]:,}" for kind, label in STORES.items() if kind in counts])


def _list(heading: str, lines: list[str]) -> str:
    return "\n• ".join([heading, *lines]) if lines else ""
