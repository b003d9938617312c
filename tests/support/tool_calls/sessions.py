"""Calls the session tools."""

from tests.support.model import use


def call_tools(check):
    check.call(use("sessions_list"), "(this one)")
    check.call(use("sessions_history"), "Go on")
    check.call(use("session_status"), "State: working")
