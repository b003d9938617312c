"""/skills: lists, shows, turns off, removes and installs skills."""

import hashlib
from collections.abc import Callable
from functools import partial

from dormouse import library
from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.i18n import tr, translatable
from dormouse.library import prompt_content, skill_notes
from dormouse.library import skills as store
from dormouse.library.skills import Skill
from dormouse.storage import config_table
from dormouse.telegram.pieces import CLOSE
from dormouse.text import shorten
from dormouse.tools.wire import ToolError
from dormouse_control import paging, skill_install, skill_views
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

PAGE_SIZE = 10
MAX_NAME_IN_BUTTON = 40  # A button's command has 64 bytes at most.
USAGE = translatable(
    "Send /skills with show, disable, enable or remove and a name. To add one, send /skills install LINK, "
    "or a zip file with the caption /skills install."
)


async def skills(request: CommandRequest) -> CommandReply | str:
    request.require_private()
    verb, *rest = request.argument.split() or ["install" if request.entry.said.attachment else "list"]
    try:
        match verb.lower(), rest:
            case "list" | "page", [] | [_] if all(each.isdecimal() and len(each) < 6 for each in rest):
                return _listing(int(rest[0]) if rest else 1)
            case "install" | "add", _:
                return await _install(request, rest)
            case "preview", [digest]:
                return skill_install.whole(digest)
            case "confirm", [digest]:
                return skill_install.confirm(digest)
            case action, [name] if action in ACTIONS:
                return ACTIONS[action](_named(name))
            case name, [] if name not in ACTIONS:
                return _show(_named(name))
    except ToolError as error:
        raise UsageError(str(error)) from None
    raise UsageError(tr(USAGE))


async def _install(request: CommandRequest, words: list[str]) -> CommandReply:
    has_link = bool(words) and ("." in words[0] or "/" in words[0])
    if not (has_link or request.entry.said.attachment):
        raise UsageError(tr(USAGE))
    return await skill_install.preview(request.entry, words[0] if has_link else "", " ".join(words[has_link:]))


def _listing(number: int) -> CommandReply:
    disabled, own = config_table.read(Plugins, PLUGINS).skills_disabled, store.versions()
    every = sorted(library.for_prompt(with_instructions=False).skills, key=lambda each: each.name not in own)
    page, lines = paging.page_of(every, number, PAGE_SIZE), []
    for each in page.items:
        facts = ", ".join(
            filter(None, (tr("off") if each.name in disabled else "", tr("built in") if each.name not in own else ""))
        )
        lines.append(f"{each.name}{f' ({facts})' if facts else ''}: {shorten(each.description, 80)}")
    names = [each.name for each in page.items]
    rows = [{name: _command("show", name) for name in names[start : start + 2]} for start in range(0, len(names), 2)]
    more = {tr("More"): f"/skills page {page.number + 1}"} if page.has_next else {}
    text = "\n\n".join([tr("Skills: {count}", count=len(every)), "\n".join(lines), tr(USAGE)])
    return CommandReply(text, (*rows, more), keeps_buttons=True)


def _show(skill: Skill) -> CommandReply:
    name, plugins = skill.listing.name, config_table.read(Plugins, PLUGINS)
    is_off, notes = name in plugins.skills_disabled, []
    if is_off:
        notes.append(tr("{name} is off.", name=name))
    if skill_notes.scripts(skill.paths) and not plugins.tool_groups.get("bash"):
        notes.append(tr(skill_views.NEEDS_WORKSPACE))
    row = {tr("Turn on"): _command("enable", name)} if is_off else {tr("Turn off"): _command("disable", name)}
    if skill.version:
        row[tr("Remove")] = _command("remove", name)
    text = skill_views.description(skill.listing, skill.files(), notes)
    return CommandReply(text, ({tr("Read all of it"): _command("read", name)}, row), keeps_buttons=True)


def _switch(skill: Skill, *, is_on: bool) -> CommandReply:
    name = skill.listing.name

    def edit(old: Plugins) -> Plugins:
        disabled = {*old.skills_disabled} - {name} if is_on else {*old.skills_disabled, name}
        return old.model_copy(update={"skills_disabled": tuple(sorted(disabled))})

    config_table.change(Plugins, PLUGINS, edit)
    if is_on:
        return CommandReply(tr("{name} is on.", name=name))
    return CommandReply(tr("{name} is off.", name=name), ({tr("Turn on"): _command("enable", name)},))


def _ask_to_remove(skill: Skill) -> CommandReply:
    name = _require_own(skill)
    text = tr("Remove the skill {name}, with its files? Turning it off would keep it.", name=name)
    return CommandReply(text, ({tr("Remove"): _command("delete", name), tr("Cancel"): CLOSE},))


def _delete(skill: Skill) -> CommandReply:
    store.remove(name := _require_own(skill), skill.version)
    if name in prompt_content.shipped():
        return CommandReply(tr("Removed your {name}. The built-in one is back.", name=name))
    return CommandReply(tr("Removed the skill {name}.", name=name))


def _require_own(skill: Skill) -> str:
    if not skill.version:
        raise UsageError(
            tr("{name} is built in, and can only be turned off: /skills disable {name}", name=skill.listing.name)
        )
    return skill.listing.name


def _named(given: str) -> Skill:
    name = given.lower()
    if name.startswith("#"):
        name = next((each for each in store.versions() if _handle(each) == name), name)
    skill = (store.read(name) or store.as_shipped(name)) if store.NAME.fullmatch(name) else None
    if skill is None:
        raise UsageError(tr("There is no such skill. /skills lists them."))
    return skill


def _command(action: str, name: str) -> str:
    return f"/skills {action} {name if len(name) <= MAX_NAME_IN_BUTTON else _handle(name)}"


def _handle(name: str) -> str:
    return f"#{hashlib.sha256(name.encode()).hexdigest()[:12]}"


ACTIONS: dict[str, Callable[[Skill], CommandReply]] = {
    "show": _show,
    "read": lambda skill: skill_views.as_file(skill.listing.name, skill.files()),
    "enable": partial(_switch, is_on=True),
    "disable": partial(_switch, is_on=False),
    "remove": _ask_to_remove,
    "delete": _delete,
}
