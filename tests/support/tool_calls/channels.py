from tests.support.model import use


def visit(tour):
    tour.call(use("message_send", channel="discord", recipient="family", content="Hi"), "channels.json")
    tour.call(use("broadcast_message", channel="discord", recipients=["family"], content="Hi"), "channels.json")
