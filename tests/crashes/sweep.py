"""Finding every write and outside effect of a scenario by watching it run, and killing a function at each."""

from collections import Counter
from dataclasses import dataclass

from dormouse_cli.local.server import HangUpError

READS = ("GetItem", "BatchGetItem", "Query", "GetObject", "GetParameter", "ReceiveMessage", "GetQueueAttributes")
COSMETIC = ("sendChatAction", "sendMessageDraft", "sendProgress", "editMessageText", "deleteMessage")
LEASES_END = 60


@dataclass(frozen=True)
class Point:
    place: tuple[str, ...]
    nth: int
    is_after: bool

    def __str__(self):
        return f"{'after' if self.is_after else 'before'} {' '.join(self.place)} #{self.nth + 1}"


def place_of(call):
    return call.caller, call.operation, call.target


def find_points(bot, scenario):
    run(bot, scenario)
    places = Counter(place_of(call) for call in bot.aws_calls if call.operation not in READS)
    places += Counter(("Telegram", name) for name, _ in bot.telegram_calls if name not in COSMETIC)
    places["Model",] = len(bot.model.requests)
    check(bot, scenario, None)
    return [
        Point(place, nth, after) for place in sorted(places) for nth in range(places[place]) for after in (False, True)
    ]


def run(bot, scenario, point=None):
    """Returns whether the point was reached: how often some calls are made depends on timing."""
    bot.reset()
    bot.expect("function gave no result")
    scenario.prepare(bot)
    bot.aws_calls.clear()
    bot.model.otherwise, deaths = scenario.model, []
    if point:
        _lay_trap(bot, scenario, point, deaths)
    scenario.act(bot)
    bot.settle()
    return bool(deaths)


def _lay_trap(bot, scenario, point, deaths):
    def die(victim=None):
        busy = {worker.function.logical_id for worker in bot.stack.processes._workers if worker.is_busy}
        # Telegram does not say who called. It is the innermost of those that run.
        order = [
            *(each for each in busy if each.startswith("Tool")),
            "RemindersFunction",
            "ControlFunction",
            "AgentFunction",
        ]
        victim = victim or next((each for each in order if each in busy), "")
        bot.skip(LEASES_END)
        deaths.append(bot.stack.processes.kill(victim))

    def spring(serve, victim=None):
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

    if point.place[0] == "Model":
        bot.model.otherwise = model
    elif point.place[0] == "Telegram":
        bot.on_telegram(point.place[1], spring, skip=point.nth)
    else:
        trap = lambda call, serve: spring(lambda: serve(call), call.caller)  # noqa: E731
        bot.on_aws(lambda call: place_of(call) == point.place, trap, skip=point.nth)


def check(bot, scenario, point):
    """The promises. A death just after a send, or just before its record, may repeat that one piece."""
    if point:
        bot.skip(300)
        bot.after(bot.sweep)
    texts = [text for text in bot.texts() if any(text.startswith(reply) for reply in scenario.replies)]
    arrived = [next(reply for reply in scenario.replies if text.startswith(reply)) for text in texts]
    assert list(dict.fromkeys(arrived)) == scenario.replies, "A reply was lost, or came out of order."
    assert len(arrived) - len(scenario.replies) <= _may_repeat(point), "A reply was repeated."
    assert not bot.texts()[-1].startswith("⏳"), "A progress message was left behind."
    assert not [item for item in bot.items("inbox") if "waiting" in item], "Input was left in an inbox."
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
    if point is None:
        return 0
    # Between a send and its record lie the writes to the chat's history, and any that run beside them.
    return int(
        point.is_after if point.place[0] == "Telegram" else point.place[0] in ("AgentFunction", "RemindersFunction")
    )
