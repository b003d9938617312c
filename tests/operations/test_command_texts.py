"""What the commands say of themselves and of their results."""

import re

import click
from click.testing import CliRunner

from dormouse_cli.main import main


def test_no_description_is_cut_off():
    groups = [[name] for name, command in main.commands.items() if isinstance(command, click.Group)]
    for group in ([], *groups):
        assert "..." not in CliRunner().invoke(main, [*group, "--help"]).output.partition("Commands:")[2]
    assert re.search(r"gen +In a clone", CliRunner().invoke(main, ["--help"]).output)


def test_with_no_local_stack_the_other_ways_to_name_one_are_given():
    said = CliRunner().invoke(main, ["doctor", "--port", "9"]).output
    assert all(words in said for words in ("dormouse local", "--port N", "--stack NAME"))


def test_a_small_backup_is_measured_in_kilobytes(cli, tmp_path):
    assert re.search(r"\([1-9]\d* kB\)", cli("backup", tmp_path / "bot.zip"))
