"""Assembles a conversation's loop: the real services, and the stages in their order."""

import asyncio
import contextlib

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.agents import tree
from dormouse.identity import Conversation
from dormouse.messaging import cache_checks, delays, inbox
from dormouse.messaging.delays import Delay
from dormouse.messaging.entry import WakeUp
from dormouse.runtime import aws, env_vars
from dormouse.telegram.errors import UnavailableError
from dormouse_agent.adapters.cost_meter import CostMeter
from dormouse_agent.adapters.dispatch.check_caller import CheckCaller
from dormouse_agent.adapters.dispatch.dispatcher import Dispatcher
from dormouse_agent.adapters.dispatch.warmer import Warmer, WarmingModel
from dormouse_agent.adapters.dispatch.workspace_invoker import WorkspaceInvoker
from dormouse_agent.adapters.hooks.emitter import HookEmitter
from dormouse_agent.adapters.hooks.wrappers import HookedJournal, HookedModel, HookedTools
from dormouse_agent.adapters.model.cache_renewer import MeteredRenewer
from dormouse_agent.adapters.model.chores import ChoreModel
from dormouse_agent.adapters.model.claude import Claude
from dormouse_agent.adapters.model.fallback import FallbackModel
from dormouse_agent.adapters.model.metered import MeteredModel
from dormouse_agent.adapters.recall.recaller import WordRecaller
from dormouse_agent.adapters.stores.approvals import StoredApprovals
from dormouse_agent.adapters.stores.delayed_work import StoredDelayedWork
from dormouse_agent.adapters.stores.inbox import CachedInbox
from dormouse_agent.adapters.stores.journal import StoredJournal, open_journal
from dormouse_agent.adapters.stores.live_positions import CachedPositions
from dormouse_agent.adapters.stores.queued_wake_ups import queued_wake_ups
from dormouse_agent.adapters.stores.slots import StoredSlots
from dormouse_agent.adapters.stores.subagents import StoredSubagents
from dormouse_agent.adapters.stores.task_checker import TaskChecker
from dormouse_agent.adapters.stores.task_reporter import TaskReporter
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.adapters.telegram.channel import TelegramChannel
from dormouse_agent.adapters.telegram.message_context import TelegramMessageContext
from dormouse_agent.adapters.telegram.periodic_task import PeriodicTask
from dormouse_agent.adapters.telegram.wait_notices import FIRST_TICK_SECONDS, WaitNotices
from dormouse_agent.stages.admit import Admit
from dormouse_agent.stages.call_model import CallModel
from dormouse_agent.stages.call_off import CallOff
from dormouse_agent.stages.compact import Compact
from dormouse_agent.stages.compact_now import CompactNow
from dormouse_agent.stages.deliver import Deliver
from dormouse_agent.stages.drop_old_turns import DropOldTurns
from dormouse_agent.stages.intake import Intake
from dormouse_agent.stages.memory_index import UpdateMemoryIndex
from dormouse_agent.stages.recover import Recover
from dormouse_agent.stages.reload_config import ReloadConfig
from dormouse_agent.stages.remove_progress import RemoveProgress
from dormouse_agent.stages.renew_cache import RenewCache
from dormouse_agent.stages.report_job import ReportJob
from dormouse_agent.stages.resume_approved import ResumeApproved
from dormouse_agent.stages.run_check import RunCheck
from dormouse_agent.stages.run_tools import RunTools
from dormouse_agent.stages.show_reminders import ShowReminders
from dormouse_agent.stages.skip_repeats import skip_repeats
from dormouse_agent.stages.start_stretch import StartStretch
from dormouse_agent.stages.stop import Stop
from dormouse_agent.stages.undo_or_retry import UndoOrRetry
from dormouse_agent.turn import loop
from dormouse_agent.turn.ports import DelayedError, Model
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Note


async def run_conversation(wake_up: WakeUp, *, redelivered: bool, deadline: float) -> None:
    """Runs a conversation's loop until nothing is left to do. If time runs out first, it queues another wake-up.

    Work that must wait for the model, a cap, a tool or a slot is stored as a delay. An outage of Telegram or AWS is
    raised.
    """
    conversation = wake_up.conversation
    inbox_reader, config = CachedInbox(conversation), StoredTurnConfig(conversation)
    positions, recaller = CachedPositions(conversation), WordRecaller(conversation, config)
    if wake_up.for_inbox:
        recaller.read_ahead()
    journal, *_ = await asyncio.gather(
        asyncio.to_thread(open_journal, conversation), config.reload(), inbox_reader.refresh(), positions.read_ahead()
    )
    state, was_busy = journal.state, journal.state.is_busy
    was_delayed = bool(wake_up.after or (state.turn and state.turn.delay))
    if was_busy or state.compaction:
        await journal.append_unstored()
    inbox_reader.paused_at, inbox_reader.wait_until_stored = config.access.paused_at, journal.wait_until_stored
    if conversation.job:
        await config.prepare_job(state.job, await inbox_reader.waiting(state.taken))

    slots = StoredSlots(conversation, deadline, may_have_claim=redelivered or wake_up.after is not None)
    is_owners = conversation.chat_id == config.access.owner_id
    channel = TelegramChannel(
        conversation, config.chat.verbose, lambda: is_owners or slots.is_held, is_retry=wake_up.after == "telegram"
    )
    cost_meter = CostMeter(conversation, config, state, journal.payments)
    emitter, warmer = HookEmitter(conversation, config), Warmer(config, conversation.scope)
    approvals, subagents = StoredApprovals(config), StoredSubagents(conversation)
    wait_notices = PeriodicTask(WaitNotices(conversation).tick, FIRST_TICK_SECONDS)
    model = _model(cost_meter, emitter, state)
    chore_model = ChoreModel(model)
    compact, renew_cache = Compact(chore_model, config), RenewCache(MeteredRenewer(cost_meter), config)
    tools = HookedTools(Dispatcher(config, cost_meter, state, WorkspaceInvoker(channel.show_output), warmer), emitter)
    intake = Intake(TelegramMessageContext(conversation, cost_meter, positions), channel, recaller, config)
    # A check runs before its job is in the journal, and is charged to that job all the same.
    check_meter = CostMeter(conversation, config, State(job=config.job), journal.payments)
    check_tools = HookedTools(Dispatcher(config, check_meter), emitter)

    # After each piece of work the loop goes down this list again, and takes the first stage that has any.
    stages: list[loop.Stage] = [
        # Acts only between two turns, so that every stage of the next one sees the new configuration.
        ReloadConfig(config),
        # Before any work that may have caused the last crash, so that it counts the crash and can give up.
        Recover(redelivered, wake_up.hops),
        # Before any other work, so that /stop and /new act at once.
        Stop(subagents),
        # Before the work that it may drop.
        CallOff(StoredDelayedWork(conversation, config), was_delayed),
        # After Stop, which must work in a crowd, and before all that takes long.
        Admit(slots),
        # Before RunTools, so that a turn which is taken back makes no further call.
        UndoOrRetry(journal, tools, approvals, subagents, intake, config),
        # Before RunTools too, which would make such a call or ask for approval of it.
        skip_repeats,
        # Before anything else joins the history: the API wants a call's result right after the call.
        RunTools(conversation, tools, approvals, channel),
        # Before the slow stages, so that a reply goes out at once. A new stretch also needs an empty outbox.
        Deliver(channel, approvals),
        # After Deliver, so that a job is reported only when all that it said has gone out.
        ReportJob(subagents if tree.id_of(conversation) else TaskReporter(conversation)),
        # Before all that prepares for the model, so that a check that finds no change stores no prompt.
        RunCheck(TaskChecker(CheckCaller(check_tools), inbox_reader.refresh)),
        # After RunTools and Deliver, since a compaction begins with no call open, and before Compact, which goes on.
        CompactNow(channel),
        # After the reply, so that nobody waits for it, and before the history grows further.
        compact,
        # Between turns, and before StartStretch, which carries over what it leaves.
        DropOldTurns(wake_up.drop_before),
        # After Compact, whose summary begins the new stretch, and before the stages that add to the history.
        StartStretch(config),
        # Before new input, so that the model reads the index first and the person's words last.
        UpdateMemoryIndex(conversation, config),
        # Before new input too, which may be the answer to one of them.
        ShowReminders(config),
        # Before Intake, which would take an answer to a request for a message.
        ResumeApproved(approvals, tools),
        # Before CallModel, so that one model call sees all the messages that wait.
        intake,
        # After all the above, when the history is complete.
        CallModel(WarmingModel(model, warmer), chore_model, channel, config),
        # When all else is done, and the history is as the next turn will find it.
        renew_cache,
        # Last, so that waiting out Telegram's rate limit holds up nothing.
        RemoveProgress(channel),
    ]
    if not conversation.job:
        wait_notices.start()
    try:
        is_done = await loop.run(HookedJournal(journal, emitter), inbox_reader, stages, deadline)
    except DelayedError as delayed:
        await _forgive_restarts(journal)
        await _note_delay(conversation, delayed, inbox_reader)
        return
    except Exception as error:
        emitter.emit("error", component="agent", message=type(error).__name__)
        if is_outage(error):
            await _forgive_restarts(journal)
        raise
    finally:
        clearing = channel.clear_progress(after_crash=redelivered or wake_up.after == "telegram")
        closing = (
            inbox_reader.close(state.taken),
            emitter.close(),
            warmer.close(),
            wait_notices.stop(),
            recaller.close(),
        )
        await asyncio.gather(clearing, slots.release(), *closing)
    if is_done:
        queued_wake_ups.note(conversation, inbox_reader.read_whole_at)
    else:
        await asyncio.to_thread(inbox.wake, conversation, wake_up.hops + 1)
    await _plan_cache_check(conversation, renew_cache.due(state), compact.due(state))
    if wake_up.after or (was_busy and not wake_up.hops):
        await asyncio.to_thread(delays.clear, conversation)


def is_outage(error: Exception) -> bool:
    """Returns whether an error means that Telegram or AWS is down."""
    return isinstance(error, UnavailableError) or aws.is_outage(error)


async def _note_delay(conversation: Conversation, delayed: DelayedError, inbox_reader: CachedInbox) -> None:
    """Stores a delay. A conversation in line for a slot is woken in its turn, so it needs no other wake-up."""
    delay = Delay(conversation=conversation, cause=delayed.cause, detail=delayed.detail, retry_at=delayed.retry_at)
    await asyncio.to_thread(delays.note, delay)
    if delayed.cause == "busy":
        queued_wake_ups.note(conversation, inbox_reader.read_whole_at, is_in_line=True)


async def _plan_cache_check(conversation: Conversation, *times: float | None) -> None:
    """Has the sweep wake the conversation at the earliest of these times that is still to come."""
    if coming := [at for at in times if at and at > clock.now()]:
        await asyncio.to_thread(cache_checks.plan, conversation, min(coming))


async def _forgive_restarts(journal: StoredJournal) -> None:
    """Records that this runner ends by an outage and not by a crash, so that it does not count towards giving up."""
    if journal.state.restarts and not journal.has_unstored_step:
        with contextlib.suppress(BotoCoreError, ClientError):
            await journal.append(Note(reason="postponed"))


def _model(cost_meter: CostMeter, emitter: HookEmitter, state: State) -> Model:
    """Returns the model behind the spending caps and the hooks, with its fallback if there is one."""

    def metered(provider: str | None) -> Model:
        return MeteredModel(HookedModel(Claude(provider), emitter), cost_meter, state)

    if fallback_id := env_vars.FALLBACK_MODEL.optional():
        return FallbackModel(metered(None), metered(env_vars.FALLBACK_PROVIDER.optional()), fallback_id)
    return metered(None)
