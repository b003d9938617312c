"""Putting a conversation's loop together from the real services."""

import asyncio

from dormouse.agents import tree
from dormouse.messaging import inbox
from dormouse.messaging.entry import WakeUp
from dormouse.runtime import env_vars
from dormouse_agent.adapters.cost_meter import CostMeter
from dormouse_agent.adapters.dispatch.dispatcher import Dispatcher
from dormouse_agent.adapters.dispatch.warmer import Warmer, WarmingModel
from dormouse_agent.adapters.dispatch.workspace_invoker import WorkspaceInvoker
from dormouse_agent.adapters.hooks.emitter import HookEmitter
from dormouse_agent.adapters.hooks.wrappers import HookedJournal, HookedModel, HookedTools
from dormouse_agent.adapters.model.claude import Claude
from dormouse_agent.adapters.model.fallback import FallbackModel
from dormouse_agent.adapters.model.metered import MeteredModel
from dormouse_agent.adapters.stores.approvals import StoredApprovals
from dormouse_agent.adapters.stores.inbox import CachedInbox
from dormouse_agent.adapters.stores.journal import open_journal
from dormouse_agent.adapters.stores.subagents import StoredSubagents
from dormouse_agent.adapters.stores.task_reporter import TaskReporter
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.adapters.telegram.channel import TelegramChannel
from dormouse_agent.adapters.telegram.message_context import TelegramMessageContext
from dormouse_agent.stages.call_model import CallModel
from dormouse_agent.stages.compact import Compact
from dormouse_agent.stages.deliver import Deliver
from dormouse_agent.stages.intake import Intake
from dormouse_agent.stages.memory_index import UpdateMemoryIndex
from dormouse_agent.stages.recover import Recover
from dormouse_agent.stages.reload_config import ReloadConfig
from dormouse_agent.stages.remove_progress import RemoveProgress
from dormouse_agent.stages.report_job import ReportJob
from dormouse_agent.stages.resume_approved import ResumeApproved
from dormouse_agent.stages.run_tools import RunTools
from dormouse_agent.stages.start_stretch import StartStretch
from dormouse_agent.stages.stop import Stop
from dormouse_agent.turn import loop
from dormouse_agent.turn.ports import Model


async def converse(wake_up: WakeUp, *, redelivered: bool, deadline: float) -> None:
    conversation = wake_up.conversation
    mailbox, outlook = CachedInbox(conversation), StoredTurnConfig(conversation)
    journal, *_ = await asyncio.gather(
        asyncio.to_thread(open_journal, conversation), outlook.reload(), mailbox.refresh()
    )
    mailbox.paused_at, mailbox.stored = outlook.access.paused_at, journal.stored
    if conversation.job:
        jobs = [journal.state.job, *(entry.job for entry in await mailbox.waiting(journal.state.taken))]
        outlook.narrow_to(next(filter(None, jobs), None))
    channel = TelegramChannel(conversation, outlook.chat.verbose)
    till, approvals = CostMeter(conversation, outlook, journal), StoredApprovals(outlook)
    herald, warmer = HookEmitter(conversation, outlook), Warmer(outlook, conversation.scope)
    model: Model = MeteredModel(HookedModel(Claude(), herald), till, journal)
    if spare_id := env_vars.FALLBACK_MODEL.optional():
        spare = MeteredModel(HookedModel(Claude(env_vars.FALLBACK_PROVIDER.optional()), herald), till, journal)
        model = FallbackModel(model, spare, spare_id)
    crew = StoredSubagents(conversation)
    stages: list[loop.Stage] = [
        ReloadConfig(outlook),
        Recover(redelivered, wake_up.hops),
        Stop(crew),
        RunTools(
            conversation,
            HookedTools(Dispatcher(outlook, till, WorkspaceInvoker(channel.show_output), warmer=warmer), herald),
            approvals,
            channel,
        ),
        Deliver(channel),
        ReportJob(crew if tree.id_of(conversation) else TaskReporter(conversation)),
        Compact(model),
        StartStretch(outlook),
        UpdateMemoryIndex(outlook),
        ResumeApproved(approvals),
        Intake(TelegramMessageContext(conversation, till), channel),
        CallModel(WarmingModel(model, warmer), channel),
        RemoveProgress(channel),
    ]
    try:
        is_done = await loop.run(HookedJournal(journal, herald), mailbox, stages, deadline)
    except Exception as error:
        herald.tell("error", component="agent", message=type(error).__name__)
        raise
    finally:
        resting = channel.rest(after_crash=redelivered)
        await asyncio.gather(resting, mailbox.close(journal.state.taken), herald.close(), warmer.close())
    if not is_done:
        await asyncio.to_thread(inbox.wake, conversation, wake_up.hops + 1)
