"""Reads OpenClaw's scheduled jobs and its heartbeat."""

import re
from dataclasses import replace
from typing import Any

from dormouse_cli.moving.found import OWNER, Job, Schedule
from dormouse_cli.moving.reading import databases, values
from dormouse_cli.moving.reading.reader import Reader
from dormouse_cli.moving.reading.source import UnreadableError, joined

UNITS = {"ms": 0.001, "s": 1, "m": 60, "": 60, "h": 3600, "d": 86_400}
HEARTBEAT = "Go through this checklist. If nothing needs attention, call stay_silent."
NO_TASK = re.compile(
    r"<!--.*?-->|\A---\n.*?\n---|(?m:^[ \t]*(?:#[^\n]*|```[^\n]*|[-*+](?: \[[ xX]?\])?[ \t]*)$)", re.DOTALL
)


def read(reader: Reader, settings: dict[str, Any], agent: str, workspace: str | None) -> None:
    stored, has_heartbeat = _stored_jobs(reader), False
    file = reader.text("Jobs", joined(workspace, "HEARTBEAT.md")) if workspace is not None else None
    checklist = file.text if file else ""
    for id_, job in stored.items():
        name = values.text(job, "name") or f"Job {id_}"
        with reader.trying("Jobs", name):
            is_main = values.text(job, "agentId") in ("", agent)
            if values.text(job, "payload", "kind") == "heartbeat":
                has_heartbeat |= is_main
                job |= {
                    "payload": {
                        "text": _heartbeat_text(values.text(job, "scratch") or checklist if is_main else "", "")
                    }
                }
            elif scratch := values.text(job, "scratch"):
                job |= {"payload": values.mapping(job, "payload") | {"scratch": scratch}}
            reader.found.jobs.append(_job(id_, name, job, is_main=is_main))
    heartbeat = values.mapping(settings, "heartbeat")
    if (file or heartbeat) and not has_heartbeat:
        with reader.trying("Jobs", "The heartbeat"):
            reader.found.jobs.append(_heartbeat(heartbeat, checklist))


def _stored_jobs(reader: Reader) -> dict[str, dict[str, Any]]:
    """Returns the jobs by their ids. The database's win over the file's, from which they were migrated."""
    source = reader.source
    listed = reader.data("Jobs", source.in_home("cron/jobs.json"))
    listed = listed if isinstance(listed, list) else values.listing(listed, "jobs")
    jobs: dict[str, dict[str, Any]] = {}
    for place, each in enumerate(listed, 1):
        id_ = values.text(each, "id") or values.text(each, "jobId") or str(place)
        jobs[f"{id_}-{place}" if id_ in jobs else id_] = values.mapping(each)
    if source.exists(path := source.in_home("state/openclaw.sqlite")):
        with reader.trying("Jobs", path), databases.opened(source, path) as database:
            scratch = {
                values.text(row, "job_id"): row.get("content")
                for row in database.rows("cron_job_scratch", "job_id content")
            }
            for row in database.rows("cron_jobs", "job_id enabled job_json state_json"):
                id_, job = values.text(row, "job_id"), values.mapping(reader.record(row.get("job_json")))
                state = reader.record(row["state_json"]) if row.get("state_json") else job.get("state")
                jobs[id_] = job | {
                    "enabled": bool(row.get("enabled", job.get("enabled", True))),
                    "state": state,
                    "scratch": scratch.get(id_),
                }
    return jobs


def _job(id_: str, name: str, job: dict[str, Any], *, is_main: bool) -> Job:
    payload = values.mapping(job, "payload")
    if not (text := values.text(payload, "message") or values.text(payload, "text")):
        runs_code = values.text(payload, "kind") in ("command", "script")
        raise UnreadableError(
            "It runs a program on the old computer." if runs_code else "It has no text, or is damaged."
        )
    delivery = values.mapping(job, "delivery") or payload | {"mode": "none" if payload.get("deliver") is False else ""}
    asked_in = re.search(r"telegram:(?:\w+:)*?(-?[1-9][0-9]{0,15}(?::topic:[0-9]+)?)$", values.text(job, "sessionKey"))
    if asked_in and not values.text(delivery, "to"):
        delivery = delivery | {"to": asked_in[1]}
    chat_id, thread_id, note = _destination(delivery, values.text(delivery, "channel"))
    notes = (note, "" if is_main else f"It was the agent {values.text(job, 'agentId')}'s.")
    return Job(
        id=id_,
        name=name,
        title=values.text(job, "name"),
        text="\n\n".join(filter(None, (text, values.text(payload, "scratch")))),
        schedule=_schedule(job),
        chat_id=chat_id,
        thread_id=thread_id,
        user_id=max(int(asked_in[1].partition(":")[0]) if asked_in else chat_id, OWNER),
        is_on=job.get("enabled") is not False,
        model=values.text(payload, "model"),
        notes=tuple(filter(None, notes)),
    )


def _destination(delivery: dict[str, Any], channel: str) -> tuple[int, int | None, str]:
    """Returns the chat and topic that a job writes to here, and a note if that is not where it wrote."""
    mode, to = values.text(delivery, "mode"), values.text(delivery, "to")
    if mode in ("none", "webhook") or channel == "none":
        return OWNER, None, "Its result went to no chat. Here it goes to yours."
    if channel in ("", "last", "telegram") and (chat := values.telegram_chat(to)):
        return chat[0], chat[1] or int(values.number(delivery, "threadId") or 0) or None, ""
    is_elsewhere = to or channel not in ("", "last", "telegram")
    return (
        OWNER,
        None,
        f"It wrote to {channel or 'another address'}. Here it writes to your chat." if is_elsewhere else "",
    )


def _schedule(job: dict[str, Any]) -> Schedule:
    given = values.mapping(job, "schedule")
    kind, zone = (
        values.text(given, "kind"),
        values.text(given, "tz") or values.text(given, "timezone") or values.text(job, "timezone"),
    )
    if cron := values.text(given, "expr") or values.text(given, "cron") or values.text(job, "schedule"):
        return Schedule(cron=cron, zone=zone)
    if (every := values.number(given, "everyMs")) and every > 0:
        anchor = values.moment(values.at(job, "state", "nextRunAtMs")) or values.moment(given.get("anchorMs"))
        return Schedule(every_seconds=every / 1000, at=anchor, zone=zone)
    if at := values.moment(given.get("at")) or values.moment(given.get("atMs")):
        return Schedule(at=at, zone=zone)
    raise UnreadableError(
        "It watches a program on the old computer." if kind in ("on-exit", "stream") else "Its schedule cannot be read."
    )


def _heartbeat(settings: dict[str, Any], checklist: str) -> Job:
    parts = re.findall(r"([0-9]+(?:\.[0-9]+)?)\s*(ms|[smhd]?)", (values.text(settings, "every") or "30m").lower())
    seconds = sum(float(number) * UNITS[unit] for number, unit in parts)
    text = _heartbeat_text(checklist, values.text(settings, "prompt"))
    chat_id, thread_id, note = _destination(settings, values.text(settings, "target"))
    schedule = Schedule(every_seconds=seconds or 1800, zone=values.text(settings, "activeHours", "timezone"))
    if schedule.zone in ("user", "local"):
        schedule = replace(schedule, zone="")
    hours = [re.match(r"([0-9]{1,2}):", values.text(settings, "activeHours", edge)) for edge in ("start", "end")]
    if hours[0] and hours[1]:
        schedule = replace(schedule, hours=(int(hours[0][1]) % 24, int(hours[1][1]) % 24))
    return Job(
        id="heartbeat",
        name="The heartbeat",
        title="The heartbeat",
        text=text,
        schedule=schedule,
        chat_id=chat_id,
        thread_id=thread_id,
        is_on=seconds > 0,
        model=values.text(settings, "model"),
        notes=(note,) if note else (),
    )


def _heartbeat_text(checklist: str, prompt: str) -> str:
    has_tasks = bool(NO_TASK.sub("", checklist).strip())
    if not has_tasks and (not prompt or "HEARTBEAT.md" in prompt):
        raise UnreadableError("Its checklist has nothing to do, so it would only cost money.")
    return "\n\n".join(filter(None, (HEARTBEAT, prompt, checklist.strip() if has_tasks else "")))
