"""A tool's definition: its options, its function and the check of its arguments."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from dormouse.accounts.kinds import Requirement
from dormouse.formats import field_errors
from dormouse.identity import Role
from dormouse.text import shorten
from dormouse.tools.grants import Grants
from dormouse.tools.handover import Need
from dormouse.tools.sentence import Sentence
from dormouse.tools.spec import Asks, Effect, Harmless, Subject, Unless
from dormouse.tools.wire import Preview, ToolError

MAX_PROBLEMS = 5


@dataclass(frozen=True, kw_only=True)
class ToolOptions:
    """The keyword arguments of `@tool`. docs/adding-a-tool.md explains each."""

    effect: Effect
    role: Role
    sentence: str | Sentence | tuple[str | Sentence, ...] = ()
    """How a call is put to a person who must approve it. Of several, the first that fits the call is used."""
    brings_outside_in: bool = False
    carries_data_out: bool = False
    asks: Asks = "never"
    because: str = ""
    unless: Unless = field(default_factory=dict)
    harmless: Harmless | str | None = None
    """Why it need not ask in a marked conversation, although it changes something. A sentence covers every call."""
    subjects: tuple[Subject, ...] = ()
    for_members: bool = True
    for_jobs: bool = True
    empowers: tuple[str, ...] = ()
    costs: float = 0
    grants: Grants = ()
    layers: tuple[str, ...] = ()
    """Folders of `layers/` that it needs beside the core."""
    timeout: int = 10
    memory: int = 512
    storage: int = 512
    """The size of /tmp, in megabytes."""
    function: str | None = None
    """The name of a function that it shares with other tools that act on one live thing.

    That function gets the most that any of them needs.
    """
    isolated: bool = False
    """Whether it runs others' code or opens their files.

    It then has no grants, and no two scopes share an environment.
    """
    internal: bool = False
    """Whether it is left out of the catalogue. The agent calls it on behalf of tools that are made at run time."""
    needs: tuple[Need, ...] = ()
    """What the agent hands over with each call, in place of grants."""
    account: Requirement | None = None
    """What the person must have connected. It is then offered, and only in their private chat."""
    preview: Callable[..., Preview] | None = None
    """A function with the tool's parameters that changes nothing, and looks up what a call's ids stand for.

    It runs in the tool's function before a card is shown. If it raises a `ToolError`, nobody is asked.
    """
    result_chars: int = 24_000
    everyday: bool = False
    group: str | None = None
    icon: str = "🔧"
    keywords: str = ""
    """Words that a person might use for it and that its description lacks, for `tool_search`."""


class ToolDefinition:
    """A function with its options. Its first parameter is the context; the others are the model's arguments."""

    def __init__(self, declaration: ToolOptions, function: Callable[..., Any]) -> None:
        self.declaration = declaration
        self.function = function
        self.name = function.__name__

    @cached_property
    def arguments(self) -> type[BaseModel]:
        """The pydantic model of the tool's arguments, made from its function's signature."""
        _context, *parameters = inspect.signature(self.function, eval_str=True).parameters.values()
        fields: dict[str, Any] = {
            parameter.name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
            for parameter in parameters
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def bind(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Validates the model's arguments and returns them. Raises a `ToolError` that names the fields at fault."""
        try:
            return dict(self.arguments.model_validate(arguments))
        except ValidationError as error:
            problems = [self._describe(problem) for problem in error.errors()]
            raise ToolError(f"Invalid arguments for {self.name}. " + " ".join(problems[:MAX_PROBLEMS])) from None

    def _describe(self, problem: Mapping[str, Any]) -> str:
        name = shorten(".".join(map(str, field_errors.path_of(problem))), 80)
        if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
            return f"{name}: no such parameter (there are: {', '.join(self.arguments.model_fields) or 'none'})."
        return f"{name}: {field_errors.in_words(problem)}."
