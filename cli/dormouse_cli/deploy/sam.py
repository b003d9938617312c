"""Running the SAM CLI."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import click
import yaml

from dormouse_cli.deploy.sam_log import SamLog
from dormouse_cli.deploy.sign_of_life import sign_of_life

PROGRAMS = {
    "sam": "the SAM CLI (`uv tool install aws-sam-cli`, or `pipx install aws-sam-cli`)",
    "make": "make (on Windows, `winget install ezwinports.make`)",
}
PYTHON = "Python 3.13 (`uv python install 3.13`)"
PYTHON_VARIABLE = "DORMOUSE_PYTHON"
"""The environment variable that tells layers/Makefile which Python to run."""
PRINT_IF_3_13 = "import sys; print(sys.executable if sys.version_info[:2] == (3, 13) else '')"


def require() -> None:
    """Raises unless SAM, make and Python 3.13 are installed."""
    missing = [what for program, what in PROGRAMS.items() if not shutil.which(program)]
    if not find_python():
        missing.append(PYTHON)
    if missing:
        raise click.ClickException(f"Deploying needs these on PATH: {'; '.join(missing)}.")


def find_python() -> Path | None:
    """Finds a Python 3.13. On Windows it is `py -3.13` or `python`, since its name has no version there."""
    chosen = os.environ.get(PYTHON_VARIABLE)
    usual = [["python3.13"], [sys.executable], ["py", "-3.13"], ["python3"], ["python"]]
    for name, *options in [[chosen]] if chosen else usual:
        if program := shutil.which(name):
            command = [program, *options, "-X", "utf8", "-c", PRINT_IF_3_13]
            process = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
            if not process.returncode and (path := process.stdout.decode().strip()):
                return Path(path)
    if chosen:
        raise click.ClickException(f"{PYTHON_VARIABLE} is {chosen}, which is not a Python 3.13.")
    return None


def folder_of(stack: str) -> Path:
    """Returns a stack's build folder. It is kept between runs, so that an unchanged layer is not built again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dormouse" / stack


def build(source: Path, folder: Path, log: SamLog) -> None:
    if not _run(folder, log, "build", "--template-file", source, "--cached", "--parallel", *_folder_options(folder)):
        raise log.failure("The build failed. Nothing was deployed.")


def deploy(folder: Path, stack: str, region: str, parameters: Mapping[str, str], log: SamLog) -> bool:
    """Runs `sam deploy`, and returns whether it worked.

    Parameters go in a private file that lasts as long as SAM runs: anyone can read a command line.
    """
    with tempfile.TemporaryDirectory() as private:
        (file := Path(private, "parameters.yaml")).write_text(yaml.safe_dump(dict(parameters)), encoding="utf-8")
        return _run(
            folder,
            log,
            *("deploy", "--template-file", folder / "build/template.yaml", "--stack-name", stack, "--region", region),
            *("--capabilities", "CAPABILITY_IAM", "--resolve-s3", "--s3-prefix", stack),
            *("--no-confirm-changeset", "--no-fail-on-empty-changeset"),
            *(("--parameter-overrides", f"file://{file}") if parameters else ()),
        )


def _folder_options(folder: Path) -> tuple[str | Path, ...]:
    return "--build-dir", folder / "build", "--cache-dir", folder / "cache"


def _run(folder: Path, log: SamLog, *arguments: str | Path) -> bool:
    """Runs SAM, and returns whether it worked. It gets no input, so the arguments must leave it nothing to ask."""
    with (
        contextlib.nullcontext() if log.verbose else sign_of_life(),
        subprocess.Popen(
            [shutil.which("sam") or "sam", *arguments],
            cwd=folder,
            env=_environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        assert process.stdout
        try:
            log.record(process.stdout)
        except BaseException:
            process.kill()
            raise
    return not process.returncode


def _environment() -> dict[str, str]:
    """Returns SAM's environment.

    SAM looks for a Python on PATH even to copy a function, and reads what the build prints as UTF-8. Its debug output
    is turned off, since that shows the secret parameters.
    """
    python = find_python()
    assert python
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), str(python.parent)])
    output = {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1", "SAM_DEBUG": "false"}
    return os.environ | {PYTHON_VARIABLE: str(python), "PATH": path} | output
