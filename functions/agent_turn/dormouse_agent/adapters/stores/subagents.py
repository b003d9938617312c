"""Connects a conversation to its chat's tree of sub-agents."""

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
    """Stops the sub-agents below a conversation, and reports a sub-agent's result to its parent."""

    conversation: Conversation

    async def stop_all(self) -> int:
        agents = await asyncio.to_thread(tree.listed, self.conversation)
        return await asyncio.to_thread(tree.stop, list(tree.below(self.conversation, agents)))

    async def stop(self, ids: Container[str]) -> None:
        agents = await asyncio.to_thread(tree.listed, self.conversation)
        for agent in agents:
            if agent.id in ids:
                await asyncio.to_thread(tree.stop, [agent, *tree.below(agent.conversation, agents)])

    async def report(self, job: Job, report: JobReport, state: State) -> None:
        if (agent := await asyncio.to_thread(tree.find, self.conversation, job.name)) is None:
            return
        if report.failure and state.subagents.running:
            await self.stop_all()
        last = report.said[-1] if report.said else report.silence
        output = shorten(f"{report.failure}\n\n{last}".strip() or "(It said nothing.)", MAX_OUTPUT)
        known, failed = known_links(output, state.trust.links), bool(report.failure)
        await asyncio.to_thread(
            tree.report, agent, state.seq, output, failed=failed, outside=state.trust.marked, links=known
        )


def known_links(text: str, known: Container[str]) -> tuple[str, ...]:
    """Returns the digests of those links in an agent's text that it did not compose itself."""
    return tuple(each for each in links.digests(links.find(text)) if each in known)
