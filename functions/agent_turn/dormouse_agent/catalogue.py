"""Loads the list of tools that `dormouse gen` wrote. The agent imports no tool that has a function of its own."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from dormouse.tools.spec import ToolSpec

Catalogue = Mapping[str, ToolSpec]


@cache
def load() -> Catalogue:
    written = json.loads(Path(__file__).with_name("catalogue.json").read_bytes())
    return {spec["name"]: ToolSpec.model_validate(spec) for spec in written}
