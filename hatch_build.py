"""Puts into the wheel what `dormouse deploy` needs besides the packages: the recipes of the layers."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LayerRecipesHook(BuildHookInterface):
    """The build hook that adds the layers' requirements and build scripts to the wheel."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        for path in root.glob("layers/**/*") if version == "standard" else ():
            is_packaged = any(part.startswith("dormouse") for part in path.relative_to(root).parts[2:-1])
            if path.is_file() and not is_packaged and "__pycache__" not in path.parts:
                build_data["force_include"][str(path)] = f"dormouse_cli/{path.relative_to(root).as_posix()}"
