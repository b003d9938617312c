"""Assembles a copy of the project for SAM, from a clone or an installed package, with the owner's tools added."""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from dormouse_cli import template
from dormouse_cli.generate import layer_resources

CUSTOM = "functions/tools/dormouse_tools/custom"
MAX_TOOLS_BYTES = 20_000_000
MAX_RESOURCES = 500  # CloudFormation's limit, after SAM has added its own.
SKIPPED = ("__pycache__", ".*", "venv")
GENERATE = """
import pathlib, sys, traceback
from dormouse_cli.generate import discovery, files
try:
    for path, text in files.out_of_date(pathlib.Path(sys.argv[1])).items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
    if not any(".custom." in found.handler for found in discovery.find_tools()):
        sys.exit("No file in it declares a tool.")
except discovery.DeclarationError as error:
    sys.exit(str(error))
except Exception as error:
    theirs = [frame for frame in traceback.extract_tb(error.__traceback__) if "custom" in frame.filename]
    sys.exit("".join([*traceback.format_list(theirs), *traceback.format_exception_only(error)]))
"""


def assemble(root: Path, tools: Path | None) -> Path:
    """Writes the copy at `root`, in place of what is there. Returns the path of its template."""
    source = template.default_path()
    shutil.rmtree(root, ignore_errors=True)
    _copy(source.with_name("layers"), root / "layers")
    for package, folder in _packages().items():
        spec = find_spec(package)
        assert spec and spec.origin
        _copy(Path(spec.origin).parent, root / folder / package)
    shutil.copyfile(source, copy := root / "template.yaml")
    if tools:
        _add_tools(tools.resolve(), root)
    for path, text in layer_resources.checksums(root).items():
        path.write_text(text, encoding="utf-8")
    return copy


def import_path(root: Path) -> str:
    """Returns the PYTHONPATH for a process that is to import the copy."""
    return os.pathsep.join(str(root / folder) for folder in _packages().values())


def _packages() -> dict[str, str]:
    """Returns the folder of each deployed package, by the package's name."""
    functions = [each["Properties"] for each in template.load()["Resources"].values() if _is_function(each)]
    layers = {"dormouse": "layers/core", "dormouse_chromium": "layers/chromium"}
    return layers | {each["Handler"].partition(".")[0]: each["CodeUri"] for each in functions}


def _is_function(resource: template.Json) -> bool:
    return bool(resource["Type"] == "AWS::Serverless::Function")


def _copy(source: Path, target: Path) -> None:
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(*SKIPPED), dirs_exist_ok=True)


def _add_tools(tools: Path, root: Path) -> None:
    """Copies the owner's tools into the project, and generates their resources in a process of its own."""
    if root.resolve().is_relative_to(tools):
        raise click.ClickException(f"{tools} holds Dormouse's own files. Give your tools a folder of their own.")
    size = 0
    for folder, inner, names in os.walk(tools):
        inner[:] = set(inner) - shutil.ignore_patterns(*SKIPPED)(folder, inner)
        if (size := size + sum(Path(folder, name).lstat().st_size for name in names)) > MAX_TOOLS_BYTES:
            raise click.ClickException(f"{tools} holds over {MAX_TOOLS_BYTES:,} bytes. Is it the folder of your tools?")
    _copy(tools, custom := root / CUSTOM)
    if not (marker := custom / "__init__.py").exists():
        marker.write_text('"""Your own tools."""\n', encoding="utf-8")
    if (requirements := custom / "requirements.txt").exists():
        (root / "layers/custom").mkdir()
        requirements.rename(root / "layers/custom/requirements.txt")
    process = subprocess.run(
        [sys.executable, "-B", "-P", "-c", GENERATE, root],
        env=os.environ | {"PYTHONPATH": import_path(root), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if process.returncode:
        cause = process.stderr.strip().replace(str(custom), str(tools)).replace("dormouse_tools.custom.", "")
        raise click.ClickException(f"The tools in {tools} cannot be used:\n{cause}")
    with (root / "template.yaml").open("a", encoding="utf-8") as file:  # Outputs come last.
        file.write(f"  CustomTools:\n    Value: {json.dumps(str(tools), ensure_ascii=False)}\n")
    if (count := resource_count(template.load(root / "template.yaml"))) > MAX_RESOURCES:
        raise click.ClickException(
            f"With these tools the stack would have {count} resources, and CloudFormation allows {MAX_RESOURCES}. "
            "Let some of them share a `function`."
        )


def resource_count(document: template.Json) -> int:
    """Counts a stack's resources, with those that SAM adds.

    SAM adds a permission or a mapping for each event, and a stage for the API.
    """
    resources = document["Resources"].values()
    return len(resources) + sum(len(each.get("Properties", {}).get("Events", ())) for each in resources) + 1
