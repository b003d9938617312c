"""Lists what is public in the installed Dormouse, in a form that two releases can be compared in."""

import ast
import inspect
import re
from enum import Enum
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import click
from pydantic import BaseModel

from dormouse import sdk
from dormouse.runtime import env_vars
from dormouse.telegram.menu import COMMANDS
from dormouse.tools import declaration
from dormouse_agent import catalogue
from dormouse_cli import template
from dormouse_cli.local import options
from dormouse_cli.main import main

RELEASES = sorted(path.parent.name for path in Path(__file__).parent.glob("*/surface.json"))
TOOL_IMPORTS = {
    "dormouse.sdk": sdk.__all__,
    "dormouse.identity": ["Role"],
    "dormouse.tools.declaration": ["tool"],
    "dormouse.tools.grants": [],
    "dormouse.tools.spec": ["Effect"],
    "dormouse.tools.wire": ["CallContext", "ToolError", "ToolResult"],
}
"""With no names, all of the module's functions."""
UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "MaxValue", "MaxLength")
LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "MinValue", "MinLength")


def current(checkout):
    """Each name, with any of `required`, `types`, `choices` and limits. A parameter's name is `OWNER > PARAMETER`."""
    targets = re.search(r"(?m)^\.PHONY:(.*)", Path(checkout, "Makefile").read_text().replace("\\\n", " "))[1].split()
    return dict(
        [
            *_command("dormouse", main),
            *((f"make {target}", {}) for target in targets),
            *((f"variable {name}", {"choices": [parameter]}) for name, parameter in options.PARAMETERS.items()),
            *_template(template.load()),
            *_api_routes(),
            *((f"chat /{name}", {}) for name in COMMANDS),
            *(each for name, spec in catalogue.load().items() for each in _schema(f"tool {name}", spec.input_schema)),
            *_tool_imports(),
        ]
    )


def core_names(checkout):
    """The names that each module of `dormouse` defines or lists in `__all__`, but for the private ones."""
    core, found = Path(checkout, "layers/core"), {}
    for path in sorted(core.glob("dormouse/**/*.py")):
        names = set()
        for node in ast.parse(path.read_bytes()).body:
            targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
            names |= {each.id for target in filter(None, targets) for each in ast.walk(target) if hasattr(each, "id")}
            names.add(getattr(node, "name", "_"))
            if ast.unparse(node).startswith("__all__ ="):
                names.update(ast.literal_eval(node.value))
        module = ".".join(path.relative_to(core).with_suffix("").parts).removesuffix(".__init__")
        found[module] = sorted(name for name in names if not name.startswith("_"))
    return found


def breaks(old, new):
    """What a program written against `old` could trip over in `new`."""
    found = [f"{name} is gone" for name in old if name not in new]
    for name, now in new.items():
        was = old.get(name)
        if now.get("required") and name.rpartition(" > ")[0] in old and not (was and was.get("required")):
            found.append(f"{name} is now required")
        if was is None:
            continue
        for key in ("types", "choices"):
            if key in now and (key not in was or any(each not in now[key] for each in was[key])):
                found.append(f"{name} takes fewer {key}")
        tighter = [key for key in UPPER_LIMITS if key in now and (key not in was or now[key] < was[key])]
        tighter += [key for key in LOWER_LIMITS if key in now and (key not in was or now[key] > was[key])]
        found += [f"{name} has a tighter {key}" for key in tighter]
    return found


def _facts(required=False, **more):
    return {key: value for key, value in {"required": required or None, **more}.items() if value is not None}


def _limits(given):
    return {key: given[key] for key in UPPER_LIMITS + LOWER_LIMITS if key in given}


def _command(name, command):
    yield name, {}
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        choices = list(each.type.choices) if isinstance(each.type, click.Choice) else None
        types = ["flag"] if getattr(each, "is_flag", False) else ["one value"]
        if each.multiple or each.nargs == -1:
            types.append("several values")
        labels = [f"argument {arguments.index(each) + 1}"] if each in arguments else each.opts + each.secondary_opts
        for label in labels:
            yield f"{name} > {label}", _facts(each.required, types=types, choices=choices)
    for word, each in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", each)


def _template(document):
    yield "template", {}
    for name, each in document["Parameters"].items():
        yield f"template > {name}", _facts("Default" not in each, choices=each.get("AllowedValues"), **_limits(each))
    for name in document["Outputs"]:
        yield f"output {name}", {}
    for resource in document["Resources"].values():
        for event in resource.get("Properties", {}).get("Events", {}).values():
            if event["Type"] == "HttpApi":
                route = event["Properties"]
                yield f"route {route['ApiId']['Ref']} {route['Method']} {re.sub(r'{[a-z_]+', '{', route['Path'])}", {}


def _api_routes():
    with patch.object(env_vars, "require"):  # The handler would insist on a function's environment.
        from dormouse_web.dashboard.handler import ROUTES
    for pattern, methods in ROUTES.items():
        path = re.sub(r"\([^|)]+\)", "{}", pattern)
        yield from ((f"route Api {method} /api/{path}", {}) for method in methods)


def _schema(name, schema, required=False, definitions=None):
    definitions = schema.get("$defs", definitions)
    forms = [
        definitions[each["$ref"].rpartition("/")[2]] if "$ref" in each else each
        for each in schema.get("anyOf", [schema])
    ]
    types = [each["type"] for each in forms] if all("type" in each for each in forms) else None
    choices = [value for each in forms for value in each.get("enum", ())] or None
    limits = {key: value for each in forms for key, value in _limits(each).items()}
    yield name, _facts(required, types=types, choices=choices, **limits)
    for form in forms:
        for key, each in form.get("properties", {}).items():
            yield from _schema(f"{name} > {key}", each, key in form.get("required", ()), definitions)
        if "items" in form:
            yield from _schema(f"{name} > []", form["items"], False, definitions)


def _tool_imports():
    for path, names in TOOL_IMPORTS.items():
        module = import_module(path)
        functions = inspect.getmembers(module, inspect.isfunction)
        own = [name for name, each in functions if each.__module__ == path and not name.startswith("_")]
        for name in names or own:
            yield f"import {path}.{name}", {}
            for member, required in _members(getattr(module, name)).items():
                yield f"import {path}.{name} > {member}", _facts(required)


def _members(thing):
    """Its parameters, fields or values, each with whether it must be given."""
    if inspect.isfunction(thing):
        signed = declaration.Declaration if thing is declaration.tool else thing  # It passes its keywords on.
        parameters = inspect.signature(signed).parameters.values()
        return {each.name: each.default is each.empty and "VAR" not in each.kind.name for each in parameters}
    if not inspect.isclass(thing):
        return {}
    if issubclass(thing, Enum):
        return dict.fromkeys(thing.__members__, False)
    if issubclass(thing, BaseModel):
        return {name: field.is_required() for name, field in thing.model_fields.items()}
    return {}
