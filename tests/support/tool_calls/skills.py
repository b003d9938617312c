"""Calls the skill tools."""

from tests.support.model import use


def call_tools(check):
    check.call(use("skill_read", name="render-style", file="references/table.html"), "<table>")
    check.call(use("skill_write", name="tea", content="---\ndescription: Brew tea.\n---\nThree minutes."), "Saved")
    check.call(use("skill_list"), "- tea: Brew tea.")
    check.call(use("skill_read", name="tea"), "Three minutes.")
    check.call(
        use("skill_read", name="coffee"),
        "There are: inbox-triage, manual, morning-brief, render-style, self-reflection, tea.",
    )
