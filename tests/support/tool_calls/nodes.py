from tests.support.model import use


def visit(tour):
    tour.call(use("nodes", action="list"), "No computer is paired")
