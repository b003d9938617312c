"""Calls the basic tools."""

from tests.support.model import use


def call_tools(check):
    check.call(use("tool_search", query="time_now"), "time_now")
    check.call(use("tool_list"), "calculate: ")
    check.call(use("time_now", timezone="Asia/Tokyo"), "+09:00")
    check.call(use("calculate", expression="2340 * 0.175"), "409.5")
    check.call(use("think", thought="Two steps, then."), "Noted")
    check.call(use("todo_write", todos=[{"content": "Pack"}]), "0 of 1")
    check.call(use("todo_read"), "[pending] Pack")
    check.model.will(use("stay_silent"))
    check.deliver(check.owner.say("Thanks"), None)
    check.called.add("stay_silent")
    # A missing object is a 403 unless the role may list the bucket.
    check.call(use("result_read", result_id="none", offset=0), "no result none is kept")
