"""The recurring tasks that the configuration defines. The reminders function creates and updates them to match."""

from dormouse.identity import Record

DEFAULT_TASKS = "seeds"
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
