"""Finding the declared tools, and refusing a declaration that would fail once deployed."""

import inspect
import pkgutil
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from pydantic import BeforeValidator, PlainValidator, WrapValidator

from dormouse.tools import grants
from dormouse.tools.declaration import Tool
from dormouse.tools.sentence import COMPUTED, Sentence
from dormouse.tools.spec import Effect, Harmless, ToolSpec, function_name

MAX_STATED_LENGTH = 1000
"""The largest `maxLength` that a schema states.

llama.cpp cannot make a grammar of a larger one. The tool still checks it.
"""
MAX_NAME = 30  # With a stack's name of 28 and "_tool_", the 64 characters of a function's name.
MAX_TIMEOUT = 240
MEMORY = range(512, 3009)
STORAGE = range(512, 10_241)
OWNERS_TOOLS = "dormouse_tools.custom."
SENTENCE = re.compile(r"(?=.{1,300}\Z)\S+( \S+){2,}\.")
NEWER_FAMILIES = tuple(f"dormouse_tools.{family}." for family in ("mail", "calendar", "documents", "household"))
"""The families that came after the first release, when an owner's tool could have any of their names."""
NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z][a-z0-9]*)*")


class DeclarationError(Exception):
    """A tool is declared in a way that cannot be deployed."""


@dataclass(frozen=True)
class DiscoveredTool:
    """A tool found in the source, with the spec derived from its declaration."""

    tool: Tool
    spec: ToolSpec
    family: str
    """The first line of its package's docstring."""

    @property
    def handler(self) -> str:
        return f"{self.tool.function.__module__}.{self.tool.name}"

    @property
    def is_owners(self) -> bool:
        return self.handler.startswith(OWNERS_TOOLS)

    @property
    def function(self) -> str:
        """The name of its function, without the prefix that says whether that is isolated. Empty if it has none."""
        return (self.spec.function or "").partition("_")[2]


def find_tools() -> list[DiscoveredTool]:
    found = [*_walk("dormouse_tools", has_function=True), *_walk("dormouse_agent.loop_tools", has_function=False)]
    found = _without_clashes(found)
    if twice := [name for name, count in Counter(each.spec.name for each in found).items() if count > 1]:
        raise DeclarationError(f"Two tools are called {twice[0]}.")
    return sorted(found, key=lambda each: each.spec.name)


def _without_clashes(found: list[DiscoveredTool]) -> list[DiscoveredTool]:
    """Keeps the owner's tools apart from ours whose names were free in earlier releases.

    The owner's tool keeps its name. It gets another function, since ours may read passwords and are invoked by name.
    """
    owners_names = {each.spec.name for each in found if each.is_owners}
    our_functions = {each.function for each in found if each.spec.gives_way}

    def spec_of(each: DiscoveredTool) -> ToolSpec:
        if each.is_owners and each.function in our_functions:
            function = function_name(f"own_{each.function}", isolated=each.spec.isolated)
            return each.spec.model_copy(update={"function": function})
        return each.spec.renamed() if each.spec.gives_way and each.spec.name in owners_names else each.spec

    return [replace(each, spec=spec_of(each)) for each in found]


def _walk(package: str, *, has_function: bool) -> Iterator[DiscoveredTool]:
    for info in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        parent, _, module_name = info.name.rpartition(".")
        for tool in vars(import_module(info.name)).values():
            if isinstance(tool, Tool) and tool.function.__module__ == info.name:
                _check(tool, module_name)
                family = (import_module(parent).__doc__ or parent).partition("\n")[0]
                yield DiscoveredTool(tool, _spec(tool, has_function), family)


def _check(tool: Tool, module_name: str) -> None:
    """Raises with every rule that a tool's declaration breaks."""
    declared, harmless = tool.declaration, _harmless(tool)
    asks_by_default = declared.effect is not Effect.READ_ONLY and not harmless
    rules = {
        f"its file must be called {tool.name}.py": module_name == tool.name,
        f"its name, and its function's, must be up to {MAX_NAME} lower-case letters, digits and _, "
        "with a letter first and after each _": all(
            len(name) <= MAX_NAME and NAME.fullmatch(name) for name in (tool.name, declared.function or tool.name)
        ),
        "it needs a docstring, which the model reads": tool.function.__doc__,
        f"its timeout must be 1 to {MAX_TIMEOUT} s, to fit one step": 1 <= declared.timeout <= MAX_TIMEOUT,
        f"its memory must be {MEMORY.start} to {MEMORY.stop - 1} MB": declared.memory in MEMORY,
        f"its storage must be {STORAGE.start} to {STORAGE.stop - 1} MB": declared.storage in STORAGE,
        "if it is isolated, it can have no grants": not (declared.isolated and declared.grants),
        "its subjects, `unless` and `harmless` must name its parameters": {
            *(filter(None, (*harmless.when, *harmless.if_said, harmless.if_made_here)) if harmless else ()),
            *declared.unless,
            *(name for subject in declared.subjects for name in subject.followed_by),
            *(subject.argument.partition(".")[0] for subject in declared.subjects if subject.kind != "page"),
        }
        <= set(inspect.signature(tool.function).parameters),
        "if it carries data out, it must have a subject or ask": (
            not declared.carries_data_out or declared.subjects or declared.asks != "never" or asks_by_default
        ),
        "`harmless` must give its reason as a sentence on one line, of 300 characters at most, with a full stop": (
            not harmless or SENTENCE.fullmatch(harmless.reason)
        ),
        "if it is read-only, it needs no `harmless`": not (harmless and declared.effect is Effect.READ_ONLY),
        "its sentences must be one line each, and name only its parameters, {when}, {site} and {person}": all(
            "\n" not in each.text
            and {*each.placeholders, *each.when} <= {*inspect.signature(tool.function).parameters, *COMPUTED}
            for each in _sentences(tool)
        ),
        "every parameter needs a type": all(
            each.annotation is not each.empty for each in inspect.signature(tool.function).parameters.values()
        ),
    }
    if broken := [rule for rule, holds in rules.items() if not holds]:
        raise DeclarationError(f"{tool.function.__module__}.{tool.name}: {'; '.join(broken)}.")


def _harmless(tool: Tool) -> Harmless | None:
    declared = tool.declaration.harmless
    return declared if declared is None or isinstance(declared, Harmless) else Harmless(reason=str(declared))


def _sentences(tool: Tool) -> tuple[Sentence, ...]:
    declared = tool.declaration.sentence
    listed = declared if isinstance(declared, tuple) else (declared,)
    return tuple(each if isinstance(each, Sentence) else Sentence(text=each) for each in listed)


def _accepted_schema(tool: Tool) -> dict[str, Any]:
    """Returns the whole schema of a tool's arguments. One that the tool converts before checking may be anything."""
    schema = tool.arguments.model_json_schema()
    for name, field in tool.arguments.model_fields.items():
        if any(isinstance(each, BeforeValidator | PlainValidator | WrapValidator) for each in field.metadata):
            schema["properties"][name] = {}
        for key in ("title", "description", "default"):
            schema["properties"][name].pop(key, None)
    return schema


def _spec(tool: Tool, has_function: bool) -> ToolSpec:
    schema = tool.arguments.model_json_schema()
    definitions = schema.pop("$defs", {})
    declared = {name: value for name, value in vars(tool.declaration).items() if name in ToolSpec.model_fields}
    function = function_name(tool.declaration.function or tool.name, isolated=tool.declaration.isolated)
    declared["function"] = function if has_function else None
    declared["harmless"] = _harmless(tool)
    declared["gives_way"] = tool.function.__module__.startswith(NEWER_FAMILIES) and not tool.declaration.internal
    declared["has_preview"] = tool.declaration.preview is not None
    has_token = all(each in tool.declaration.grants for each in grants.secret("bot-token"))
    declared["uses_telegram"] = has_token or "sent picture" in tool.declaration.needs
    return ToolSpec(
        name=tool.name,
        description=re.sub(r"(?<!\n)\n(?![\n-])", " ", inspect.getdoc(tool.function) or ""),
        input_schema=_compact(schema, definitions),
        accepted_schema=_accepted_schema(tool),
        sentences=_sentences(tool),
        **declared,
    )


def _compact(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Returns a schema without titles, references, "or null" and defaults of "", 0 or false.

    Every token of a schema is paid for on every call.
    """
    schema = {key: value for key, value in schema.items() if key != "title" and value is not None}
    if schema.get("default") in ("", 0):
        del schema["default"]
    if schema.get("maxLength", 0) > MAX_STATED_LENGTH:
        del schema["maxLength"]
    if reference := schema.pop("$ref", None):
        return _compact(definitions[reference.rpartition("/")[2]] | schema, definitions)
    if options := [option for option in schema.pop("anyOf", ()) if option != {"type": "null"}]:
        if len(options) == 1:
            return _compact(options[0] | schema, definitions)
        schema["anyOf"] = [_compact(option, definitions) for option in options]
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _compact(schema[key], definitions)
    if "properties" in schema:
        schema["properties"] = {name: _compact(each, definitions) for name, each in schema["properties"].items()}
    return schema
