from tests.support.model import use


def visit(tour):
    tour.approve(use("request_approval", action="Book the trip", reason="It costs 300"), "Approved.")
    tour.call(use("check_approval_status", approval_id="0"), "no such request")
