"""Homes of OpenClaw, Hermes and hamroh, with the oddities of real ones."""

import contextlib
import hashlib
import json
import sqlite3
from datetime import UTC, datetime

import zstandard

from dormouse import clock

OWNER, SAM, GROUP = 1001, 77, -1005
SECRETS = (
    "7000000001:AAHfakefakefakefakefakefakefake12345",
    "gw-0pen-sesame",
    "hunter2pass",
    "k3y0f7h3s3rv3r0f7h3h0me",
    "in-the-env-file",
)
TOKEN, GATEWAY, PASSWORD, URL_KEY, IN_ENV = SECRETS


def skill(name, description="Does a thing.", body="Do it."):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}\n"


def iso(seconds):
    return datetime.fromtimestamp(clock.now() + seconds, UTC).isoformat(timespec="seconds")


def events(*messages, day=1):
    return [
        {
            "type": "message",
            "timestamp": f"2026-03-{day:02}T10:{minute:02}:00Z",
            "message": {"role": role, "content": content},
        }
        for minute, (role, content) in enumerate(messages)
    ]


def log(*messages, day=1):
    return "\n".join(map(json.dumps, [{"type": "session", "id": "x"}, *events(*messages, day=day)])) + '\n{"cut": '


def database(path, **tables):
    """Writes tables, each given as rows, and leaves them in the write-ahead log as a running program does."""
    path.parent.mkdir(parents=True, exist_ok=True)
    live = path.with_name("live")
    with contextlib.closing(sqlite3.connect(live)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        for table, rows in tables.items():
            columns = list(dict.fromkeys(name for row in rows for name in row))
            db.execute(f"CREATE TABLE {table}({', '.join(columns)})")
            marks = ", ".join("?" * len(columns))
            db.executemany(
                f"INSERT INTO {table} VALUES ({marks})", [[row.get(name) for name in columns] for row in rows]
            )
        db.commit()
        for ending in ("", "-wal"):
            path.with_name(path.name + ending).write_bytes(live.with_name(f"live{ending}").read_bytes())
    live.unlink()


def job(id_, schedule, message="Tell me the news.", **more):
    return {
        "id": id_,
        "name": id_,
        "enabled": True,
        "schedule": schedule,
        "payload": {"kind": "agentTurn", "message": message},
    } | more


def openclaw(home):
    config = f"""// Written by hand
    {{
      agents: {{ defaults: {{ workspace: '/home/ada/.openclaw/workspace', userTimezone: 'Europe/Lisbon',
                              model: {{ primary: 'anthropic/claude-opus-4-5' }}, heartbeat: {{ every: '1h' }}, }} }},
      gateway: {{ auth: {{ token: '{GATEWAY}' }} }},
      channels: {{ telegram: {{ botToken: '{TOKEN}', allowFrom: [{OWNER}, 'tg:{SAM}', '@old', '*'],
                               groups: {{ '{GROUP}': {{ requireMention: false }} }} }}, whatsapp: {{}} }},
      skills: {{ entries: {{ sleepy: {{ enabled: false }} }} }},
      mcp: {{ $include: './mcp.json5' }},
    }}"""
    servers = {
        "tickets": {
            "url": f"https://tickets.invalid/{URL_KEY}/mcp",
            "headers": {"Authorization": f"Bearer {PASSWORD}"},
        },
        "db": {
            "command": "npx",
            "args": ["-y", "db-server", "--password", PASSWORD],
            "env": {"DB_PASS": PASSWORD, "DEBUG": "1"},
        },
        "local": {"command": "docker", "args": ["run", "x"]},
    }
    jobs = [
        job("brief", {"kind": "cron", "expr": "0 0 8 * * 1-5", "tz": "Asia/Tokyo"}),
        job("zone-on-job", {"kind": "cron", "expr": "30 7 * * *"}, timezone="America/New_York"),
        job("past", {"kind": "at", "at": iso(-3600)}),
        job("soon", {"kind": "at", "at": iso(3600)}),
        job(
            "whatsapp",
            {"kind": "every", "everyMs": 45 * 60_000},
            delivery={"channel": "whatsapp", "to": "+4917"},
            enabled=False,
        ),
        job(
            "group", {"kind": "cron", "expr": "0 12 1 1 *"}, delivery={"channel": "telegram", "to": f"{GROUP}:topic:7"}
        ),
        job("broken", {"kind": "cron", "expr": "61 * * * *"}),
        job("watcher", {"kind": "on-exit"}),
        "no job",
    ]
    home.write(
        {
            "openclaw.json": config,
            "openclaw.json.bak": config,
            "mcp.json5": {"servers": servers},
            ".env": f"KEY={IN_ENV}",
            "credentials/telegram-default-allowFrom.json": {"allowFrom": ["99"], "key": IN_ENV},
            "identity/device.json": {"key": IN_ENV},
            "cron/jobs.json": {"version": 1, "jobs": jobs},
            "workspace/SOUL.md": "You are Pinch, a dry-witted lobster.\r\n".encode("utf-16"),
            "workspace/AGENTS.md": f"Ask before sending mail. The gateway takes {GATEWAY}.",
            "workspace/BOOT.md": "Start up.",
            "workspace/USER.md": "Ada lives in Lisbon.",
            "workspace/MEMORY.md": "Ada's therapist is Dr Quince.",
            "workspace/HEARTBEAT.md": "# Heartbeat\n" + "- Check whether the parcel has come.\n" * 300,
            "workspace/memory/2026-02-01.md": "Café with Jürgen, who brought Gemüse and Käse.".encode("cp1252"),
            "workspace/memory/long: one.md": "".join(f"## Part {n}\n{'Wörter ' * 100}\n" for n in range(100)),
            "workspace/memory/bad-top.md": "---\nkey: [\n---\nStill a note.",
            "workspace/memory/heartbeat-state.json": {},
            "workspace/skills/travel/tides/SKILL.md": skill("tides", body="Run {baseDir}/tide.py"),
            "workspace/skills/travel/tides/tide.py": "print(1)",
            "workspace/skills/travel/tides/token.json": {"key": IN_ENV},
            "workspace/skills/travel/tides/inner/SKILL.md": skill("Inner One"),
            "workspace/skills/empty/SKILL.md": "",
            "workspace/skills/sleepy/SKILL.md": skill("sleepy"),
            "workspace/skills/.archive/old/SKILL.md": skill("old"),
            "skills/tides/SKILL.md": skill("tides", body="The loser."),
            "workspace-work/SOUL.md": "You are all business.",
            "agents/main/agent/auth-profiles.json": {"key": IN_ENV},
            "agents/main/sessions/sessions.json": {
                "agent:main:main": {"sessionId": "a"},
                f"agent:main:telegram:group:{GROUP}": {"sessionId": "g"},
                "agent:main:cron:brief": {"sessionId": "c"},
            },
            "agents/main/sessions/a.jsonl": log(
                (
                    "user",
                    f"[Telegram Ada (@ada) id:{OWNER} +2m 2026-03-01 10:00 UTC] My bike is a Brompton\n[message_id: 5]",
                ),
                (
                    "assistant",
                    [
                        {"type": "thinking", "thinking": "Hm"},
                        {"type": "text", "text": "[[reply_to_current]] A fine bike."},
                    ],
                ),
                (
                    "user",
                    "System: [10:01] Exec done\n\n"
                    f"[Telegram Sam id:{SAM} 2026-03-01 10:02 UTC] I bought Ada a theremin",
                ),
                ("assistant", "The theremin is our secret."),
                ("user", "Read HEARTBEAT.md if it exists. If nothing needs attention, reply HEARTBEAT_OK."),
                ("assistant", "HEARTBEAT_OK"),
                ("user", f"The token is {TOKEN}"),
            ),
            "agents/main/sessions/g.jsonl": log(
                ("user", f"[Telegram Family id:{GROUP} 2026-03-02] Sam ({SAM}): Lunch is on Sunday"), day=2
            ),
            "agents/main/sessions/c.jsonl": log(("user", "[cron:brief] News"), ("assistant", "No news."), day=3),
        }
    )
    outside = home.root.with_name("outside")
    outside.mkdir()
    (outside / "SKILL.md").write_text(skill("stolen", body=IN_ENV))
    (home.root / "workspace/skills/stolen").symlink_to(outside)
    (home.root / "workspace/memory/link.md").symlink_to(outside / "SKILL.md")
    (home.root / "workspace/memory/env.md").symlink_to("../../.env")
    (home.root / "workspace/memory/loop").symlink_to("..")
    return home


def openclaw_with_databases(home):
    settings = {"channels": {"telegram": {"allowFrom": [OWNER]}}}
    home.write({"openclaw.json": settings, "SOUL.md": "Be kind.", "HEARTBEAT.md": "# Nothing\n<!-- yet -->\n- [ ]\n"})
    beat = {"name": "Heartbeat", "schedule": {"kind": "every", "everyMs": 1_800_000}, "payload": {"kind": "heartbeat"}}
    database(
        home.root / "state/openclaw.sqlite",
        cron_jobs=[
            {"job_id": "1", "enabled": 0, "job_json": json.dumps(job("off", {"kind": "cron", "expr": "0 9 * * *"}))},
            {"job_id": "2", "enabled": 1, "job_json": json.dumps(beat)},
            {"job_id": "3", "enabled": 1, "job_json": "{"},
        ],
        cron_job_scratch=[{"job_id": "2", "content": "- Water the ferns"}],
        auth=[{"key": IN_ENV}],
    )
    facts = json.dumps({"message_id": "4", "sender_id": str(SAM), "sender": "Sam"})
    metadata = f"Conversation info (untrusted metadata):\n```json\n{facts}\n```\n\n"
    plain, packed, sams = map(
        json.dumps, events(("user", "Plain ferns"), ("assistant", "Packed ferns"), ("user", metadata + "Sam's ferns"))
    )
    database(
        home.root / "agents/main/agent/openclaw-agent.sqlite",
        transcript_events=[
            {"session_id": "s", "seq": 2, "event_zstd": zstandard.compress(packed.encode())},
            {"session_id": "s", "seq": 1, "event_json": plain},
            {"session_id": "s", "seq": 3, "event_zstd": b"not zstd"},
            {"session_id": "s", "seq": 4, "event_json": sams},
        ],
        session_windows=[{"session_id": "s", "session_key": "agent:main:main"}],
    )
    return home


def hermes(home):
    stock = skill("arxiv")
    checksum = hashlib.md5(b"SKILL.md" + stock.encode()).hexdigest()
    origin = {"platform": "telegram", "chat_id": str(SAM)}
    jobs = [
        {
            "id": "a",
            "name": "Often",
            "prompt": "Look.",
            "skills": ["notes"],
            "schedule": {"kind": "interval", "minutes": 5},
            "deliver": "local",
        },
        {
            "id": "b",
            "name": "Thrice",
            "prompt": "Nag.",
            "schedule": {"kind": "cron", "expr": "0 9 * * *"},
            "repeat": {"times": 5, "completed": 2},
            "deliver": "origin",
            "origin": origin,
        },
        {
            "id": "c",
            "name": "Script",
            "no_agent": True,
            "script": "a.sh",
            "schedule": {"kind": "interval", "minutes": 60},
        },
        {
            "id": "d",
            "name": "Stranger",
            "prompt": "Spy.",
            "schedule": {"kind": "once", "run_at": iso(9000)},
            "deliver": "telegram:99",
        },
    ]
    home.write(
        {
            "config.yaml": f"timezone: Europe/Madrid\nmodel:\n  default: gpt-x\n  api_key: {GATEWAY}\n"
            f"telegram:\n  allow_from: {OWNER},{SAM}\n"
            "mcp_servers:\n  time:\n    command: uvx\n    args: [mcp-server-time]\n    env:\n      KEY: ${MY_KEY}\n",
            ".env": f"TELEGRAM_ALLOWED_USERS=99\nKEY={IN_ENV}",
            "auth.json": {"key": IN_ENV},
            "SOUL.md": "Be swift.",
            "memories/MEMORY.md": "The boiler is a Vaillant.\n§\nBins go out on Monday.",
            "memories/USER.md": "Ada is vegetarian.\n§\nShe rows.",
            "memories/USER.md.lock": "",
            "skills/.bundled_manifest": f"arxiv:{checksum}\nedited:{checksum}\n",
            "skills/research/arxiv/SKILL.md": stock,
            "skills/research/edited/SKILL.md": skill("edited"),
            "skills/own/notes/SKILL.md": skill("notes", body="Run ~/.hermes/skills/own/notes/a.sh on ~/.hermes/data."),
            "cron/jobs.json": {"jobs": jobs},
            "pairing/telegram-approved.json": {"78": {"user_name": "Bo"}},
            "profiles/work/SOUL.md": "Be formal.",
        }
    )
    rows = [
        ("a", "user", "My boat is called Marigold", 1, 0),
        ("a", "tool", "A page", 2, 0),
        ("a", "assistant", "Marigold it is", 3, 0),
        ("a", "user", "[CONTEXT COMPACTION] Earlier…", 4, 1),
        ("a", "assistant", "Marigold it is", 5, 1),
        ("a", "user", '\0json:[{"type": "text", "text": "Her sail"}, {"type": "image_url"}]', 6, 1),
        ("b", "user", "Sam's marigold", 7, 1),
        ("c", "assistant", "A job's marigold", 8, 1),
    ]
    database(
        home.root / "state.db",
        sessions=[
            {"id": "a", "source": "cli"},
            {"id": "b", "source": "telegram", "user_id": str(SAM)},
            {"id": "c", "source": "cron"},
        ],
        messages=[
            {
                "id": at,
                "session_id": id_,
                "role": role,
                "content": text,
                "timestamp": 1_772_000_000.5 + at,
                "active": active,
            }
            for id_, role, text, at, active in rows
        ],
    )
    return home


def hamroh(home):
    default = {"name": "digest", "cron": "0 6 * * *", "text": ["Send the digest."], "chat": "owner"}
    home.write({"default-reminders.json": {"reminders": [default]}})
    message = {
        "chat_id": OWNER,
        "user_id": OWNER,
        "first_name": "Ada",
        "direction": "in",
        "timestamp": "2026-03-01 10:00:00",
    }
    reminder = {"chat_id": OWNER, "user_id": OWNER, "trigger_at": iso(7200)[:19].replace("T", " "), "status": "pending"}
    database(
        home.root / "data/hamroh.db",
        messages=[
            message | {"message_id": 1, "text": "My bike is a Brompton"},
            message | {"message_id": 2, "text": "A fine bike", "direction": "out"},
            message | {"message_id": 3, "text": "Regretted", "deleted": 1},
            message | {"message_id": 1, "text": "Lunch is on Sunday", "chat_id": GROUP, "user_id": SAM},
        ],
        reminders=[
            reminder | {"id": 1, "text": "<THIS IS A REMINDER>\nGoal: stretch", "cron_expr": "0 7 * * *"},
            reminder | {"id": 2, "text": "Sam's own", "chat_id": GROUP, "user_id": SAM},
            reminder | {"id": 3, "text": "Over", "status": "sent"},
            reminder
            | {"id": 4, "text": "Send the digest.", "cron_expr": "0 6 * * *", "auto_seed_key": "committed:digest:ab"},
            reminder
            | {"id": 5, "text": "<skill>", "cron_expr": "0 0 * * *", "auto_seed_key": "self-reflection-default"},
        ],
    )
    return home
