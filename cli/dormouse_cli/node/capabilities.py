"""`node.json`: what this computer offers. Nothing that the bot sends can change it."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, StrictBool, model_validator

from dormouse.nodes.protocol import Action
from dormouse_cli.home import validation
from dormouse_cli.home.folder import Folder

FILE = "node.json"
NOTHING = {"commands": False, "folder": None, "write": False, "screen": False, "camera": None, "location": None}

Command = Annotated[list[str], Field(min_length=1)]


class Capabilities(validation.FileModel):
    """The contents of `node.json`. Everything is off unless it is turned on there."""

    commands: StrictBool | list[str] = False
    folder: str | None = None
    write: StrictBool = False
    screen: StrictBool | Command = False
    camera: Command | None = None
    location: Command | None = None

    @model_validator(mode="after")
    def _has_a_folder(self) -> Self:
        if self.folder is not None and not Path(self.folder).expanduser().is_absolute():
            raise ValueError('"folder" must be a whole path, such as ~/Shared')
        if self.write and not self.folder:
            raise ValueError('"write" needs a "folder"')
        return self

    @property
    def root(self) -> Path:
        """The shared folder, or else the user's home. Commands run in it."""
        return Path(self.folder or "~").expanduser().resolve()

    @property
    def actions(self) -> tuple[Action, ...]:
        """The actions that are turned on."""
        switches: dict[Action, object] = {
            "run": self.commands,
            "list_files": self.folder,
            "read_file": self.folder,
            "write_file": self.write,
            "screenshot": self.screen,
            "camera": self.camera,
            "location": self.location,
        }
        return tuple(action for action, is_on in switches.items() if is_on)


def read(home: Path) -> Capabilities:
    """Reads `node.json` from the node's folder. Raises `HomeError`."""
    return validation.parse(Capabilities, FILE, Folder(home).json(FILE) or {})
