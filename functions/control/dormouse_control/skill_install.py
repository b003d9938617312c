"""Installs a skill in two steps: an isolated function opens it for a preview, and a tap stores just what was shown."""

import hashlib
import json
import uuid

from botocore.exceptions import BotoCoreError

from dormouse import clock
from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.i18n import tr
from dormouse.library import foreign_skills, prompt_content, skill_notes, skills
from dormouse.library.documents import StaleError
from dormouse.library.skill_package import MAX_ARCHIVE_BYTES, OPENER, SkillPackage
from dormouse.messaging.entry import Attachment, InboxEntry
from dormouse.network import rule_store
from dormouse.runtime import aws
from dormouse.storage import bucket, config_table
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError
from dormouse.telegram.pieces import CLOSE
from dormouse.text import shorten
from dormouse.tools.handover import ChatFile, Handover
from dormouse.tools.spec import function_name
from dormouse.tools.wire import CallContext, Invocation, ToolResult
from dormouse_control import skill_views
from dormouse_control.command_io import CommandReply, UsageError

PREFIX = "results/skills/"
URL_SECONDS = 60
OPEN_SECONDS = 28  # With the wait for its start, less than a command may take.
START_SECONDS = 8


async def preview(entry: InboxEntry, url: str, choice: str) -> CommandReply:
    """Opens a link or the command's file, keeps what it holds, and returns the question whether to install that."""
    file = None if url else entry.said.attachment
    handover = Handover(chat_file=await _uploaded(file)) if file else Handover(web=rule_store.load())
    package = _opened(entry, handover, {"url": url, "choice": choice})
    if package.choices:
        names = shorten(", ".join(package.choices), 3000)
        text = tr(
            "It holds several skills: {names}.\n\n"
            "Send the command again, with one of these names at its end. For a file, send it as a reply to that.",
            names=names,
        )
        return CommandReply(text)
    folder = _checked(package)
    name = folder.listing.name
    if (old := skills.read(name)) is None:
        skills.make_sure_of_room(name)
    body = package.model_copy(update={"replaces": old.version if old else 0}).model_dump_json().encode()
    bucket.put(f"{PREFIX}{(digest := hashlib.sha256(body).hexdigest()[:32])}.json", body)
    notes = list(folder.warnings)
    if package.left_out:
        notes.append(
            tr("Links and credential files are left out: {files}.", files=shorten(", ".join(package.left_out), 300))
        )
    if old or name in prompt_content.shipped():
        notes.append(tr("It replaces the skill of that name."))
    notes.append(tr("I follow a skill as I do your own instructions, in every chat. Install only what you trust."))
    text = skill_views.description(folder.listing, folder.files, notes)
    choices = {tr("Install"): f"/skills confirm {digest}", tr("Cancel"): CLOSE}
    return CommandReply(text, ({tr("Read all of it"): f"/skills preview {digest}"}, choices))


def whole(digest: str) -> CommandReply:
    folder = _checked(_kept(digest))
    return skill_views.as_file(folder.listing.name, folder.files)


def confirm(digest: str) -> str:
    """Stores a skill that was previewed. Safe to repeat."""
    package = _kept(digest)
    folder = _checked(package)
    name = folder.listing.name
    try:
        skills.write(folder, package.replaces)
    except StaleError:
        raise UsageError(
            tr("The skill {name} has changed since that preview. Send /skills install again.", name=name)
        ) from None
    plugins = config_table.read(Plugins, PLUGINS)
    lines = [tr("Installed {name}. It applies from the next message.", name=name)]
    if name in plugins.skills_disabled:
        lines = [tr("Installed {name}. It is off until you send /skills enable {name}.", name=name)]
    if skill_notes.scripts(folder.files) and not plugins.tool_groups.get("bash"):
        lines.append(tr(skill_views.NEEDS_WORKSPACE))
    return " ".join(lines)


def _checked(package: SkillPackage) -> skills.Folder:
    files = package.decoded()
    if prompt_content.SKILL_FILE not in files:
        raise UsageError(tr("I found no such skill there: it would be a folder with a SKILL.md."))
    return foreign_skills.adapt(package.folder_name, files)


def _kept(digest: str) -> SkillPackage:
    body = bucket.get(f"{PREFIX}{digest}.json") if digest.isalnum() and len(digest) == 32 else None
    if body is None:
        raise UsageError(tr("That preview has expired. Send /skills install again."))
    return SkillPackage.model_validate_json(body)


async def _uploaded(file: Attachment) -> ChatFile:
    """Copies a file from Telegram to the bucket, unopened."""
    if (file.size or 0) > MAX_ARCHIVE_BYTES:
        raise UsageError(
            tr("That file is over the {size} MB that Telegram lets me fetch.", size=MAX_ARCHIVE_BYTES // 2**20)
        )
    try:
        remote = await bot.call(lambda api: api.get_file(file.file_id))
        data = bytes(await bot.call(lambda _: remote.download_as_bytearray()))
    except RefusedError:
        raise UsageError(tr("Telegram would not give me that file. Send it again.")) from None
    bucket.put(key := f"{PREFIX}{uuid.uuid4().hex}.upload", data)
    return ChatFile(path=file.name, url=bucket.download_url(key, URL_SECONDS))


def _opened(entry: InboxEntry, handover: Handover, arguments: dict[str, str]) -> SkillPackage:
    overflow = f"{PREFIX}{uuid.uuid4().hex}.result"
    call = Invocation(
        tool=OPENER,
        arguments=arguments,
        context=CallContext(call_id=entry.id, conversation=entry.conversation, caller=entry.caller, handover=handover),
        start_by=clock.now() + 2 * START_SECONDS,
        overflow_url=bucket.upload_url(overflow, URL_SECONDS),
    )
    try:
        answer = aws.invoke_when_active(
            aws.client("lambda", once_within=OPEN_SECONDS),
            START_SECONDS,
            FunctionName=aws.function_name(function_name(OPENER, isolated=True)),
            Payload=json.dumps(call.model_dump()).encode(),
            TenantId=uuid.uuid4().hex,  # No archive can leave anything behind for the next.
        )
        result = ToolResult.model_validate_json(answer["Payload"].read())
        if result.overflowed:
            result = ToolResult.model_validate_json(bucket.get(overflow) or b"")
        if result.is_error:
            raise UsageError(
                tr("Nothing was installed. {reason}", reason=shorten(result.text.removeprefix("url: "), 500))
            )
        return SkillPackage.model_validate_json(result.text)
    except (BotoCoreError, ValueError):
        raise UsageError(tr("I could not open that in time, so nothing was installed. Please try again.")) from None
