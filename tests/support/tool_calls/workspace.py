from tests.support import documents
from tests.support.model import use


def visit(tour):
    for group in ("code", "bash"):
        tour.deliver(tour.owner.say(f"/tools {group} on"), f"{group} is on")
    tour.call(use("write_file", path="a.py", content="def one():\n    return 1\n"), "Created")
    tour.call(use("edit_file", path="a.py", old_string="1", new_string="2"), "+    return 2")
    tour.call(use("multi_edit", edits=[{"path": "a.py", "old_string": "one", "new_string": "two"}]), "Edited")
    tour.call(use("move_file", source="a.py", destination="b.py"), "Moved")
    tour.call(use("list_dir"), "b.py")
    tour.call(use("glob", pattern="*.py"), "b.py")
    tour.call(use("grep", pattern="return"), "b.py:2:")
    tour.call(use("show_diff", path="b.py", original_content=""), "+def two")
    tour.call(use("find_symbol", name="two"), "function two")
    tour.call(use("analyze_code", action="scan_project"), "function two")
    tour.call(use("notebook_edit", path="n.ipynb", new_source="1 + 1", edit_mode="insert"), "Inserted")
    tour.call(use("notebook_read", path="n.ipynb"), "1 + 1")
    tour.put_file(path := "attachments/9-bill.pdf", documents.pdf(documents.words("Total 42")))
    tour.call(use("workspace_import", path=path), "It is in the workspace")
    tour.call(use("read_file", path=path), "Total 42")
    exported = tour.call(use("workspace_export", path="b.py"), "exports/").split()[-1]
    tour.call(use("telegram_send_document", path=exported), "as message")
    tour.call(use("bash", command="git init -q && python3 -c 'import b; print(b.two() * 21)'"), "42")
    tour.call(use("git", operation="status"), "?? b.py")
    tour.call(use("diagnostics"), "[lint: passed]")
    tour.call(use("delete_file", path=".", recursive=True), "Emptied")
