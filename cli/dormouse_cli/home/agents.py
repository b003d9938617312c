"""`agents.json`: the profiles of subagents."""

import re
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import Field

from dormouse.agents.profiles import PROFILES, Profile, Profiles
from dormouse.llm import choices
from dormouse.money import model_choice
from dormouse.money.prices import MODELS, Prices
from dormouse_cli.home import plugins, validation
from dormouse_cli.home.document import DocumentPart
from dormouse_cli.home.folder import Folder, HomeError
from dormouse_cli.home.prices import PricesPart

Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,63}$")]
CLAUDE_ID = re.compile(r"claude-(3-[a-z0-9-]+|(haiku|sonnet|opus|fable|mythos)-([0-9][0-9-]*|preview))")


class ProfileFile(validation.FileModel):
    """One profile in `agents.json`."""

    description: str = Field(default="", max_length=500)
    prompt: Annotated[str, Field(max_length=4000)] = ""
    model: Annotated[str, Field(pattern=r"^[\w.:/@-]{1,200}$")] | None = None
    tools: Annotated[list[str], Field(max_length=100)] | None = None
    budget_usd: validation.Number = Field(default=1, ge=0.05, le=100)
    max_steps: validation.Whole = Field(default=200, ge=1, le=1000)


class AgentsFile(validation.FileModel):
    """The contents of `agents.json`."""

    agents: Annotated[dict[Name, ProfileFile], validation.COMMENTED] = Field(default_factory=dict, max_length=20)


class AgentsPart(DocumentPart[Profiles]):
    """Syncs `agents.json` with the stored profiles."""

    file, id, kind = "agents.json", PROFILES, Profiles

    def parse(self, given: Any, folder: Folder) -> Profiles:
        profiles, servers = {}, plugins.server_names(folder)
        for name, each in validation.parse(AgentsFile, self.file, given).agents.items():
            if each.model and (slip := _misspelling(each.model, folder)):
                raise HomeError(f"{self.file}: agents.{name}.model: {slip}")
            place = f"agents.{name}.tools"
            tools = {tool for listed in each.tools or () for tool in plugins.resolve(self.file, place, listed, servers)}
            profiles[name] = Profile.model_validate(each.model_dump() | {"tools": each.tools and sorted(tools)})
        return Profiles(by_name=profiles)

    def dump(self, document: Profiles) -> dict[str, Any]:
        named = document.by_name.items()
        return {"agents": {name: each.model_dump(mode="json", exclude_defaults=True) for name, each in named}}


def _misspelling(name: str, folder: Folder) -> str | None:
    """Returns the error for a name that is nearly a known model's, or None.

    Any other name without a price is taken, as it always was: it may be a newer model, or another server's.
    """
    choice = choices.parse(name)
    if choice is None or choice == choices.SMALL or "anthropic" in choice or CLAUDE_ID.fullmatch(choice):
        return None
    given = folder.json(PricesPart.file)
    prices = Prices() if given is None else PricesPart().parse(given, folder)
    is_near = get_close_matches(choice.lower(), [choices.SMALL, *choices.SHORT_NAMES, *MODELS], 1, cutoff=0.8)
    return model_choice.unknown_model(name, prices) if is_near and not prices.rate(choice) else None
