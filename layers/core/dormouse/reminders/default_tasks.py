"""The tasks that configuration asks for. The reminders function makes them so."""

from dormouse.identity import Record

SEEDS = "seeds"
MAX_SEEDS = 100


class DefaultTask(Record):
    name: str
    cron: str
    text: str
    chat_id: int | None = None
    """None for the owner's."""
    zone: str | None = "UTC"
    """None to follow the owner's."""
    enabled: bool = True


REFLECTION = DefaultTask(
    name="self-reflection", cron="0 20 * * *", text='<skill name="self-reflection">run</skill>', zone=None
)


class DefaultTasks(Record):
    listed: tuple[DefaultTask, ...] = ()

    @property
    def wanted(self) -> dict[str, DefaultTask]:
        """An entry of the same name replaces ours."""
        return {
            name: seed
            for name, seed in {each.name: each for each in (REFLECTION, *self.listed)}.items()
            if seed.enabled
        }
