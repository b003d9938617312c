from typing import Annotated

from pydantic import Field

from dormouse.accounts.masking import for_card
from dormouse.reading.mail.fetched_thread import FetchedMail, FetchedThread
from dormouse.sdk import CallContext, Effect, Role, Sentence, ToolResult, tool, translatable
from dormouse.text import shorten
from dormouse.tools.wire import Preview, UnopenedFile
from dormouse_tools.mail import attachments, envelopes, ids, mailbox, sources, structure, threads
from dormouse_tools.mail.attachments import Attachments
from dormouse_tools.mail.mailbox import Mailbox

TEXT_BYTES, OTHERS_TEXT_BYTES = 2_000_000, 800_000
"""How much text is fetched of the mail that was asked for, and of all the others together.

Both must fit, as base64, in the 6 MB with which a function can be invoked.
"""


def _preview(context: CallContext, id: str, full: bool = False, show_codes: bool = False) -> Preview:
    asked = ids.parse(id)
    with mailbox.opened(context, mailbox.account_of(context, asked)) as opened:
        opened.select_for(asked)
        envelope = opened.client.fetch([asked.uid], ["ENVELOPE"]).get(asked.uid, {}).get(b"ENVELOPE")
    if not envelope:
        raise mailbox.gone(asked)
    words = (*envelopes.people(envelope.from_)[:1], for_card(envelopes.text(envelope.subject)))
    return Preview(names={"id": ": ".join(filter(None, words))})


@tool(
    sentence=(
        Sentence(text=translatable("Show the codes and sign-in links in the mail {id}"), when={"show_codes": True}),
        Sentence(text=translatable("Read the mail {id}")),
    ),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    brings_outside_in=True,
    account="mail",
    function="mail_read",
    preview=_preview,
    grants=mailbox.GRANTS + attachments.GRANTS,
    layers=("mail",),
    timeout=90,
    memory=1024,
    result_chars=40_000,
    icon="📧",
    keywords="email e-mail inbox message open conversation attachment invoice verification code",
)
def mail_read(
    context: CallContext,
    id: Annotated[str, Field(max_length=100, description="From mail_search")],
    full: Annotated[bool, Field(description="Also this mail's folded quotes and long links")] = False,
    show_codes: Annotated[bool, Field(description="Only if the person wants its hidden code or link")] = False,
) -> ToolResult:
    """Read a mail with its thread, oldest first. It stays unread.

    Attachments become files of this chat, for telegram_read_attachment or sending.
    """
    asked = ids.parse(id)
    with mailbox.opened(context, mailbox.account_of(context, asked)) as opened:
        thread = threads.around(opened, asked)
        fetched = _fetch(opened, thread, asked, context, show_codes=show_codes)
    mails = [each.model_copy(update={"is_full": full and each.is_asked_for}) for each in fetched]
    file = UnopenedFile(mail_thread=FetchedThread(mails=tuple(mails)).model_dump_json())
    lines = ["[Lines that begin with │ are a mail's own text.]"]
    if thread.left_out:
        lines.append(f"[{thread.left_out} more mails of this thread are left out. mail_search finds them.]")
    if not thread.is_complete:
        lines.append("[Not all of the mailbox could be searched, so the thread may have more mails.]")
    return ToolResult(text="\n".join([*lines, file.marker]), unopened=(file,))


def _fetch(
    opened: Mailbox, thread: threads.Thread, asked: ids.MailId, context: CallContext, *, show_codes: bool
) -> list[FetchedMail]:
    """Fetches the mails folder by folder, beginning with the one that was asked for."""
    files, fetched, folder = Attachments(opened.client, context.conversation.scope), {}, None
    for member in sorted(thread.members, key=lambda each: (each.id != asked, each.folder.name)):
        if member.folder != folder:
            opened.select(folder := member.folder)
        room = TEXT_BYTES if member.id == asked else OTHERS_TEXT_BYTES // (len(thread.members) - 1)
        shows_codes = context.asks_for_codes or (show_codes and member.id == asked)
        if mail := _fetch_one(opened, member, files, room, is_asked_for=member.id == asked, shows_codes=shows_codes):
            fetched[member] = mail
        elif member.id == asked:
            raise mailbox.gone(asked)
    return [fetched[member] for member in thread.members if member in fetched]


def _fetch_one(
    opened: Mailbox, member: threads.Member, files: Attachments, room: int, *, is_asked_for: bool, shows_codes: bool
) -> FetchedMail | None:
    """Returns a mail of the open folder, or None if it has just gone."""
    uid = member.id.uid
    facts = opened.client.fetch([uid], ["BODYSTRUCTURE", "RFC822.SIZE"]).get(uid, {})
    if b"BODYSTRUCTURE" not in facts:
        return None
    body, source = structure.of(facts[b"BODYSTRUCTURE"]), sources.Source(opened.client, uid, room)
    if (data := source.fetch(body, facts[b"RFC822.SIZE"])) is None:
        return None
    notes = files.store(member.id, body, is_asked_for=is_asked_for, shows_codes=shows_codes)
    if source.is_cut:
        size = sum(part.file_size for part in body.leaves() if part.is_text) / attachments.MB
        way = "A mail program shows the rest." if is_asked_for else "mail_read with this id shows more."
        notes.append(f"[Its text is too large ({size:.1f} MB), so only the beginning was fetched. {way}]")
    return FetchedMail(
        id=str(member.id),
        folder=shorten(" ".join(member.folder.name.split()), 100),
        at=member.at,
        source=data,
        notes=tuple(notes),
        is_asked_for=is_asked_for,
        is_draft=member.is_draft,
        shows_codes=shows_codes,
    )
