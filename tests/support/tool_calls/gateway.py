from tests.support.model import use


def visit(tour):
    tour.call(use("gateway", action="status"), "DeadLetter queue: 0 waiting")
    tour.call(use("gateway", action="set", name="search", value="default"), "and is anthropic")
