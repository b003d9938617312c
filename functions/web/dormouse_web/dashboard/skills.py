"""The routes that list the skills and show one."""

from dormouse import library
from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.library import documents, skills
from dormouse.storage import config_table
from dormouse_web.dashboard.route_io import ApiError, Json, Request


def listed(request: Request) -> Json:
    disabled, own = config_table.read(Plugins, PLUGINS).skills_disabled, skills.versions()
    every = sorted(library.for_prompt(with_instructions=False).skills, key=lambda each: each.name not in own)
    return {
        "skills": [
            each.model_dump(include={"name", "description"})
            | {"is_built_in": each.name not in own, "is_on": each.name not in disabled}
            for each in every
        ]
    }


def read(request: Request, name: str) -> Json:
    if (skill := skills.read(name) or skills.as_shipped(name)) is None:
        raise ApiError(404, "There is no such skill.")
    text, _ = documents.decode(skill.source)
    return {"name": name, "version": skill.version, "text": text, "files": skill.paths}
