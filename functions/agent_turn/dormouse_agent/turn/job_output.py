"""Decides which of a job's output goes to the chat, and which into its report."""

from collections.abc import Mapping

from dormouse import i18n
from dormouse.i18n import tr_plural
from dormouse.messaging.entry import Job
from dormouse.money.prices import dollars
from dormouse.telegram.pieces import Piece
from dormouse_agent.turn.markup import text_of
from dormouse_agent.turn.steps import CallResults, JobReport, ModelAnswer, ModelCallFailed, Note, Step

SERVICE_FAILURE = "service failure"
"""The reason for ending a turn whose tools kept failing because a service was down."""


def route(step: Step, job: Job, report: JobReport | None) -> tuple[Piece, ...]:
    """Adds a step to the report, and returns what of it goes to the chat.

    Failures go only into the report: a task may have them every half hour. A sub-agent speaks only to its parent.
    """
    text, to_chat = "".join(piece.text for piece in step.say), () if job.origin == "agent" else step.say
    if report is None:
        return to_chat
    if isinstance(step, ModelCallFailed):
        return ()
    if step.ends_turn and isinstance(step, Note | CallResults) and step.note:
        report.failure = text or step.note
        report.is_own_failure = not (isinstance(step, Note) and step.reason == SERVICE_FAILURE)
        return ()
    if isinstance(step, ModelAnswer) and text:
        report.said.append(text_of(step.content) or text)
    elif to_chat:
        report.said.append(text)
    if isinstance(step, CallResults) and job.origin != "agent":
        report.said += [each.said for each in step.outcomes if each.said]
    return to_chat


def cost_footer(costs: Mapping[str, int], tag: str | None) -> str:
    """Returns what sub-agents cost, in a language that is given, since a journal is also read outside any turn."""
    with i18n.language(tag):
        total = dollars(sum(costs.values()))
        return tr_plural("{count} sub-agent: {cost}", "{count} sub-agents: {cost}", len(costs), cost=total)
