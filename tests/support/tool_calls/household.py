"""Calls the list tools, and passes a message on."""

from tests.support.model import use


def call_tools(check):
    check.call_in_order(
        (use("list_add", list="shopping", items=["milk", "eggs"]), "2 open of 2"),
        (use("list_update", list="shopping", tick=["milk"]), "1 open of 2"),
        (use("list_show", list="shopping"), "[x] milk"),
        (use("list_share", list="shopping", to="Nobody"), "nobody else in the household has that name"),
        (use("tell_person", to="Nobody", text="Hello"), "nobody else in the household has that name"),
    )
