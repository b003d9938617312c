"""Calls the workspace tools."""

from tests.support import documents
from tests.support.model import use


def call_tools(check):
    for group in ("code", "bash"):
        check.deliver(check.owner.say(f"/tools {group} on"), f"{group} is on")
    check.call(use("write_file", path="a.py", content="def one():\n    return 1\n"), "Created")
    check.call(use("edit_file", path="a.py", old_string="1", new_string="2"), "+    return 2")
    check.call(use("multi_edit", edits=[{"path": "a.py", "old_string": "one", "new_string": "two"}]), "Edited")
    check.call(use("move_file", source="a.py", destination="b.py"), "Moved")
    check.call(use("list_dir"), "b.py")
    check.call(use("glob", pattern="*.py"), "b.py")
    check.call(use("grep", pattern="return"), "b.py:2:")
    check.call(use("show_diff", path="b.py", original_content=""), "+def two")
    check.call(use("find_symbol", name="two"), "function two")
    check.call(use("analyze_code", action="scan_project"), "function two")
    check.call(use("notebook_edit", path="n.ipynb", new_source="1 + 1", edit_mode="insert"), "Inserted")
    check.call(use("notebook_read", path="n.ipynb"), "1 + 1")
    check.put_file(path := "attachments/9-bill.pdf", documents.pdf(documents.pdf_page_text("Total 42")))
    check.call(use("workspace_import", path=path), "It is in the workspace")
    check.call(use("read_file", path=path), "Total 42")
    exported = check.call(use("workspace_export", path="b.py"), "exports/").split()[-1]
    check.call(use("telegram_send_document", path=exported), "as message")
    check.call(use("bash", command="git init -q && python3 -c 'import b; print(b.two() * 21)'"), "42")
    check.call(use("git", operation="status"), "?? b.py")
    check.call(use("diagnostics"), "[lint: passed]")
    check.call(use("delete_file", path=".", recursive=True), "Emptied")
