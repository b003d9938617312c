"""A conversation's place in its chat's tree of sub-agents."""

import asyncio
from collections.abc import Container
from dataclasses import dataclass

from dormouse.agents import tree
from dormouse.identity import Conversation
from dormouse.messaging.entry import Job
from dormouse.policy import links
from dormouse.text import shorten
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import JobReport

MAX_OUTPUT = 50_000


@dataclass
class StoredSubagents:
    conversation: Conversation

    async def stop_all(self) -> int:
        agents = await asyncio.to_thread(tree.listed, self.conversation)
        return await asyncio.to_thread(tree.stop, list(tree.below(self.conversation, agents)))

    async def hear(self, job: Job, report: JobReport, state: State) -> None:
        if (agent := await asyncio.to_thread(tree.find, self.conversation, job.name)) is None:
            return
        if report.failure and state.children:
            await self.stop_all()
        last = report.said[-1] if report.said else report.silence
        output = shorten(f"{report.failure}\n\n{last}".strip() or "(It said nothing.)", MAX_OUTPUT)
        known, failed = known_links(output, state.links), bool(report.failure)
        await asyncio.to_thread(tree.report, agent, state.seq, output, failed=failed, outside=state.marked, links=known)


def known_links(text: str, known: Container[str]) -> tuple[str, ...]:
    """Of the links in what an agent wrote, those that it did not compose."""
    return tuple(each for each in links.digests(links.find(text)) if each in known)
