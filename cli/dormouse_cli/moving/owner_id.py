"""Finds out which of another assistant's people is this bot's owner, if it knew them by another id."""

import click

from dormouse.memory.paths import chat_named_by
from dormouse_cli.moving.planning.steps import Planner

MAX_LISTED = 10
NOBODY = "none"


def candidates(planner: Planner) -> list[int]:
    """Returns the people of the home who may be the owner. It is empty if the home knows the owner's id."""
    found = planner.found
    people = {
        *(each.chat_id for each in found.messages),
        *(id_ for job in found.jobs for id_ in (job.user_id, job.chat_id)),
        *(found.allowed if found.system != "hamroh" else ()),  # Its list leaves the owner out.
    }
    known = {
        *people,
        *found.allowed,
        *(each.user_id for each in found.messages),
        *(chat_named_by(each.path) for each in found.memories),
    }
    if planner.owner.user_id in known or (planner.old_id and planner.old_id in known):
        return []
    return sorted(id_ for id_ in people if id_ > 0)


def warning(planner: Planner, ids: list[int]) -> str:
    who = f"User {planner.old_id}" if planner.old_id else f"This bot's owner, user {planner.owner.user_id},"
    return (
        f"{who} is not among that home's people ({_listed(ids)}). If one of them is you, give --me ID. "
        "If not, give --none-is-me: their chats and jobs then stay theirs for good."
    )


def ask(ids: list[int]) -> int | None:
    """Asks at the terminal. Returns the owner's id in the home, or None if they are none of its people."""
    click.echo("That assistant did not know you by the id that you have here. Its chats and jobs go by the id.")
    if len(ids) == 1:
        return ids[0] if click.confirm(f"Is {ids[0]} you?", default=None) else None
    question = f"Which of {_listed(ids)} is you? Type the id, or {NOBODY}"
    answer = click.prompt(question, type=click.Choice([*map(str, ids), NOBODY]), show_choices=False)
    return None if answer == NOBODY else int(answer)


def _listed(ids: list[int]) -> str:
    more = f" and {len(ids) - MAX_LISTED:,} more" if len(ids) > MAX_LISTED else ""
    return ", ".join(map(str, ids[:MAX_LISTED])) + more
