"""`agents.json`: the profiles of subagents."""

from typing import Annotated, Any

from pydantic import Field

from dormouse.agents.profiles import PROFILES, Profile, Profiles
from dormouse_cli.home import plugins, validation
from dormouse_cli.home.document import DocumentPart
from dormouse_cli.home.folder import Folder

Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,63}$")]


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
            place = f"agents.{name}.tools"
            tools = {tool for listed in each.tools or () for tool in plugins.resolve(self.file, place, listed, servers)}
            profiles[name] = Profile.model_validate(each.model_dump() | {"tools": each.tools and sorted(tools)})
        return Profiles(by_name=profiles)

    def dump(self, document: Profiles) -> dict[str, Any]:
        named = document.by_name.items()
        return {"agents": {name: each.model_dump(mode="json", exclude_defaults=True) for name, each in named}}
