"""A tool as plain data, as the agent's catalogue holds it."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, Literal, get_args

from pydantic import Field

from dormouse.accounts.kinds import Requirement
from dormouse.identity import Record, Role
from dormouse.text import has_words
from dormouse.tools.handover import ChromiumNeed, DocumentNeed, Need, WorkspaceNeed
from dormouse.tools.sentence import Sentence
from dormouse.tools.tool_names import BUILT_IN, covers


class Effect(StrEnum):
    """What a tool's call changes, and so whether it is safe to run again."""

    READ_ONLY = "read-only"
    REPEATABLE = "safe to repeat"
    UNSAFE = "unsafe to repeat"


Asks = Literal["never", "if marked", "always", "every time"]
"""When a call needs approval, beyond the default: in a marked conversation, a change asks unless it is `Harmless`.

Rules and /yolo can waive all but "every time".
"""

Unless = dict[str, tuple[str | bool | None, ...]]
"""The argument values that waive `asks`: each of these arguments must have one of its values.

None stands for an argument that is left out.
"""

Kind = Literal["chat", "memory", "url", "page", "command", "path", "name"]


class Subject(Record):
    """A declaration of what a call acts on. Rules are matched against it, and "Always" is given for it."""

    kind: Kind
    argument: str = ""
    """The dotted path of the argument that holds it, which goes through lists.

    A "page" has none: it is `seen["page"]`, which the last result set.
    """
    unreadable_with: str = ""
    """An argument, such as an interpreter, with which no rule can vouch for the subject."""
    prefix: str = ""
    """Text put before the value, so that the git tool's push meets the rules for the command `git push`."""
    followed_by: tuple[str, ...] = ()
    """Arguments that are added to a "name", with spaces, so that a rule covers them only together."""


OTHER_CHAT = (Subject(kind="chat", argument="chat_id"),)


class Harmless(Record):
    """The reason why calls that change something may run unasked in a marked conversation, and which calls."""

    reason: str
    """A sentence that says why they do no harm, or how they are undone. It must hold for every call that is covered."""
    when: Unless = Field(default_factory=dict)
    """The values that each of these arguments must have. None stands for one that is left out, or is `{}` or `[]`."""
    only_in_jobs: bool = False
    """Whether it covers only the calls that a task or a sub-agent makes."""
    if_made_here: str = ""
    """An argument that names what a call changes, which must be something that `made` recorded in this conversation.

    With `only_in_jobs`, a call that meets either is covered.
    """
    if_said: tuple[str, ...] = ()
    """Arguments whose texts must each stand, word for word, in what the person has written in this turn."""

    @staticmethod
    def made(argument: str, value: object) -> dict[str, str]:
        """Returns the `seen` of a result that made something whose change is harmless, for `if_made_here`."""
        return {f"made:{argument}:{value}": "yes"}

    def covers(self, arguments: Mapping[str, Any], seen: Mapping[str, str], *, is_job: bool, said: str = "") -> bool:
        """Returns whether the reason applies to a call. False, 0 and "" are values, and do not count as left out."""
        if not all(_is_said(arguments.get(name), said) for name in self.if_said):
            return False
        conditions = [is_job] if self.only_in_jobs else []
        if self.if_made_here:
            conditions.append(self.made(self.if_made_here, arguments.get(self.if_made_here)).items() <= seen.items())
        if conditions and not any(conditions):
            return False
        given = {name: value for name, value in arguments.items() if value not in ({}, [])}
        return all(given.get(name) in values for name, values in self.when.items())


def _is_said(value: object, said: str) -> bool:
    if isinstance(value, list):
        return all(_is_said(each, said) for each in value)
    return value is None or (isinstance(value, str) and has_words(_words(said), _words(value)))


def _words(text: str) -> str:
    return " ".join(text.casefold().split())


def function_name(name: str, *, isolated: bool) -> str:
    """Returns the name of a tool's function, without the stack's prefix.

    Lambda cannot change a function's tenant isolation, and CloudFormation replaces a function only under a new name.
    """
    return f"iso_{name}" if isolated else f"tool_{name}"


class ToolSpec(Record):
    """Everything that the agent knows of a tool: what the model is shown, what the policy needs, and where it runs."""

    name: str
    description: str
    input_schema: dict[str, Any]
    accepted_schema: dict[str, Any] | None = None
    """All that a declared tool checks in its arguments, of which `input_schema` leaves some out."""
    sentences: tuple[Sentence, ...] = ()
    effect: Effect
    role: Role
    """The least role that may call it."""
    brings_outside_in: bool
    carries_data_out: bool
    """Whether it sends data to its subjects. From a marked context, a subject that is new needs approval."""
    asks: Asks = "never"
    because: str = ""
    """Why it always asks, if not because it cannot be undone."""
    unless: Unless = Field(default_factory=dict)
    harmless: Harmless | None = None
    """Without it, a tool that is not read-only asks in a marked conversation."""
    subjects: tuple[Subject, ...] = ()
    for_members: bool = True
    """Whether members may use it by default. If not, they need a rule that names them."""
    for_jobs: bool = True
    empowers: tuple[str, ...] = ()
    """Arguments with which a call gives permissions to something else. It then asks, whatever the rules allow."""
    costs: float = 0
    """Dollars to set aside for a call, until it reports what it spent."""
    timeout: int
    result_chars: int
    """How much of a result the model is shown at once."""
    everyday: bool
    """Whether it is loaded from the start, instead of being found with `tool_search`."""
    icon: str
    keywords: str
    group: str | None
    """The group that it belongs to, if any. It is off until the owner turns that group on."""
    function: str | None
    """The function that runs it, without the stack's prefix. None for a tool that runs inside the agent."""
    isolated: bool = False
    """Whether its function must be invoked with a tenant."""
    needs: tuple[Need, ...] = ()
    account: Requirement | None = None
    """What the person must have connected for it to be offered."""
    gives_way: bool = False
    """Whether it leaves its name to an owner's or a server's tool, since that name was free in a release."""
    has_preview: bool = False
    """Whether its function says what a call's ids stand for, before a card is shown."""
    uses_telegram: bool = False
    """Whether it sends with the bot's token, so that it cannot work while Telegram is down."""

    @property
    def names(self) -> tuple[str, ...]:
        """The names by which configuration may refer to it. Dormouse itself writes the first."""
        return (self.name,)

    @property
    def declared_name(self) -> str:
        """The name by which its function knows it, even if it has given that up to another tool."""
        return self.name.removeprefix(BUILT_IN) if self.gives_way else self.name

    def renamed(self) -> "ToolSpec":
        """Returns a tool that gives way, under the name that it has when another tool has its own."""
        note = f"This is the built-in {self.name}. Use it where results name that."
        if self.account:
            note = (
                f"This is the built-in {self.name}, for the accounts of /connect. Use it where their tools name that."
            )
        return self.model_copy(update={"name": BUILT_IN + self.name, "description": f"{self.description}\n{note}"})

    @property
    def source(self) -> tuple[str, str]:
        """The name of the MCP server that it belongs to, and the server's title for it. Both are empty for our own."""
        return "", ""

    @property
    def runs_programs(self) -> bool:
        """Whether it works on the workspace or with Chromium."""
        return any(need in get_args(WorkspaceNeed) + get_args(ChromiumNeed) for need in self.needs)

    @property
    def works_on_documents(self) -> bool:
        """Whether it queries or makes files of the chat."""
        return any(need in get_args(DocumentNeed) for need in self.needs)

    def goes_by(self, pattern: str) -> bool:
        """Returns whether a name or pattern from the configuration covers this tool."""
        return pattern == self.name or any(covers(pattern, name) for name in self.names)

    def is_restricted_by(self, pattern: str) -> bool:
        """Returns whether a name or pattern that denies, asks or disables covers it. That outlasts a renaming."""
        return self.goes_by(pattern) or (self.declared_name != self.name and covers(pattern, self.declared_name))

    @property
    def summary(self) -> str:
        """The first line of the description."""
        return self.description.partition("\n")[0]
