"""What `dormouse deploy` must do without on Windows, taken away here."""

import os
import shlex
import subprocess
import sys

import click
import pytest

from dormouse_cli import template
from dormouse_cli.deploy import sam
from dormouse_tools.web import pages
from tests.support import custom_tool

LAYERS = template.default_path().with_name("layers")
WITHOUT_POSIX = """
import asyncio, mcp, numpy, os, signal, subprocess, sys  # These choose by the real platform.
for name in ("fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"):
    sys.modules[name] = None
for name in ("fork", "geteuid", "getpgid", "getuid", "killpg", "mkfifo", "setsid", "uname", "O_NOFOLLOW", "O_NONBLOCK"):
    delattr(os, name)
for name in ("SIGALRM", "SIGHUP", "SIGKILL", "alarm"):
    delattr(signal, name)
"""
ASSEMBLE = """
import pathlib, sys
import dormouse_cli.deploy.deployment, dormouse_cli.main
from dormouse_cli import project
project.GENERATE = sys.argv[1] + project.GENERATE
project.assemble(pathlib.Path("project"), pathlib.Path("tools"))
"""


def recipe(**variables):
    environment = {"PATH": os.environ["PATH"], "OS": "Windows_NT", "ARTIFACTS_DIR": r"C:\My build\CoreLayer"}
    command = ["make", "--dry-run", "build-CoreLayer"]
    return subprocess.check_output(command, cwd=LAYERS, env=environment | variables, text=True)


def test_a_layers_recipe_is_one_command_that_cmd_can_run():
    assert recipe() == '"python" build_layer.py Core "C:\\My build\\CoreLayer"\n'
    assert recipe(DORMOUSE_PYTHON=r"C:\Program Files\python.exe").startswith(r'"C:\Program Files\python.exe" build')


def test_python_is_found_through_the_launcher_and_another_version_is_passed_over(tmp_path, monkeypatch):
    def program(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    def python_of(version):
        code = f"import sys; sys.version_info, sys.executable = {version}, 'Pythön'; exec(sys.argv[-1])"
        return f'exec {shlex.quote(sys.executable)} -X utf8 -c {shlex.quote(code)} "$@"'

    program("python", python_of((3, 12)))
    program("py", f'[ "$1" = -3.13 ] && {python_of((3, 13))}')
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sys.executable", str(tmp_path / "python"))
    assert str(sam.find_python()) == "Pythön"
    monkeypatch.setenv("DORMOUSE_PYTHON", "python")
    with pytest.raises(click.ClickException, match="DORMOUSE_PYTHON is python, which is not"):
        sam.find_python()


def test_the_project_is_assembled_with_no_posix_module_and_no_default_encoding(tmp_path):
    custom_tool.write(tmp_path / "tools")
    strict = ["-X", "warn_default_encoding", "-W", "error::EncodingWarning"]
    command = [sys.executable, *strict, "-c", WITHOUT_POSIX + ASSEMBLE, WITHOUT_POSIX]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    assert "ToolWordCountFunction" in template.load(tmp_path / "project/template.yaml")["Resources"]


def test_a_page_is_converted_where_there_is_no_fork(monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert pages.read("<h1>No fork</h1>", "https://a.example/", whole=True).markdown == "# No fork"
