from tests.support.model import use


def visit(tour):
    tour.call(use("memory_write", path="notes/cat.md", content="The cat is Tom."), "Saved")
    tour.call(use("memory_append", path="notes/cat.md", content="He hunts mice.", description="Our cat"), "Added")
    tour.call(use("memory_read", path="notes/cat.md"), "The cat is Tom.")
    tour.call(use("memory_search", query="hunting"), "He hunts mice.")
    tour.call(use("memory_list"), "notes/cat.md")
    tour.call(use("memory_forget", path="notes/cat.md"), "Forgot")
