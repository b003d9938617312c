"""Calls the approval tools."""

from tests.support.model import use


def call_tools(check):
    check.approve(use("request_approval", action="Book the trip", reason="It costs 300"), "Approved.")
    check.call(use("check_approval_status", approval_id="0"), "no such request")
