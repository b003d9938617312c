"""The sub-agent profiles that the owner defines in `agents.json`. These are stored formats."""

from pydantic import Field

from dormouse.identity import Record

PROFILES = "agents"
GENERAL = "general"


class Profile(Record):
    """The settings of one kind of sub-agent: its prompt, model, tools and limits."""

    description: str = ""
    prompt: str = ""
    model: str | None = None
    tools: tuple[str, ...] | None = None
    budget_usd: float = 1
    max_steps: int = 200


class Profiles(Record):
    """The owner's profiles, by name."""

    by_name: dict[str, Profile] = Field(default_factory=dict)

    @property
    def all(self) -> dict[str, Profile]:
        """The owner's profiles and the built-in general one, which the owner's may replace."""
        return {GENERAL: Profile(description="Has your model and tools.")} | self.by_name
