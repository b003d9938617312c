"""Calls the memory tools."""

from tests.support.model import use


def call_tools(check):
    check.call(use("memory_write", path="notes/cat.md", content="The cat is Tom."), "Saved")
    check.call(use("memory_append", path="notes/cat.md", content="He hunts mice.", description="Our cat"), "Added")
    check.call(use("memory_read", path="notes/cat.md"), "The cat is Tom.")
    check.call(use("memory_search", query="hunting"), "He hunts mice.")
    check.call(use("memory_list"), "notes/cat.md")
    check.call(use("forget", text="Nowhere Lane 404"), "Nothing is removed yet")
    check.call(use("memory_forget", path="notes/cat.md"), "Forgot")
