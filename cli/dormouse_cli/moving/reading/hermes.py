"""Reads a home of Hermes Agent."""

import hashlib
import re
from datetime import datetime
from typing import Any

from dormouse.formats import front_matter
from dormouse.library import foreign_skills
from dormouse.library.prompt_content import SKILL_FILE
from dormouse_cli.moving.found import OWNER, Job, Schedule, Skill, Text
from dormouse_cli.moving.reading import hermes_chats, values
from dormouse_cli.moving.reading.reader import Reader
from dormouse_cli.moving.reading.source import UnreadableError, name_of

RULES = ("SOUL.md", ".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md")
STOCK = "It ships with Hermes, for its tools. To have it anyway, zip it and send it with /skills install."


def read(reader: Reader) -> None:
    source, found = reader.source, reader.found
    config = values.mapping(reader.data("Settings", source.in_home("config.yaml")))
    found.secrets |= values.secrets_in(config)
    found.zone = values.text(config, "timezone")
    found.servers = {name: values.mapping(each) for name, each in values.mapping(config, "mcp_servers").items()}
    found.disabled_skills = set(map(values.text, values.listing(config, "skills", "disabled")))
    if model := values.text(config, "model") or values.text(config, "model", "default"):
        found.leave("Settings", f"The model {model}", "/model chooses one here.")
    reader.add_rules(map(source.in_home, RULES))
    found.profile = _entries(reader, "USER.md")
    found.memories += filter(None, [_entries(reader, "MEMORY.md")])
    reader.add_memories(source.in_home("memories"), found.folder)
    listed = reader.data("Jobs", source.in_home("cron/jobs.json"))
    jobs = [values.mapping(each) for each in (listed if isinstance(listed, list) else values.listing(listed, "jobs"))]
    for place, job in enumerate(jobs, 1):
        id_ = values.text(job, "id") or str(place)
        with reader.trying("Jobs", name := values.text(job, "name") or f"Job {id_}"):
            found.jobs.append(_job(id_, name, job))
    reader.add_skills(source.in_home("skills"))
    _leave_stock_skills(reader, {name for job in jobs for name in _skills_of(job)})
    _read_access(reader, config)
    hermes_chats.read(reader)
    for profile in source.children(source.in_home("profiles")):
        source.reasons[profile] = "It is a home of its own. To add it, import that folder."


def _entries(reader: Reader, name: str) -> Text | None:
    """Returns a memory file with its entries as paragraphs."""
    file = reader.text("Memory", reader.source.in_home(f"memories/{name}"), f"{reader.found.folder}/{name}")
    return file and Text(
        file.source, re.sub(r"\s*^[ \t]*§[ \t]*$\s*", "\n\n", file.text, flags=re.MULTILINE).strip() + "\n", file.path
    )


def _leave_stock_skills(reader: Reader, needed: set[str]) -> None:
    """Leaves the skills that came with Hermes, unless a job names one or its checksum shows an edit."""
    found, manifest = reader.found, reader.text("Skills", reader.source.in_home("skills/.bundled_manifest"))
    sums = dict(line.strip().partition(":")[::2] for line in (manifest.text if manifest else "").splitlines())
    stock = {each.source: name for each in found.skills if (name := _name(each)) in sums}
    same = {
        each.source for each in found.skills if each.source in stock and _checksum(each) == sums[stock[each.source]]
    }
    for skill in [each for each in found.skills if each.source in stock]:
        # If none matches, this version of Hermes makes its checksums another way, and they show nothing.
        is_edited = bool(same) and bool(sums[stock[skill.source]]) and skill.source not in same
        if not is_edited and foreign_skills.slug(stock[skill.source]) not in needed:
            found.skills.remove(skill)
            found.leave("Skills", skill.source, STOCK)


def _name(skill: Skill) -> str:
    try:
        return front_matter.parse(skill.files[SKILL_FILE].decode(errors="replace")).line("name") or name_of(
            skill.source
        )
    except front_matter.FrontMatterError:
        return name_of(skill.source)


def _checksum(skill: Skill) -> str:
    parts = (path.encode() + skill.files[path] for path in sorted(skill.files, key=lambda each: each.split("/")))
    return hashlib.md5(b"".join(parts), usedforsecurity=False).hexdigest()


def _skills_of(job: dict[str, Any]) -> list[str]:
    names = values.listing(job, "skills") or values.listing(job, "skill")
    return [foreign_skills.slug(name_of(values.text(each))) for each in names]


def _job(id_: str, name: str, job: dict[str, Any]) -> Job:
    text = "\n\n".join(
        filter(None, (*(f"Follow the skill {each}." for each in _skills_of(job)), values.text(job, "prompt")))
    )
    if job.get("no_agent") or not text:
        raise UnreadableError(
            "It runs a program on the old computer." if job.get("script") else "It has no text, or is damaged."
        )
    times, completed = values.number(job, "repeat", "times"), values.number(job, "repeat", "completed") or 0
    runs_left = int(times - completed) if times else None
    if job.get("state") == "completed" or (runs_left is not None and runs_left <= 0):
        raise UnreadableError("It has had all its runs.")
    chat, note = _destination(job)
    script = f"Its script {values.text(job, 'script')} is not run here." if job.get("script") else ""
    is_telegram = values.text(job, "origin", "platform") == "telegram"
    creator = (
        values.telegram_chat(values.at(job, "origin", "user_id") or values.at(job, "origin", "chat_id"))
        if is_telegram
        else None
    )
    is_unknown = values.text(job, "origin", "platform") not in ("", "cli") and (creator or (-1,))[0] < 0
    rights = "Who set it is not known. It has your rights, so read it before you resume it." if is_unknown else ""
    return Job(
        id=id_,
        name=name,
        title=values.text(job, "name"),
        text=text,
        schedule=_schedule(job, runs_left),
        chat_id=chat[0],
        thread_id=chat[1],
        user_id=max((creator or chat)[0], OWNER),
        is_on=job.get("enabled") is not False and job.get("state") != "paused",
        model=values.text(job, "model"),
        notes=tuple(filter(None, (note, script, rights))),
    )


def _destination(job: dict[str, Any]) -> tuple[tuple[int, int | None], str]:
    targets = list(map(values.text, values.listing(job, "deliver"))) or ["origin"]
    origin = values.mapping(job, "origin")
    address = ":".join(filter(None, (values.text(origin, key) for key in ("platform", "chat_id", "thread_id"))))
    targets = [address or "local" if each == "origin" else each for each in targets]
    for target in targets:
        if target.startswith("telegram"):
            return values.telegram_chat(target) or (OWNER, None), "It writes to only one of its chats." if len(
                targets
            ) > 1 else ""
    if targets == ["local"]:
        return (OWNER, None), "Its result went to no chat. Here it goes to yours."
    return (OWNER, None), f"It wrote to {targets[0].partition(':')[0]}. Here it writes to your chat."


def _schedule(job: dict[str, Any], runs_left: int | None) -> Schedule:
    given = values.mapping(job, "schedule")
    zone = values.text(given, "tz") or values.text(given, "timezone") or values.text(job, "timezone")
    if cron := values.text(given, "expr"):
        if len(fields := cron.split()) == 6:  # Its seconds come last.
            cron = " ".join([fields[5], *fields[:5]])
        return Schedule(cron=cron, zone=zone, runs_left=runs_left)
    if (minutes := values.number(given, "minutes")) and minutes > 0:
        return Schedule(
            every_seconds=minutes * 60, at=values.moment(job.get("next_run_at")), zone=zone, runs_left=runs_left
        )
    if (at := values.moment(run_at := values.text(given, "run_at"))) is None:
        raise UnreadableError("Its schedule cannot be read.")
    is_local = values.number(run_at) is None and datetime.fromisoformat(run_at).tzinfo is None
    return Schedule(local_time=run_at, zone=zone) if is_local else Schedule(at=at, zone=zone)


def _read_access(reader: Reader, config: dict[str, Any]) -> None:
    source, found = reader.source, reader.found
    places = (("gateway", "platforms", "telegram", "extra"), ("platforms", "telegram", "extra"), ("telegram",))
    for telegram in (values.mapping(config, *place) for place in places):
        reader.allow(values.listing(telegram, "allow_from"))
        listens = "It answers when mentioned. /listen on, sent there, has it read all."
        reader.allow(
            values.listing(telegram, "group_allowed_chats"), listens if telegram.get("require_mention") is False else ""
        )
        for sender in values.listing(telegram, "group_allow_from"):
            found.leave(
                "People and groups",
                f"{values.text(sender)}, in groups only",
                "Everyone in an allowed group can use the bot there.",
            )
    for path in ("pairing/telegram-approved.json", "platforms/pairing/telegram-approved.json"):
        paired = reader.data("People and groups", source.in_home(path))
        reader.allow(paired if isinstance(paired, list) else values.mapping(paired))
    if source.exists(source.in_home(".env")):
        reason = "That file is not opened. Send them links from /invite, and /allow in each group."
        found.leave("People and groups", "Anyone who is listed only in .env", reason)
