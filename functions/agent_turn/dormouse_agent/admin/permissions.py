"""Answers /permissions: puts sample calls of every tool to the policy, as a turn would."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from dormouse import i18n
from dormouse.i18n import tr
from dormouse.mcp import server_status
from dormouse.policy import links
from dormouse.policy.overview import Outcome, Overview, OverviewRequest, Uses
from dormouse.policy.targets import PAGE
from dormouse.tools.wire import CallContext
from dormouse_agent import catalogue
from dormouse_agent.adapters.stores.mcp_tools import ServerTool
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.policy import uses
from dormouse_agent.policy.decision import PolicyContext, decide
from dormouse_agent.policy.uses import Sample

WHEN_ALLOWED_IF_CLEAN: dict[str, Outcome] = {
    "allow": "runs",
    "ask": "asks if marked",
    "dry run": "only shown if marked",
}
OTHERWISE: dict[str, Outcome] = {"ask": "asks", "dry run": "only shown", "deny": "refused"}


async def overview(request: OverviewRequest) -> Overview:
    config = StoredTurnConfig(request.overview_of)
    _, servers = await asyncio.gather(config.reload(), asyncio.to_thread(server_status.read))
    await config.reload_rules()
    policy = _Policy(config, CallContext(call_id="overview", conversation=request.overview_of, caller=request.caller))
    tools = {name: spec for name, spec in catalogue.load().items() if config.accounts.meet(spec.account)}
    with i18n.language(request.caller.language):
        return Overview(
            built_in=policy.outcomes(uses.samples(tools)),
            connections={each.name: policy.outcomes(_samples_of(each, config)) for each in servers},
        )


def _samples_of(server: server_status.ServerState, config: StoredTurnConfig) -> list[Sample]:
    specs = [each for each in config.tools.values() if isinstance(each, ServerTool) and each.server.name == server.name]
    samples = [Sample(spec.listed.name.split("__", 2)[-1].replace("_", " "), spec) for spec in specs]
    if server.state == "ready" and server.check and server.check.has_resources:
        samples.append(Sample(tr("read resources"), config.tools["mcp_read_resource"], {"server": server.name}))
    return samples


@dataclass
class _Policy:
    """The policy as it applies to one person in one conversation."""

    config: StoredTurnConfig
    context: CallContext

    def outcomes(self, samples: Sequence[Sample]) -> Uses:
        """Lists each use under the outcome of most of its tools, and any other tool of it under its own, by name."""
        by_use: dict[str, dict[str, Outcome]] = defaultdict(dict)
        for sample in samples:
            by_use[sample.use][sample.spec.name] = self._outcome(sample)
        listed: Uses = defaultdict(list)
        for use, tools in by_use.items():
            [(usual, _)] = Counter(tools.values()).most_common(1)
            listed[usual].append(use)
            for name, outcome in tools.items():
                if outcome != usual and name not in listed[outcome]:
                    listed[outcome].append(name)
        return dict(listed)

    def _outcome(self, sample: Sample) -> Outcome:
        clean = self._verdict(sample, marked=False)
        if clean == "allow":
            return WHEN_ALLOWED_IF_CLEAN[self._verdict(sample, marked=True)]
        return OTHERWISE[clean] if self.config.plugins.is_on(sample.spec) else "off"

    def _verdict(self, sample: Sample, *, marked: bool) -> str:
        context = self.context.model_copy(update={"marked": marked, "seen": {PAGE: sample.page}})
        known = PolicyContext(links=links.digests([uses.KNOWN_URL]), sites=(uses.KNOWN_SITE,))
        return decide(sample.spec, sample.arguments, context, self.config.with_modes(known), self.config.policy).verdict
