"""The recurring tasks that the configuration defines. The reminders function creates and updates them to match."""

from dormouse.identity import Record
from dormouse.llm import choices
from dormouse.reminders.checks import Check

DEFAULT_TASKS = "seeds"
SYNCED_DEFAULTS = "seeded"
MAX_DEFAULT_TASKS = 100


class DefaultTask(Record):
    """One recurring task that the configuration defines."""

    name: str
    cron: str
    text: str
    chat_id: int | None = None
    """The chat that it runs in, or None for the owner's."""
    zone: str | None = "UTC"
    """The time zone of `cron`, or None to follow the owner's."""
    enabled: bool = True
    model: str | None = None
    """The model as its entry names it, or None if that names none."""
    check: Check | None = None

    @property
    def chosen_model(self) -> str | None:
        """The model of its runs, or None for the chat's. Self-reflection is a chore, and gets the small one."""
        if self.model is None:
            return choices.SMALL if self.name == REFLECTION.name else None
        return choices.parse(self.model)


REFLECTION = DefaultTask(
    name="self-reflection", cron="0 20 * * *", text='<skill name="self-reflection">run</skill>', zone=None
)


class DefaultTasks(Record):
    """The document that holds the owner's default tasks."""

    listed: tuple[DefaultTask, ...] = ()

    @property
    def wanted(self) -> dict[str, DefaultTask]:
        """The enabled tasks by name, the built-in one included. An entry of the same name replaces that one."""
        return {
            name: task
            for name, task in {each.name: each for each in (REFLECTION, *self.listed)}.items()
            if task.enabled
        }


class SyncedDefaults(Record):
    """The stored fingerprint of the configuration that the default tasks were last synced with."""

    fingerprint: str = ""
