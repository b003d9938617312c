from tests.support.model import use


def visit(tour):
    tour.call(use("tool_search", query="time_now"), "time_now")
    tour.call(use("tool_list"), "calculate: ")
    tour.call(use("time_now", timezone="Asia/Tokyo"), "+09:00")
    tour.call(use("calculate", expression="2340 * 0.175"), "409.5")
    tour.call(use("think", thought="Two steps, then."), "Noted")
    tour.call(use("todo_write", todos=[{"content": "Pack"}]), "0 of 1")
    tour.call(use("todo_read"), "[pending] Pack")
    tour.model.will(use("stay_silent"))
    tour.deliver(tour.owner.say("Thanks"), None)
    tour.called.add("stay_silent")
    # A missing object is a 403 unless the role may list the bucket.
    tour.call(use("result_read", result_id="none", offset=0), "no result none is kept")
