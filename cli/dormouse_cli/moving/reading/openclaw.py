"""Reads OpenClaw's state folder, or a workspace by itself."""

import posixpath
from functools import partial
from typing import Any

from dormouse_cli.moving.reading import openclaw_chats, openclaw_jobs, values
from dormouse_cli.moving.reading.reader import Reader
from dormouse_cli.moving.reading.source import MAX_DEPTH, joined, name_of

CONFIGS = ("openclaw.json", "clawdbot.json", "moltbot.json")
RULES = ("SOUL.md", "IDENTITY.md", "AGENTS.md", "TOOLS.md")
WORKSPACE_FILES = (*RULES, "USER.md", "MEMORY.md", "HEARTBEAT.md")
MAX_INCLUDES = 50
ANOTHER_AGENT = (
    "It is another agent's, and Dormouse is one assistant. To add its memory and skills, import that folder."
)


def read(reader: Reader) -> None:
    source, found = reader.source, reader.found
    path = next((source.in_home(name) for name in CONFIGS if source.exists(source.in_home(name))), None)
    config = values.mapping(_included(reader, path, [])) if path else {}
    agents = [values.mapping(each) for each in values.listing(config, "agents", "list")]
    main = next((each for each in agents if each.get("default")), agents[0] if agents else {})
    settings, agent = values.mapping(config, "agents", "defaults") | main, values.text(main, "id") or "main"
    found.secrets |= values.secrets_in(config)
    found.zone = values.text(settings, "userTimezone")
    found.servers = {name: values.mapping(each) for name, each in values.mapping(config, "mcp", "servers").items()}
    entries = values.mapping(config, "skills", "entries")
    found.disabled_skills = {name for name, each in entries.items() if values.at(each, "enabled") is False}
    if model := values.text(settings, "model") or values.text(settings, "model", "primary"):
        found.leave("Settings", f"The model {model}", "/model chooses one here.")
    if (
        workspace := _workspace(reader, values.text(settings, "workspace") or values.text(config, "agent", "workspace"))
    ) is not None:
        _read_workspace(reader, workspace)
    for folder in ("skills", f"agents/{agent}/agent/workshop-skills"):
        if source.in_home(folder) != joined(workspace or "", "skills") or workspace is None:
            reader.add_skills(source.in_home(folder))
    if source.home:  # It is beside the state folder, in the user's home.
        reader.add_skills(joined(posixpath.dirname(source.home), ".agents/skills"))
    _read_access(reader, config)
    openclaw_jobs.read(reader, settings, agent, workspace)
    openclaw_chats.read(reader, agent)
    for path in (*source.children(source.home), *(source.children(workspace) if workspace is not None else ())):
        if path != workspace and _is_workspace(reader, path):
            source.reasons[path] = ANOTHER_AGENT


def _included(reader: Reader, path: str, seen: list[str]) -> Any:
    """Returns a configuration file with the files that its `$include` keys name merged in."""

    def expanded(value: Any, depth: int) -> Any:
        if isinstance(value, list) and depth < MAX_DEPTH:
            return [expanded(each, depth + 1) for each in value]
        if not isinstance(value, dict) or depth >= MAX_DEPTH:
            return value
        own, merged = {key: expanded(each, depth + 1) for key, each in value.items() if key != "$include"}, None
        for name in map(values.text, values.listing(value, "$include")):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            if name.startswith(("/", "~")) or not reader.source.is_file(target) or len(seen) >= MAX_INCLUDES:
                reader.found.leave(
                    "Settings", f"$include {name}", "It is missing, outside the folder, or may hold credentials."
                )
            elif target not in seen:
                merged = _merged(merged, _included(reader, target, seen))
        return own if merged is None else _merged(merged, own or None)

    seen.append(path)
    return expanded(reader.data("Settings", path), 0)


def _merged(base: Any, top: Any) -> Any:
    if isinstance(base, dict) and isinstance(top, dict):
        return base | {key: _merged(base.get(key), each) for key, each in top.items()}
    if isinstance(base, list) and isinstance(top, list):
        return base + top
    return base if top is None else top


def _is_workspace(reader: Reader, folder: str) -> bool:
    return any(
        reader.source.is_file(joined(folder, name))
        for name in ("SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md", "AGENTS.md")
    )


def _count_workspace_files(reader: Reader, folder: str) -> int:
    return sum(reader.source.exists(joined(folder, name)) for name in (*WORKSPACE_FILES, "memory"))


def _workspace(reader: Reader, configured: str) -> str | None:
    """Finds the main agent's workspace. Its configured path is another computer's, so its end is looked for here."""
    source = reader.source
    parts = [part for part in configured.replace("\\", "/").split("/") if part not in ("", ".", "..", "~")]
    ends = ["/".join(parts[start:]) for start in range(len(parts))]
    places = [joined(base, end) for end in ends for base in (source.home, posixpath.dirname(source.home))]
    usual = [source.in_home("workspace"), source.home, joined(posixpath.dirname(source.home), "clawd")]
    found = next((each for each in places if source.is_folder(each)), None)
    if found is None:
        likely = [each for each in usual if _is_workspace(reader, each)]
        found = max(likely, key=partial(_count_workspace_files, reader), default=None)
    if found is None:
        found = next((each for each in usual[:1] if source.is_folder(each)), None)
    if found is None or (configured and found not in (*places, source.home) and [name_of(found)] != parts[-1:]):
        reason = "It is not in this folder. Import it too: `dormouse import` takes a workspace by itself."
        reader.found.leave("Instructions", f"The workspace {configured}".strip(), reason)
    return found


def _read_workspace(reader: Reader, workspace: str) -> None:
    found = reader.found
    reader.add_rules(joined(workspace, name) for name in RULES)
    found.profile = reader.text("Memory", joined(workspace, "USER.md"), f"{found.folder}/USER.md")
    for path in reader.source.children(workspace):
        if name_of(path).lower() == "memory.md" and (note := reader.text("Memory", path, f"{found.folder}/MEMORY.md")):
            found.memories.append(note)
        elif name_of(path) in ("BOOT.md", "BOOTSTRAP.md"):
            reader.source.reasons[path] = "It is for starting OpenClaw, and there is no start here."
    reader.add_memories(joined(workspace, "memory"), f"{found.folder}/notes")
    reader.add_skills(joined(workspace, "skills"))
    reader.add_skills(joined(workspace, ".agents/skills"))


def _read_access(reader: Reader, config: dict[str, Any]) -> None:
    found = reader.found
    telegram = values.mapping(config, "channels", "telegram") or values.mapping(config, "telegram")
    for name in values.mapping(config, "channels").keys() - {"telegram", "defaults"}:
        found.leave("People and groups", f"The channel {name}", "Dormouse lives in Telegram.")
    for own in list(values.mapping(telegram, "accounts").values()) or [None]:
        account = telegram | values.mapping(own)
        if account.get("enabled") is False or account.get("dmPolicy") == "disabled":
            found.leave("People and groups", "Private chats", "They were turned off.")
        else:
            reader.allow(values.listing(account, "allowFrom"))
        for chat, group in values.mapping(account, "groups").items():
            _read_group(reader, chat, values.mapping(group), account)
    if reader.source.exists(reader.source.in_home("credentials")):
        reason = "Their list is in credentials/, which is not opened. Send them links from /invite."
        found.leave("People and groups", "Anyone who was let in by pairing", reason)


def _read_group(reader: Reader, chat: str, group: dict[str, Any], account: dict[str, Any]) -> None:
    if False in (account.get("enabled"), group.get("enabled")) or "disabled" in (
        account.get("groupPolicy"),
        group.get("groupPolicy"),
    ):
        reader.found.leave("People and groups", f"The group {chat}", "It was turned off.")
    elif chat == "*":
        reader.found.leave("People and groups", "Any group (*)", "Send /allow in each group that you want served.")
    else:
        is_open = (group.get("groupPolicy") or account.get("groupPolicy")) == "open" and not group.get("allowFrom")
        notes = (
            "" if is_open else "Everyone in it can use the bot here, and not only listed senders. /deny shuts one out.",
            "It answers when mentioned. /listen on, sent there, has it read all."
            if group.get("requireMention") is False
            else "",
        )
        reader.allow([chat], " ".join(filter(None, notes)))
