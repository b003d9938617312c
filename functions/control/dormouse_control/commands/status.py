"""/status and /health: report the state of this conversation, and of the queues and the webhook."""

from collections import Counter, defaultdict

from dormouse import clock
from dormouse.agents import tree
from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.formats import time_zones
from dormouse.identity import Conversation
from dormouse.llm import choices
from dormouse.messaging import delays
from dormouse.messaging.inbox import Inbox
from dormouse.monitoring import last_step, queue_depth
from dormouse.reminders.record import parse_run_name
from dormouse.runtime import env_vars
from dormouse.storage import config_table
from dormouse.telegram import bot
from dormouse.text import duration, shorten
from dormouse_control.command_io import CommandRequest

QUEUES = {"Turns": env_vars.TURNS_QUEUE, "Jobs": env_vars.JOBS_QUEUE, "Dead letters": env_vars.DEAD_LETTER_QUEUE}
SAME_JOB_SECONDS = 600
MAX_SHOWN = 30


def status(request: CommandRequest) -> str:
    general, chat = preferences.of_chat(request.conversation.chat_id)
    effort = choices.effort_for(chat.model(general), chat.effort or choices.USUAL_EFFORT)
    waiting = sum(entry.wakes and entry.kind != "command" for entry in Inbox.of(request.conversation).waiting())
    lines = (
        _activity(request.conversation),
        *_held_jobs(request.conversation),
        config_table.read(Access, ACCESS).paused_at and "Paused until my owner sends /resume.",
        waiting and f"Messages waiting: {waiting}",
        f"Model: {chat.model(general)}",
        effort and f"Effort: {effort}; see /think",
        f"Time zone: {time_zones.describe(request.entry.caller)}; see /timezone",
        f"Progress: /verbose {chat.verbose}",
        not (general.rich_messages and chat.rich_messages) and "Rich messages: off; see /rich",
    )
    text = "\n".join(str(line) for line in lines if line)
    agents = tree.listed(request.conversation)
    since = min((each.started_at for each in agents if each.status == "running"), default=None)
    shown = [
        each
        for each in tree.below(request.conversation, agents)
        if since and each.started_at > since - SAME_JOB_SECONDS
    ]
    return f"{text}\n\nSub-agents:\n{tree.describe(shown[-MAX_SHOWN:])}" if shown else text


def _activity(conversation: Conversation) -> str:
    last = last_step.of(conversation.key)
    if (delay := delays.find(conversation)) and delay.tried_at >= last.get("at", 0):
        return f"Held up for {duration(clock.now() - delay.since)}. {delay.reason} I keep trying. /stop ends it."
    if "busy_since" in last:
        return f"Working for {duration(clock.now() - last['busy_since'])}. /stop ends it."
    return "Idle."


def _held_jobs(here: Conversation) -> list[str]:
    """Returns a line for each reason for which this chat's tasks, events and sub-agents wait."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for delay in delays.listed():
        if delay.conversation.job and delay.conversation.scope == here.scope:
            task = parse_run_name(delay.conversation.job)
            names[delay.reason].append(f"task {task[0]}" if task else delay.conversation.job)
    return [f"Held up: {shorten(', '.join(jobs), 200)}. {reason}" for reason, jobs in names.items()]


async def health(request: CommandRequest) -> str:
    request.require_private()
    lines = ["Paused." if config_table.read(Access, ACCESS).paused_at else "Running."]
    for name, url in QUEUES.items():
        lines.append(f"{name}: {queue_depth.depth(url())}")
    for reason, count in Counter(each.reason for each in delays.listed()).most_common():
        lines.append(f"Held up: {count}. {reason}")
    webhook = await bot.call(lambda api: api.get_webhook_info())
    lines.append(f"Updates: by {'webhook' if webhook.url else 'polling'}, {webhook.pending_update_count} pending")
    if webhook.last_error_date:
        ago = duration(clock.now() - webhook.last_error_date.timestamp())
        lines.append(f"Telegram's last error, {ago} ago: {webhook.last_error_message}")
    return "\n".join(lines)
