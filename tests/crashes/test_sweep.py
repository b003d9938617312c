"""A seeded few of each scenario's fault points. `make check-crashes` takes them all."""

import os
import random

import pytest

from dormouse_cli.local.server import json_response
from tests.crashes import sweep
from tests.crashes.scenarios import MAIL, SCENARIOS
from tests.turns.test_crashes import appends

QUICK = 2


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_promises_hold_wherever_a_function_dies(bot, servers, name):
    MAIL["servers"] = servers
    scenario, broken, reached = SCENARIOS[name], [], 0
    points = sweep.find_points(bot, scenario)
    chosen = points if os.environ.get("EVERY_FAULT_POINT") else random.Random(name).sample(points, QUICK)
    for point in chosen:
        try:
            if sweep.run(bot, scenario, point):
                reached += 1
            else:
                print(f"Not reached: {point}")
            sweep.check(bot, scenario, point)
        except AssertionError as error:
            broken.append(f"{point}: {str(error).partition(chr(10))[0]} {[str(text)[:30] for text in bot.texts()]}")
    bot.reset()
    print(f"{name}: died at {reached} of {len(chosen)} points")
    assert not broken, "\n".join(broken)
    assert reached >= len(chosen) * 3 // 4


def test_the_points_are_the_same_in_new_processes_in_warm_ones_and_at_another_time(bot):
    scenario = SCENARIOS["reminder"]
    points = sweep.find_points(bot, scenario)
    assert sweep.find_points(bot, scenario) == points
    for operation in (sweep.REGISTER_SCOPE, "CreateSchedule"):
        point = next(each for each in points if each.site[:2] == ("RemindersFunction", operation))
        assert sweep.run(bot, scenario, point)
        sweep.check(bot, scenario, point)


def test_the_sweep_fails_without_the_record_that_an_unsafe_call_has_started(bot):
    def forget(call, serve):
        item = call.body["Item"] | {"body": {"S": '{"kind": "remark", "reason": "nothing started"}'}}
        bot.stack.client("dynamodb").put_item(TableName=call.body["TableName"], Item=item)
        return json_response({})

    sound = SCENARIOS["unsafe"]
    unsound = type(sound)(**vars(sound) | {"prepare": lambda bot: bot.on_aws(appends("started"), forget, times=9)})
    invoke = ("AgentFunction", "InvokeFunction", f"function:{bot.stack.template.stack}_tool_telegram_send_message")
    point = sweep.FaultPoint(invoke, 0, is_after=True)
    assert sweep.run(bot, unsound, point)
    with pytest.raises(AssertionError, match="An unsafe effect was repeated"):
        sweep.check(bot, unsound, point)


def test_a_chat_hears_of_its_reminder_although_the_function_died_after_marking_it_sent(bot):
    point = sweep.FaultPoint(
        ("RemindersFunction", "PutItem", f"table/{bot.stack.template.name('InboxTable')}"), 0, False
    )
    assert sweep.run(bot, SCENARIOS["reminder"], point)
    sweep.check(bot, SCENARIOS["reminder"], point)
    assert bot.texts().count("⏰ Stretch") == 1
