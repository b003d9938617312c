from tests.support.model import use


def visit(tour):
    tour.call(use("sessions_list"), "(this one)")
    tour.call(use("sessions_history"), "Go on")
    tour.call(use("session_status"), "State: working")
