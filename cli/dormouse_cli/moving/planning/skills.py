"""Plans the skills, and which skills and tools are off."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.credentials.redaction import MARK
from dormouse.formats import front_matter
from dormouse.library import foreign_skills, prompt_content, skill_notes, skills
from dormouse.library.documents import LibraryError
from dormouse.storage import config_table
from dormouse.tools import tool_names
from dormouse_cli.moving.found import Skill
from dormouse_cli.moving.planning.steps import KEY_REMOVED, Planner, Step, digest, left
from dormouse_cli.moving.reading import values
from dormouse_cli.moving.reading.source import name_of

OPENCLAW = ("openclaw", "clawdbot")


def plan(planner: Planner) -> Iterator[Step]:
    stored, first = set(skills.versions()), dict[str, str]()
    has_shell, lacks_shell = config_table.read(Plugins, PLUGINS).tool_groups.get("bash"), False
    for skill in planner.found.skills:
        try:
            folder = _adapted(planner, skill)
        except LibraryError as error:
            yield left("Skills", skill.source, str(error))
            continue
        name = folder.listing.name
        if first.setdefault(name, skill.source) != skill.source:
            yield left("Skills", skill.source, f"{first[name]} has the same name, {name}, and comes first.")
        else:
            step = _step(planner, skill, folder, stored)
            if step.apply and not has_shell and _runs_programs(folder):
                step.notes.append("It runs programs, which it cannot do while shell commands are off.")
                lacks_shell = True
            yield step
    if lacks_shell:
        planner.advice.append("Some skills run programs, and shell commands are off: send /tools bash on.")
    for name in sorted(planner.found.disabled_skills & prompt_content.shipped().keys() - first.keys()):
        yield _turning_off(planner, f"The skill {name}", "skills_disabled", (name,))
    for name in planner.found.disabled_tools:
        try:
            yield _turning_off(planner, f"The tool {name}", "disabled_tools", tool_names.resolve(name))
        except tool_names.UnknownToolError:
            yield left("Settings", f"The tool {name}", "It was off, and there is no such tool here.")


def _runs_programs(folder: skills.Folder) -> bool:
    """Returns whether a skill has scripts, or its front matter asks for programs or a terminal."""
    fields = front_matter.parse(folder.files[prompt_content.SKILL_FILE].decode()).fields
    metadata = values.mapping(fields, "metadata")
    programs = (values.at(metadata, name, "requires", key) for name in OPENCLAW for key in ("bins", "anyBins"))
    tools = (
        *values.listing(metadata, "hermes", "requires_tools"),
        *values.listing(metadata, "hermes", "requires_toolsets"),
    )
    return bool(skill_notes.scripts(folder.files)) or any(programs) or "terminal" in tools


def _adapted(planner: Planner, skill: Skill) -> skills.Folder:
    files = dict(skill.files)
    for secret in planner.secrets:
        files = {path: data.replace(secret.encode(), MARK.encode()) for path, data in files.items()}
    folder = foreign_skills.adapt(name_of(skill.source), files)
    return replace(folder, warnings=(*skill.notes, *([KEY_REMOVED] if files != skill.files else []), *folder.warnings))


def _step(planner: Planner, skill: Skill, folder: skills.Folder, stored: set[str]) -> Step:
    name, content = folder.listing.name, digest(sorted(folder.files.items()))
    if step := planner.earlier("Skills", skill.source, name, content):
        return step
    is_off = bool({name, name_of(skill.source)} & planner.found.disabled_skills)
    notes = [
        *folder.warnings,
        *(["It takes the place of the built-in one."] if name in prompt_content.shipped() else []),
    ]
    step = planner.bring("Skills", skill.source, name, content, notes)
    if name in stored:
        if (old := skills.read(name)) and old.files() != folder.files:
            return left("Skills", skill.source, f"The bot has another skill called {name}, which stays.")
        step.outcome, step.notes = "there", []
    elif len(stored) >= skills.MAX_SKILLS:
        return left("Skills", skill.source, f"The bot holds {skills.MAX_SKILLS} skills at most.")
    else:
        stored.add(name)
        step.detail, step.apply = name + (", off as before" if is_off else ""), partial(_write, folder, is_off=is_off)
    return step


def _write(folder: skills.Folder, *, is_off: bool) -> None:
    if is_off:
        _add_to("skills_disabled", (folder.listing.name,))
    skills.write(folder, 0)


def _turning_off(planner: Planner, what: str, field: str, names: tuple[str, ...]) -> Step:
    step = planner.earlier("Settings", what, what, "off")
    if step is None:
        step = planner.bring("Settings", what, what, "off", [])
        step.detail, step.apply = "off", partial(_add_to, field, names)
    return step


def _add_to(field: str, names: tuple[str, ...]) -> None:
    def edit(old: Plugins) -> Plugins:
        return old.model_copy(update={field: tuple(sorted({*getattr(old, field), *names}))})

    config_table.change(Plugins, PLUGINS, edit)
