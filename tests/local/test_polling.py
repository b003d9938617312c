import json
import threading

from werkzeug import Response

from dormouse_cli.local.polling import Poller
from dormouse_cli.local.server import Server, json_response
from tests.support.harness import wait_until


def test_a_held_up_chat_keeps_its_order_and_holds_up_no_other():
    waiting = [{"update_id": id_, "message": {"chat": {"id": chat}}} for id_, chat in enumerate((7, 7, 8, 8), 1)]
    taken, offsets, other_is_done, stopping = [], [], threading.Event(), threading.Event()

    def telegram(request):
        offsets.append(offset := json.loads(request.get_data())["offset"])
        if offset > len(waiting):
            stopping.set()
        return json_response({"ok": True, "result": [each for each in waiting if each["update_id"] >= offset]})

    def webhook(request):
        id_ = json.loads(request.get_data())["update_id"]
        if id_ == 1 and len(offsets) == 1:
            other_is_done.wait(30)
            taken.append("refused")
            return Response(status=503)
        taken.append(id_)
        if id_ == 4:
            other_is_done.set()
        return Response()

    api, hook = Server(telegram), Server(webhook)
    try:
        Poller(api.url, "1:dummy", stopping).start(hook.url, "secret")
        wait_until(stopping.is_set, "all updates to be confirmed")
    finally:
        stopping.set()
        api.close()
        hook.close()
    assert taken == [3, 4, "refused", 1, 2]
    assert offsets == [0, 0, 5]
