"""The parameters that the reminder tools share."""

from typing import Annotated, Any

from pydantic import Field

from dormouse.llm import choices
from dormouse.reminders import checks
from dormouse.reminders.record import Mode, Reminder
from dormouse.sdk import Subject, ToolError
from dormouse.tools.tool_names import FOREIGN, HAMROH_REMINDER

MAX_TEXT = 3000

Id = Annotated[int, Field(gt=0, lt=2**53)]
Text = Annotated[str, Field(min_length=1, max_length=MAX_TEXT)]
Time = Annotated[str | None, Field(max_length=40)]
Until = Annotated[str | None, Field(max_length=40, description="End of the repeats")]
Seconds = Annotated[int | None, Field(gt=0, le=100 * 366 * 86_400)]
Cron = Annotated[str | None, Field(max_length=200)]
Zone = Annotated[str | None, Field(max_length=100, description="Only if not the person's own")]
Names = list[Annotated[str, Field(min_length=1, max_length=200)]]
Tools = Annotated[Names | None, Field(max_length=20, description="What a task may run without approval")]
Hosts = Annotated[Names | None, Field(max_length=20, description="Whose URLs a task may compose")]
Budget = Annotated[float | None, Field(ge=0.05, le=100, description="Dollars a run, if 0.25 is too little.")]
Model = Annotated[str | None, Field(description="small for a simple task, or as asked")]
Check = Annotated[
    dict[str, Any] | None,
    Field(
        description="For any task that watches a page or feed: a read-only call, as {tool:'web_fetch',"
        "arguments:{url}}. You run only on a change, and see it."
    ),
]

REMINDER = (Subject(kind="name", argument="reminder_id"),)
"""The subjects of a tool that changes a reminder, so that leave to change one covers no other."""
EMPOWERING = ("tools", "hosts", "budget_usd")


def check_tools_and_hosts(tools: tuple[str, ...], hosts: tuple[str, ...]) -> None:
    """Refuses `tools` and `hosts` that would be approved and then allow nothing.

    An unattended run would otherwise stop to ask.
    """
    for name in tools:
        if name in FOREIGN:
            raise ToolError(f"tools: write {'browser_*' if name == 'browser' else FOREIGN[name][0]} for {name}.")
        if not hosts and (name == "http_request" or name.startswith("browser_")):
            raise ToolError(f"hosts: {name} is allowed for the listed hosts alone, so list some.")


def check_text(text: str, mode: Mode) -> None:
    """Refuses an instruction in hamroh's format as a message, which the person would be sent as it is."""
    if mode == "message" and text.lstrip().upper().startswith(HAMROH_REMINDER):
        raise ToolError('text: a message is sent as written. Give only the words for the person, or use mode "task".')


def with_model_and_check(reminder: Reminder, model: str | None, check: dict[str, Any] | None) -> Reminder:
    """Returns the reminder with those of the two that are given. The agent has made sure that they can work."""
    if model is not None:
        reminder = reminder.but(model=choices.parse(model))
    if check is not None:
        reminder = reminder.with_check(checks.parse(check) if check else None)
    if reminder.mode != "task" and (reminder.model or reminder.check):
        raise ToolError(f'{"check" if reminder.check else "model"}: only a task has one. Set it with mode "task".')
    return reminder
