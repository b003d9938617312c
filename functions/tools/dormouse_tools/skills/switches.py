"""Reads which skills `plugins.json` turns off, and whether their scripts can run."""

from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.library import documents
from dormouse.sdk import grants
from dormouse.storage import config_table

GRANTS = grants.table("config", "BatchGetItem") + grants.table("library", "Query", index=documents.INDEX)
"""The grants needed to list the skills that are on."""


def disabled() -> tuple[str, ...]:
    return config_table.read(Plugins, PLUGINS).skills_disabled


def has_shell() -> bool:
    return config_table.read(Plugins, PLUGINS).tool_groups.get("bash", False)
