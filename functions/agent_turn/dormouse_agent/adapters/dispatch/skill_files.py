"""Hands a command the files of the skills that it names, so that their scripts run as they are stored."""

import re
from typing import Any

from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.library import bundles, skills
from dormouse.storage import bucket, config_table
from dormouse.tools.handover import SKILL_FOLDERS, ChatFile

MAX_SKILLS = 5
NAMED = re.compile(rf"{re.escape(SKILL_FOLDERS)}([a-z0-9-]{{1,64}})")


def named_by(arguments: dict[str, Any], seconds: int) -> tuple[ChatFile, ...]:
    names = dict.fromkeys(NAMED.findall(f"{arguments.get('cwd')} {arguments.get('command')}"))
    disabled = config_table.read(Plugins, PLUGINS).skills_disabled if names else ()
    handed = []
    for name in [each for each in names if each not in disabled][:MAX_SKILLS]:
        if (skill := skills.read(name)) and skill.bundle:
            key = f"results/skills/{skill.bundle}.zip"
            bucket.put(key, bundles.zipped(skill.other_files()))
            handed.append(ChatFile(path=name, url=bucket.download_url(key, seconds)))
    return tuple(handed)
