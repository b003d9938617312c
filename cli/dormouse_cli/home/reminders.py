"""`default-reminders.json`: the recurring tasks that the bot has by default."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from dormouse import clock
from dormouse.formats.time_zones import UnknownZoneError, find_zone
from dormouse.llm import choices
from dormouse.money.prices import PRICES, Prices
from dormouse.reminders import checks, times
from dormouse.reminders.changes import ScheduleRequest
from dormouse.reminders.checks import Check
from dormouse.reminders.default_tasks import DEFAULT_TASKS, MAX_DEFAULT_TASKS, REFLECTION, DefaultTask, DefaultTasks
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse.tools.wire import ToolError
from dormouse_agent import catalogue
from dormouse_agent.checks import authority
from dormouse_cli.home import validation
from dormouse_cli.home.document import DocumentPart
from dormouse_cli.home.folder import Folder, HomeError
from dormouse_cli.home.part import Unit

MAX_TEXT = 3000
OWNERS_ZONE = "owner"
"""The `timezone` that stands for the owner's own."""


class ReminderEntry(validation.FileModel):
    """One task in `default-reminders.json`."""

    name: str = Field(min_length=1, max_length=64)
    cron: str | None = None
    text: str | list[str] | None = None
    chat: Literal["owner"] | Annotated[validation.Whole, Field(gt=-(2**53), lt=2**53)] = "owner"
    timezone: str | None = None
    enabled: bool = True
    model: str | None = Field(default=None, max_length=300)
    check: dict[str, Any] | None = None


class RemindersFile(validation.FileModel):
    """The contents of `default-reminders.json`."""

    reminders: list[ReminderEntry] = Field(default_factory=list, max_length=MAX_DEFAULT_TASKS)


class RemindersPart(DocumentPart[DefaultTasks]):
    """Syncs `default-reminders.json` with the stored default tasks, and starts a sweep to apply them."""

    file, id, kind = "default-reminders.json", DEFAULT_TASKS, DefaultTasks

    def parse(self, given: Any, folder: Folder) -> DefaultTasks:
        tasks: dict[str, DefaultTask] = {}
        in_utc = _stored_in_utc()
        for index, entry in enumerate(validation.parse(RemindersFile, self.file, given).reminders):
            try:
                if entry.name in tasks:
                    raise ToolError(f'name: "{entry.name}" is there twice.')
                tasks[entry.name] = _default_task(entry, "UTC" if entry.name in in_utc else None, folder)
            except (ToolError, UnknownZoneError) as error:
                raise HomeError(f"{self.file}: reminders[{index}]: {str(error).replace('cron_expr', 'cron')}") from None
        return DefaultTasks(listed=tuple(tasks.values()))

    def dump(self, document: DefaultTasks) -> dict[str, Any]:
        return {
            "reminders": [
                {"name": task.name, "cron": task.cron, "text": task.text, "chat": task.chat_id or "owner"}
                | {"timezone": task.zone or OWNERS_ZONE, "enabled": task.enabled}
                | task.model_dump(mode="json", include={"model", "check"}, exclude_defaults=True)
                for task in document.listed
            ]
        }

    def put(self, name: str, new: Unit | None, old: Unit | None) -> None:
        super().put(name, new, old)
        aws.start_function("reminders", ScheduleRequest(kind="sweep").model_dump_json())

    def finish(self, folder: Folder) -> Iterator[str]:
        in_utc = _stored_in_utc()
        entries = validation.parse(RemindersFile, self.file, folder.json(self.file) or {}).reminders
        for entry in (each for each in entries if each.enabled and each.cron and not each.timezone):
            if entry.name in in_utc:
                yield f'{self.file}: "{entry.name}" stays in UTC, as before. For your zone, add "timezone": "owner".'
            else:
                yield f'{self.file}: "{entry.name}" runs in your time zone. For UTC, add "timezone": "UTC".'


def _stored_in_utc() -> set[str]:
    """Returns the names of the bot's tasks that are in UTC, which earlier releases took for an entry with no zone."""
    return {task.name for task in config_table.read(DefaultTasks, DEFAULT_TASKS).listed if task.zone == "UTC"}


def _default_task(entry: ReminderEntry, default_zone: str | None, folder: Folder) -> DefaultTask:
    """Returns the task that an entry describes.

    The entry for self-reflection needs to name only what differs from ours.
    """
    defaults = REFLECTION if entry.name == REFLECTION.name else DefaultTask(name="", cron="", text="")
    text = ("\n".join(entry.text) if isinstance(entry.text, list) else entry.text or defaults.text).strip()
    if not 0 < len(text) <= MAX_TEXT:
        raise ToolError(f"text: give 1 to {MAX_TEXT:,} characters.")
    if entry.timezone == OWNERS_ZONE:
        zone = None
    elif entry.timezone:
        zone = find_zone(entry.timezone).key
    else:
        zone = None if entry.name == REFLECTION.name else default_zone
    cron = times.normalise_cron(entry.cron or defaults.cron)
    chat_id = None if entry.chat == "owner" else (entry.chat or None)
    if entry.enabled:
        times.require_task_period(cron, clock.now())
    _require_known_model(entry.model, folder)
    return DefaultTask(
        name=entry.name,
        cron=cron,
        text=text,
        chat_id=chat_id,
        zone=zone,
        enabled=entry.enabled,
        model=entry.model,
        check=_check(entry.check, folder) if entry.check else None,
    )


def _check(given: dict[str, Any], folder: Folder) -> Check:
    """Returns an entry's check. One that may be an MCP server's tool is left for its baseline to try."""
    check = checks.parse(given)
    spec = catalogue.load().get(check.tool)
    plugins = folder.json("plugins.json")
    has_servers = isinstance(plugins, dict) and plugins.get("mcps")
    is_surely_ours = spec and not spec.account
    if (is_surely_ours or not has_servers) and (reason := authority.why_unfit(check, spec)):
        raise ToolError(f"check: {reason}")
    return check


def _require_known_model(name: str | None, folder: Folder) -> None:
    """Refuses a model that has no price, in the bot or in the folder's `prices.json`."""
    choice = choices.parse(name or "")
    if choice is None or choice == choices.SMALL or config_table.read(Prices, PRICES).rate(choice):
        return
    listed = folder.json("prices.json")
    if not (isinstance(listed, dict) and choice in (listed.get("models") or ())):
        known = ", ".join(("default", choices.SMALL, *choices.SHORT_NAMES))
        raise ToolError(f"model: {name} is not known. Give {known}, or an id that has a price, as in prices.json.")
