"""Reads a checkout of hamroh, with its database."""

from typing import Any

from dormouse.reminders.default_tasks import REFLECTION
from dormouse.tools.tool_names import HAMROH_REMINDER
from dormouse_cli.moving.found import OWNER, Job, Message, Schedule
from dormouse_cli.moving.reading import databases, values
from dormouse_cli.moving.reading.reader import DAMAGED, Reader
from dormouse_cli.moving.reading.source import UnreadableError

DATABASES = ("data/hamroh.db", "hamroh.db")
BUILT_IN = "Dormouse has its own self-reflection, which runs daily."


def read(reader: Reader) -> None:
    source = reader.source
    reader.add_rules([source.in_home("prompts/project.md")])
    for folder in ("memories", "data/memories"):
        reader.add_memories(source.in_home(folder), "memories", endings=("",))
    reader.add_skills(source.in_home("skills"))
    _read_plugins(reader, values.mapping(reader.data("Settings", source.in_home("plugins.json"))))
    for path in ("access.json", "data/access.json"):
        _read_access(reader, values.mapping(reader.data("People and groups", source.in_home(path))))
    defaults = values.listing(reader.data("Jobs", source.in_home("default-reminders.json")), "reminders")
    for entry in map(values.mapping, defaults):
        with reader.trying("Jobs", name := values.text(entry, "name")):
            reader.found.jobs.append(_default_job(name, entry))
    if path := next((each for each in map(source.in_home, DATABASES) if source.exists(each)), ""):
        with reader.trying("History", path), databases.opened(source, path) as database:
            _read_reminders(reader, database, {values.text(each, "name") for each in defaults})
            _read_messages(reader, database)


def _read_plugins(reader: Reader, plugins: dict[str, Any]) -> None:
    found = reader.found
    found.secrets |= values.secrets_in(plugins)
    found.servers = {values.text(each, "name"): values.mapping(each) for each in values.listing(plugins, "mcps")}
    found.disabled_skills = set(map(values.text, values.listing(plugins, "skills_disabled")))
    found.disabled_tools = list(map(values.text, values.listing(plugins, "builtin_tools_disabled")))
    for group, is_on in values.mapping(plugins, "tool_groups").items():
        if is_on:
            found.leave("Settings", f"The tool group {group}", f"An import turns no tools on. /tools {group} on does.")


def _read_access(reader: Reader, access: dict[str, Any]) -> None:
    listed = [*values.listing(access, "allowed_users"), *values.listing(access, "allowed_chats")]
    if access.get("policy") in ("allowlist", "open"):
        reader.allow([*listed, *(["*"] if access["policy"] == "open" else [])])
    else:
        for each in listed:
            reader.found.leave(
                "People and groups", values.text(each), "The policy was owner_only, so they were not served."
            )


def _default_job(name: str, entry: dict[str, Any]) -> Job:
    given = entry.get("text")
    text = "\n".join(map(values.text, given)) if isinstance(given, list) else values.text(given)
    if name == REFLECTION.name:
        raise UnreadableError(BUILT_IN)
    if not (text and values.text(entry, "cron")):
        raise UnreadableError("It has no text or no schedule.")
    return Job(
        id=f"default:{name}",
        name=name,
        title=name,
        text=text,
        schedule=Schedule(cron=values.text(entry, "cron"), zone="UTC"),
        chat_id=(values.telegram_chat(entry.get("chat")) or (OWNER,))[0],
        is_on=entry.get("enabled") is not False,
    )


def _read_reminders(reader: Reader, database: databases.Database, defaults: set[str]) -> None:
    ended = 0
    for row in database.rows("reminders", "id chat_id user_id text trigger_at cron_expr status auto_seed_key", "id"):
        text, seed = values.text(row, "text"), values.text(row, "auto_seed_key")
        if values.text(row, "status") in ("sent", "cancelled"):
            ended += 1
            continue
        title = text.removeprefix(HAMROH_REMINDER).strip().removeprefix("Goal:").strip().partition("\n")[0][:60]
        with reader.trying("Jobs", name := f"Reminder {values.text(row, 'id')}: {title}"):
            if REFLECTION.name in seed:
                raise UnreadableError(BUILT_IN)
            if any(seed.startswith(f"committed:{each}:") for each in defaults):
                raise UnreadableError("It is hamroh's copy of an entry in default-reminders.json.")
            reader.found.jobs.append(_job(name, text, row))
    if ended:
        reader.found.leave("Jobs", f"Reminders that were sent or cancelled: {ended:,}", "They are over.")


def _job(name: str, text: str, row: dict[str, Any]) -> Job:
    cron, at = values.text(row, "cron_expr"), values.moment(row.get("trigger_at"))
    if not (text and (cron or at)):
        raise UnreadableError("It has no text or no schedule.")
    return Job(
        id=values.text(row, "id"),
        name=name,
        text=text,
        schedule=Schedule(cron=cron, zone="UTC") if cron else Schedule(at=at),
        chat_id=(values.telegram_chat(row.get("chat_id")) or (OWNER,))[0],
        user_id=max((values.telegram_chat(row.get("user_id")) or (OWNER,))[0], OWNER),
    )


def _read_messages(reader: Reader, database: databases.Database) -> None:
    skipped = reader.found.skipped_messages
    columns = "chat_id user_id first_name username timestamp text deleted direction"
    for row in database.rows("messages", columns, "timestamp message_id"):
        chat, user = values.telegram_chat(row.get("chat_id")), values.telegram_chat(row.get("user_id"))
        at, text = values.moment(row.get("timestamp")), values.text(row, "text")
        if row.get("deleted") or not text:
            skipped["deleted or empty messages"] += 1
        elif chat is None or at is None:
            skipped[DAMAGED] += 1
        else:
            name = values.text(row, "first_name") or values.text(row, "username")
            reader.add_message(
                Message(chat[0], at, text, row.get("direction") == "out", user[0] if user else None, name)
            )
