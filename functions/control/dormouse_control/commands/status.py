"""/status and /health: report the state of this conversation, and of the queues and the webhook."""

from collections import Counter, defaultdict

from dormouse import clock
from dormouse.agents import tree
from dormouse.approvals import store as approvals
from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.formats import time_zones
from dormouse.i18n import times, tr, translatable
from dormouse.identity import Conversation
from dormouse.llm import choices
from dormouse.messaging import delays
from dormouse.messaging.inbox import Inbox
from dormouse.monitoring import last_step, queue_depth
from dormouse.reminders.record import parse_run_name
from dormouse.runtime import env_vars
from dormouse.storage import config_table
from dormouse.telegram import bot
from dormouse.text import shorten
from dormouse_control.command_io import CommandRequest

QUEUES = {
    translatable("Chats to answer"): env_vars.TURNS_QUEUE,
    translatable("Tasks, events and sub-agents"): env_vars.JOBS_QUEUE,
    translatable("Work that kept failing"): env_vars.DEAD_LETTER_QUEUE,
}
SAME_JOB_SECONDS = 600
MAX_SHOWN = 30


def status(request: CommandRequest) -> str:
    general, chat = preferences.of_chat(request.conversation.chat_id)
    effort = choices.effort_for(chat.model(general), chat.effort or choices.USUAL_EFFORT)
    waiting = sum(entry.wakes and entry.kind != "command" for entry in Inbox.of(request.conversation).waiting())
    lines = (
        _activity(request.conversation),
        *_held_jobs(request.conversation),
        config_table.read(Access, ACCESS).paused_at and tr("Paused until my owner sends /resume."),
        waiting and tr("Messages waiting: {count}", count=waiting),
        tr("Model: {model}", model=chat.model(general)),
        effort and tr("Effort: {effort}; see /think", effort=effort),
        tr("Time zone: {zone}; see /timezone", zone=time_zones.describe(request.entry.caller)),
        tr("Progress: /verbose {level}", level=chat.verbose),
        not (general.rich_messages and chat.rich_messages) and tr("Rich messages: off; see /rich"),
    )
    text = "\n".join(str(line) for line in lines if line)
    agents = tree.listed(request.conversation)
    since = min((each.started_at for each in agents if each.status == "running"), default=None)
    shown = [
        each
        for each in tree.below(request.conversation, agents)
        if since and each.started_at > since - SAME_JOB_SECONDS
    ]
    return f"{text}\n\n{tr('Sub-agents:')}\n{tree.describe(shown[-MAX_SHOWN:])}" if shown else text


def _activity(conversation: Conversation) -> str:
    last = last_step.of(conversation.key)
    if (delay := delays.find(conversation)) and delay.tried_at >= last.get("at", 0):
        time = times.duration(clock.now() - delay.since)
        return tr("Held up for {time}. {reason} I keep trying. /stop ends it.", time=time, reason=delay.shown_reason)
    if "busy_since" in last:
        return tr("Working for {time}. /stop ends it.", time=times.duration(clock.now() - last["busy_since"]))
    if any(each.conversation.chat.key == conversation.key for each in approvals.waiting()):
        return tr("Waiting for an approval. /approve shows the requests that you can answer.")
    return tr("Idle.")


def _held_jobs(here: Conversation) -> list[str]:
    """Returns a line for each reason for which this chat's tasks, events and sub-agents wait."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for delay in delays.listed():
        if delay.conversation.job and delay.conversation.scope == here.scope:
            task = parse_run_name(delay.conversation.job)
            names[delay.shown_reason].append(tr("task {id}", id=task[0]) if task else delay.conversation.job)
    return [
        tr("Held up: {what}. {reason}", what=shorten(", ".join(jobs), 200), reason=reason)
        for reason, jobs in names.items()
    ]


async def health(request: CommandRequest) -> str:
    request.require_private()
    lines = [tr("Paused.") if config_table.read(Access, ACCESS).paused_at else tr("Running.")]
    for name, url in QUEUES.items():
        depth = queue_depth.depth(url())._asdict()
        lines.append(tr("{queue}: {waiting} waiting, {under_way} under way", queue=tr(name), **depth))
    for reason, count in Counter(each.shown_reason for each in delays.listed()).most_common():
        lines.append(tr("Held up: {what}. {reason}", what=count, reason=reason))
    webhook = await bot.call(lambda api: api.get_webhook_info())
    if webhook.url:
        lines.append(tr("Updates: by webhook, {count} pending", count=webhook.pending_update_count))
    else:
        lines.append(tr("Updates: by polling, {count} pending", count=webhook.pending_update_count))
    if webhook.last_error_date:
        ago = times.duration(clock.now() - webhook.last_error_date.timestamp())
        lines.append(tr("Telegram's last error, {time} ago: {error}", time=ago, error=webhook.last_error_message))
    return "\n".join(lines)
