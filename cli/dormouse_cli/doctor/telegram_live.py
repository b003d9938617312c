"""Tries what the stand-in assumes of Telegram, in the owner's real chat. Every message is deleted again."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable

from telegram import Bot, Message
from telegram import error as errors

from dormouse.configuration.access import ACCESS, Access
from dormouse.log import scrub
from dormouse.runtime import event_loop
from dormouse.storage import config_table
from dormouse.telegram import bot, markdown
from dormouse_cli.connection import Connection
from dormouse_cli.doctor.finding import Finding, Findings, failed, ok

PAUSE_SECONDS = 1.1  # Telegram asks for one message a second.
REPORT = "Telegram differs from what Dormouse expects. Please report this line."
FILE = bytes(range(256))


class Trial:
    """The live checks, one method each. A check's docstring is the line that the user sees."""

    def __init__(self, api: Bot, chat_id: int) -> None:
        self.api, self.chat_id = api, chat_id
        self.sent: list[Message] = []

    async def say(self, text: str, **options: object) -> Message:
        self.sent.append(await self.api.send_message(self.chat_id, text, disable_notification=True, **options))  # type: ignore[arg-type]
        return self.sent[-1]

    async def draft(self) -> bool:
        """A draft with a stop button is shown"""
        return await self.api.send_message_draft(self.chat_id, 1, "Checking…", api_kwargs={"can_stop": True})

    async def formatting(self) -> bool:
        """Formatting after an emoji lands on the right letters"""
        [piece] = markdown.render("🐭 **dormouse** `doctor`")
        message = await self.say(piece.text, entities=bot.entities_of(piece))
        return list(message.parse_entities().values()) == ["dormouse", "doctor"]

    async def length(self) -> bool:
        """4,096 characters fit a message, and one more is refused as too long"""
        await self.say("z" * 4096)
        return await _is_refused(self.say("z" * 4097), "too long")

    async def same_edit(self) -> bool:
        """An edit that changes nothing is refused as not modified"""
        message = await self.say("Checking")
        return await _is_refused(self.api.edit_message_text("Checking", self.chat_id, message.id), "not modified")

    async def reaction(self) -> bool:
        """A reaction is set"""
        return await self.api.set_message_reaction(self.chat_id, (await self.say("Checking")).id, "👍")

    async def table(self) -> bool:
        """A table is sent as a rich message"""
        [piece] = markdown.render("| Check | Result |\n|---|---|\n| table | $x^2$ |")
        content = {"chat_id": self.chat_id, "rich_message": {"html": piece.html}, "disable_notification": True}
        self.sent.append(await self.api.do_api_request("sendRichMessage", content, return_type=Message))
        return "rich_message" in self.sent[-1].to_dict()

    async def file(self) -> bool:
        """A file comes back as it was sent"""
        message = await self.api.send_document(self.chat_id, FILE, filename="check.bin")
        self.sent.append(message)
        return bool(message.document and await (await message.document.get_file()).download_as_bytearray() == FILE)

    async def deletion(self) -> bool:
        """Our own messages can be deleted"""
        return all([await self.api.delete_message(self.chat_id, message.id) for message in self.sent])


async def _is_refused(request: Awaitable[object], words: str) -> bool:
    try:
        await request
    except errors.BadRequest as error:
        return words in error.message.lower()
    return False


def assumptions(connection: Connection) -> Findings:
    """Runs the live checks, and yields each finding as it is made."""
    if (owner_id := config_table.read(Access, ACCESS).owner_id) is None:
        yield failed("There is no owner's chat to try things in.", "Open the link that makes you the owner.")
        return
    findings = _run_checks(Trial(bot.connect(fresh=True), owner_id))
    with contextlib.suppress(StopAsyncIteration):
        while True:
            yield event_loop.run(_next(findings))


async def _next(findings: AsyncIterator[Finding]) -> Finding:
    return await anext(findings)


async def _run_checks(trial: Trial) -> AsyncIterator[Finding]:
    checks: list[Callable[[], Awaitable[bool]]] = [trial.draft, trial.formatting, trial.length, trial.same_edit]
    for check in (*checks, trial.reaction, trial.table, trial.file, trial.deletion):
        try:
            yield ok(f"{check.__doc__}.") if await check() else failed(f"{check.__doc__}: not so.", REPORT)
        except errors.TelegramError as error:
            yield failed(f"{check.__doc__}: {scrub(error.message)}.", REPORT)
        await asyncio.sleep(PAUSE_SECONDS)
