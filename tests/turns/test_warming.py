import threading
import time

from tests.support.harness import wait_until
from tests.support.model import StreamGate, say, use

SUM = use("calculate", expression="6*7")


def write_slowly(bot, *calls):
    bot.stack.processes.kill("AgentFunction", idle_too=True)
    bot.model.will(say(*calls, gate := StreamGate()), lambda request: request.results[0])
    bot.owner.say("Sum")
    gate.wait()
    return gate


def test_a_function_starts_while_its_call_is_written_and_the_call_waits_for_that(bot):
    released = threading.Event()
    bot.serve_ping = lambda call, serve: released.wait(30) and serve(call)
    gate = write_slowly(bot, SUM)
    wait_until(lambda: bot.pings, "the ping")
    gate.open()
    wait_until(lambda: bot.state().calls.open, "the call to be stored")
    time.sleep(0.3)
    assert not bot.invocations("tool_calculate")
    assert bot.after(released.set) == ["42"]
    assert [ping.target for ping in bot.pings] == [call.target for call in bot.invocations("tool_calculate")]


def test_an_isolated_function_is_started_for_the_tenant_that_will_call_it(bot):
    bot.put_object("chats/1001/a.txt", b"Hello")
    gate = write_slowly(bot, use("telegram_read_attachment", path="a.txt"))
    wait_until(lambda: bot.pings, "the ping")
    bot.after(gate.open)
    calls = [*bot.pings, *bot.invocations("iso_telegram_read_attachment")]
    assert [call.request.headers["X-Amz-Tenant-Id"] for call in calls] == ["1001", "1001"]


def test_a_refused_ping_costs_the_call_nothing_and_a_warm_function_gets_none(bot):
    bot.serve_ping = lambda call, serve: call.refusal(429, "TooManyRequestsException", "Rate exceeded")
    gate = write_slowly(bot, SUM)
    wait_until(lambda: bot.pings, "the ping")
    assert bot.after(gate.open) == ["42"]
    bot.model.before_the_end = lambda: time.sleep(0.3)
    assert bot.chat("Again", SUM, "Done.") == ["Done."]
    assert len(bot.pings) == 1
