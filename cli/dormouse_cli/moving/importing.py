"""Runs an import: reads a home, plans its steps, and carries them out."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from dormouse.memory.writing import StaleError
from dormouse.tools.wire import ToolError
from dormouse_cli.home.memories import CLAIM
from dormouse_cli.moving.found import Found
from dormouse_cli.moving.planning import history, jobs, memories, people, rules, servers, skills
from dormouse_cli.moving.planning.steps import Planner, Step, left, note_done
from dormouse_cli.moving.reading import archives, systems
from dormouse_cli.moving.reading.source import Source, TooLargeError
from dormouse_cli.progress import Progress


def read(path: Path) -> Found:
    """Reads a folder or an archive. An archive is unpacked into a private folder, which is deleted afterwards."""
    with contextlib.ExitStack() as stack:
        try:
            if path.is_dir():
                return systems.read(Source(path))
            source, packed = archives.unpack(path, Path(stack.enter_context(tempfile.TemporaryDirectory())))
            found = systems.read(source)
        except (TooLargeError, archives.BadArchiveError) as error:
            raise click.ClickException(f"{error} Nothing was changed.") from None
    for name, reason in packed:
        found.leave("Other files", name, reason)
    return found


def require_owner(planner: Planner) -> None:
    if planner.access.owner_id is None:
        raise click.ClickException(f"The bot has no owner yet, so the memory would be nobody's. {CLAIM}")


def plan(planner: Planner) -> list[Step]:
    """Returns the steps in the order in which to carry them out: a job comes after its chat, its skill and its text."""
    found, memory = planner.found, memories.Memories(planner)
    steps = [*people.plan(planner), *rules.plan(planner), *memory.plan(), *skills.plan(planner), *servers.plan(planner)]
    steps += [*jobs.Jobs(planner, memory).plan(), *history.plan(planner)]
    steps += [*_secrets(found), *(left(*each) for each in dict.fromkeys(found.left))]
    for step in steps:
        step.what, step.notes = planner.without_secrets(step.what), list(map(planner.without_secrets, step.notes))
    return steps


def carry_out(steps: list[Step]) -> list[Step]:
    """Carries out the steps, and returns those that failed, with their reasons. Any other error ends the run."""
    failed = []
    with Progress() as progress:
        due = [step for step in steps if step.apply or step.record]
        for step in progress.counted(due, "Importing", len(due)):
            try:
                if step.apply:
                    step.apply()
            except (ToolError, StaleError) as error:
                step.outcome, step.detail = "left", ""
                step.notes = [str(error) or "The bot has just written a file of that name."]
                failed.append(step)
            else:
                if step.record:
                    note_done(step.record)
    return failed


def _secrets(found: Found) -> Iterator[Step]:
    for place in found.secrets:
        if "mcp" not in place.partition(".")[0]:  # A server's are named with it.
            hint = "`dormouse deploy` asks for the bot's token and the model's key, and /secret sets any other."
            yield left("Settings", f"The secret {place}", f"No secret is taken. {hint}")
