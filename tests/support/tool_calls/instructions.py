from tests.support.model import use


def visit(tour):
    tour.call(use("instruction_append", content="Use Celsius."), "Added")
    tour.call(use("instruction_read"), "Use Celsius.")
    tour.call(use("instruction_rewrite", content="Use Kelvin."), "Saved")
