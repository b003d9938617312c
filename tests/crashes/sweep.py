"""The crash sweep: finds every write and outside effect of a scenario by running it, and kills a function at each."""

import re
from collections import Counter
from dataclasses import dataclass

from dormouse.storage import scopes
from dormouse_cli.local.server import HangUpError

READS = (
    *("GetItem", "BatchGetItem", "Query", "Scan", "GetObject", "ListObjectsV2"),
    *("GetParameter", "ReceiveMessage", "GetQueueAttributes"),
)
COSMETIC = ("sendChatAction", "sendMessageDraft", "sendProgress", "editMessageText", "deleteMessage")
LEASE_EXPIRY_SECONDS = 60
FIRST_RESULT = "Its check has a first result"
"""From the notice that follows a failed baseline, as when a crash moves the clock. It begins as a receipt does."""
REGISTER_SCOPE = "RegisterScope"
"""The operation's name in the site of `scopes.register`, a write that only a new process is sure to make."""


@dataclass(frozen=True)
class FaultPoint:
    """A moment at which to kill a function: just before or after the nth call of one kind.

    `site` is (caller, operation, target) for AWS, ("Telegram", method), or ("Model",).
    """

    site: tuple[str, ...]
    nth: int
    is_after: bool

    def __str__(self):
        return f"{'after' if self.is_after else 'before'} {' '.join(self.site)} #{self.nth + 1}"


def call_site(call):
    """Returns a call's site, which is the same in every run: the time in a schedule's name is left out."""
    if call.operation == "UpdateItem" and call.body["Key"].get("key", {}).get("S", "").startswith(scopes.PREFIX):
        return call.caller, REGISTER_SCOPE, call.target
    return call.caller, call.operation, re.sub(r"-\d{10}$", "", call.target)


def find_points(bot, scenario):
    """Returns a point before and after each write, send and model call of the scenario.

    It runs twice with no fault, in new processes and then in warm ones, so that earlier tests do not change the points.
    A call that only one run makes depends on timing and is left out, unless it registers a scope.
    """
    _end_processes(bot)
    cold, warm = _count_calls(bot, scenario), _count_calls(bot, scenario)
    sites = (cold & warm) | Counter(site for site in cold if REGISTER_SCOPE in site)
    return [
        FaultPoint(site, nth, after) for site in sorted(sites) for nth in range(sites[site]) for after in (False, True)
    ]


def _count_calls(bot, scenario):
    """Runs the scenario with no fault, and returns how many writes, sends and model calls it made at each site."""
    run(bot, scenario)
    sites = Counter(call_site(call) for call in bot.aws_calls if call.operation not in READS)
    sites += Counter(("Telegram", name) for name, _ in bot.telegram_calls if name not in COSMETIC)
    sites["Model",] = len(bot.model.requests)
    check(bot, scenario, None)
    return sites


def _end_processes(bot):
    bot.settle()
    for function in {worker.function.logical_id for worker in bot.stack.processes._workers}:
        bot.stack.processes.kill(function, idle_too=True)


def run(bot, scenario, point=None):
    """Runs the scenario with a crash at `point`, and returns whether the point was reached."""
    if point and REGISTER_SCOPE in point.site:
        _end_processes(bot)
    bot.reset()
    bot.expect("function gave no result")
    scenario.prepare(bot)
    bot.aws_calls.clear()
    bot.telegram_calls.clear()
    bot.model.otherwise, deaths = scenario.model, []
    if point:
        _inject_crash(bot, scenario, point, deaths)
    scenario.act(bot)
    bot.settle()
    bot.remove_traps()  # One that was not reached would kill during the check.
    return bool(deaths)


def _inject_crash(bot, scenario, point, deaths):
    """Arranges for a function to be killed at `point`. `deaths` gets an entry when that happens."""

    def die(victim=None):
        busy = {worker.function.logical_id for worker in bot.stack.processes._workers if worker.is_busy}
        # Telegram does not say who called. It is the innermost of those that run.
        order = [
            *(each for each in busy if each.startswith("Tool")),
            "EraserFunction",
            "RemindersFunction",
            "ControlFunction",
            "AgentFunction",
        ]
        victim = victim or next((each for each in order if each in busy), "")
        bot.skip(LEASE_EXPIRY_SECONDS + scenario.tool_seconds)
        deaths.append(bot.stack.processes.kill(victim))

    def crash(serve, victim=None):
        if point.is_after:
            serve()
        die(victim)
        raise HangUpError

    def model(request):
        if len(bot.model.requests) != point.nth + 1:
            return scenario.model(request)
        if not point.is_after:
            die("AgentFunction")
        bot.model.before_the_end = lambda: point.is_after and die("AgentFunction")
        return scenario.model(request)

    if point.site[0] == "Model":
        bot.model.otherwise = model
    elif point.site[0] == "Telegram":
        bot.on_telegram(point.site[1], crash, skip=point.nth)
    else:
        trap = lambda call, serve: crash(lambda: serve(call), call.caller)  # noqa: E731
        bot.on_aws(lambda call: call_site(call) == point.site, trap, skip=point.nth)


def check(bot, scenario, point):
    """Checks that nothing was lost or repeated, and that the bot still answers.

    A death just after a send, or just before its record, may repeat that one piece.
    """
    if point:
        bot.skip(300)
        bot.after(bot.sweep)
    texts = [text for text in bot.texts() if text and text.startswith(tuple(scenario.replies))]
    notices = [text for text in texts if FIRST_RESULT in text]
    assert len(notices) <= (1 if point else 0), "A notice was repeated, or had no cause."
    texts = [text for text in texts if text not in notices]
    arrived = [next(reply for reply in scenario.replies if text.startswith(reply)) for text in texts]
    assert list(dict.fromkeys(arrived)) == scenario.replies, "A reply was lost, or came out of order."
    assert len(arrived) - len(scenario.replies) <= _may_repeat(point), "A reply was repeated."
    assert not bot.texts()[-1].startswith("⏳"), "A progress message was left behind."
    assert not [item for item in bot.items("inbox") if "watch" in item], "Input was left in an inbox."
    state = bot.state()
    assert not (state.is_busy or state.compaction)
    assert (
        sum(">Go</msg>" in str(item.get("body")) and '"kind":"input"' in item["body"] for item in bot.items("journal"))
        == 1
    )
    scenario.check(bot)
    bot.model.otherwise = "Still here."
    assert bot.chat("Are you there?") == ["Still here."]
    assert not bot.problems()


def _may_repeat(point):
    """Returns how many replies a crash at this point may repeat: 0 or 1."""
    if point is None:
        return 0
    # Between a send and its record lie the writes to the chat's history, and any that run beside them.
    senders = ("AgentFunction", "RemindersFunction", "EraserFunction", "ToolListsFunction")
    return int(point.is_after if point.site[0] == "Telegram" else point.site[0] in senders)
