"""Reading, writing, editing and searching."""

import base64
import json
import os

import nbformat
import pytest

from tests.support import documents
from tests.support.samples import picture
from tests.support.workspace import KEY


def link(target):
    return lambda place: place.symlink_to(target)


def test_lines_are_numbered_and_paged(workspace):
    workspace.put({"a.txt": "one\x0c\ntwo\r\nthree\n", "empty": "", "wide.txt": ("x" * 3000 + "\n") * 50})
    assert workspace("read_file", path="a.txt") == "     1\tone\x0c\n     2\ttwo\n     3\tthree"
    assert workspace("read_file", path="/tmp/workspace/a.txt", offset=2, limit=1) == (
        "     2\ttwo\n[Lines 2 to 2 of 3. To read on, call again with offset=3.]"
    )
    assert "only 3 lines" in workspace.refusal("read_file", path="a.txt", offset=4)
    assert "Did you mean a.txt?" in workspace.refusal("read_file", path="a.text")
    assert "is a folder" in workspace.refusal("read_file", path=".")
    assert workspace("read_file", path="empty") == "[The file is empty.]"
    wide = workspace("read_file", path="wide.txt")
    assert "[1,000 more characters]" in wide and wide.endswith("offset=14.]")


def test_pictures_and_documents_are_readable(workspace):
    bill, plan = documents.pdf(documents.pdf_page_text("Total 42")), documents.xlsx({"Plan": [["Rent", 900]]})
    workspace.put(
        {"a.png": picture(30, 20, "PNG"), "bill.pdf": bill, "plan.xlsx": plan, "a.bin": bytes(range(256)) * 9}
    )
    assert len(workspace.result("read_file", path="a.png").images) == 1
    assert "Total 42" in workspace("read_file", path="bill.pdf")
    assert "Rent,900" in workspace("read_file", path="plan.xlsx")
    assert "binary" in workspace.refusal("read_file", path="a.bin")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", ""), ("cp1252", "")],
)
def test_changes_keep_the_encoding_and_the_line_ends(workspace, encoding, mark, end):
    def saved(text):
        return (mark + text.replace("\n", end)).encode(encoding)

    workspace.put({"a.txt": saved("Le café est fermé\nsecond line\nthird")})
    assert "     1\tLe café est fermé\n" in workspace("read_file", path="a.txt")
    assert workspace("grep", pattern="^Le café.*é$") == "a.txt:1:Le café est fermé"
    workspace("edit_file", path="a.txt", old_string="fermé\nsecond", new_string="fermé\ndéjà\n2nd")
    workspace("write_file", path="a.txt", content="\nlast\n", append=True)
    assert workspace.stored("a.txt") == saved("Le café est fermé\ndéjà\n2nd line\nthird\nlast\n")
    workspace("write_file", path="a.txt", content="à\nb\n")
    assert workspace.stored("a.txt") == saved("à\nb\n")


def test_an_edit_touches_nothing_else(workspace):
    odd = "héllo wörld ünïcode\n".encode() + b"a\r\nb\r\nstray \xff\nc\n"
    workspace.put(
        {"odd.sh": lambda place: (place.write_bytes(odd), place.chmod(0o555)), "old.txt": "déjà vu".encode("cp1252")}
    )
    assert "@@ -1,5 +1,6 @@" in workspace("edit_file", path="odd.sh", old_string="a\nb", new_string="a\nx\nb")
    assert workspace.stored("odd.sh") == odd.replace(b"a\r\n", b"a\r\nx\r\n")
    assert (workspace.root / "odd.sh").stat().st_mode & 0o777 == 0o555
    assert "has no '→'" in workspace.refusal("edit_file", path="old.txt", old_string="vu", new_string="→")


def test_an_edit_says_when_its_text_is_missing_or_ambiguous(workspace):
    workspace.put({"a.py": "def f():\n\treturn total\nx = 1\nx = 1\naaa\n"})

    def refusal(old):
        return workspace.refusal("edit_file", path="a.py", old_string=old, new_string="y")

    assert "more than once (lines 3, 4)" in refusal("x = 1")
    assert "more than once (lines 5, 5)" in refusal("aa")
    assert refusal("    return total").endswith("only in white space from line 2:\n\treturn total")
    assert "nearest is at line 2" in refusal("return totals")
    assert refusal("nothing like it").endswith("not in the file. Read the file again.")
    assert "same as old_string" in refusal("y")
    workspace("edit_file", path="a.py", old_string="x = 1", new_string=r"x = '\1'", replace_all=True)
    assert workspace.stored("a.py").count(rb"x = '\1'") == 2


def test_multi_edit_makes_all_or_none(workspace):
    def edit(path, old, new):
        return {"path": path, "old_string": old, "new_string": new}

    workspace.put({"a": "one\n", "b": "two\n"})
    good = [edit("a", "one", "1"), edit("b", "two", "2"), edit("./a", "1", "uno")]
    assert workspace.refusal("multi_edit", edits=[*good, edit("b", "two", "3")]).startswith("edits.3 (b): old_string")
    assert "secret" in workspace.refusal("multi_edit", edits=[*good, edit("b", "2", KEY)])
    assert workspace("grep", pattern=".") == "a:1:one\nb:1:two"
    workspace("multi_edit", edits=good)
    assert (workspace.stored("a"), workspace.stored("b")) == (b"uno\n", b"2\n")


def test_a_file_is_replaced_only_as_it_was_read(workspace):
    workspace.put({"a": "theirs"})
    assert "Read it first" in workspace.refusal("write_file", path="a", content="mine")
    workspace("read_file", path="a")
    workspace.put({"a": "theirs, again"})
    workspace("edit_file", path="a", old_string="again", new_string="anew")
    assert "Read it first" in workspace.refusal("write_file", path="a", content="mine")
    workspace("read_file", path="a")
    assert workspace("write_file", path="a", content="mine") == "Replaced a. Lines: 1."


def test_a_key_is_not_written_but_one_that_is_there_may_stay(workspace):
    header = "-----BEGIN RSA PRIVATE KEY-----\n"
    for content in (f"x\ntoken = '{KEY}'", "x\n" + header + "MIIB" * 16, f"# {header}{KEY}"):
        assert "line 2 of a" in workspace.refusal("write_file", path="a", content=content)
    workspace(
        "write_file", path="b", content=f"{header}AKIAIOSFODNN7EXAMPLE ghp_{'X' * 36} token = load_token_number_2(x)"
    )
    workspace.put({"c": f"{KEY}\nold"})
    workspace("edit_file", path="c", old_string="old", new_string="new")


def test_paths_stay_inside_through_dots_and_links(workspace, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "x").write_text("private")
    workspace.put({"d/in": "inner", "out": link(outside), "d/up": link("../../outside"), "loop": link("loop")})
    workspace.put({"near": link("d"), "whole": link("/tmp/workspace/d/in")})
    for path in ("../outside/x", "d/../../outside/x", str(outside / "x"), "out/x", "d/up/x", "near/up/x", "~/x"):
        for name, more in (("read_file", {}), ("write_file", {"content": "y"}), ("delete_file", {}), ("list_dir", {})):
            assert "outside the workspace" in workspace.refusal(name, path=path, **more)
        assert "outside the workspace" in workspace.refusal("move_file", source="d/in", destination=path)
    assert workspace("grep", pattern="private") == "No matches."
    assert "circle" in workspace.refusal("read_file", path="loop")
    assert "255 bytes" in workspace.refusal("read_file", path="x" * 300) + workspace.refusal("read_file", path="a\0")
    assert workspace("read_file", path="near/in") == workspace("read_file", path="whole") == "     1\tinner"
    assert "Give d/in instead" in workspace.refusal("edit_file", path="near/in", old_string="inner", new_string="")
    for path in (".git/config", "d/.GIT/hooks/x", ".home/.gitconfig"):
        assert "only git and bash" in workspace.refusal("write_file", path=path, content="x")
    workspace("delete_file", path="out", recursive=True)
    assert [each.read_text() for each in outside.iterdir()] == ["private"]


def test_a_denied_path_is_out_of_every_tools_reach(workspace):
    workspace.put(
        {"app/.env": "SECRET=1", "app/a.py": "SECRET = 2", "alias": link("app/.env"), "keys/a.py": "SECRET = 3"}
    )
    workspace.put({"other/a": ""})
    workspace.denied = (".env", "/keys", "/vault/*")
    for path in ("app/.env", "app/.ENV", "alias", "app/../keys/a.py"):
        assert "denied" in workspace.refusal("read_file", path=path)
    assert workspace("grep", pattern="SECRET") == "app/a.py:1:SECRET = 2"
    assert "keys" not in workspace("list_dir", depth=3) + workspace("find_symbol", name="SECRET") + workspace(
        "glob", pattern="*"
    )
    assert "denied" in workspace.refusal("move_file", source="app", destination="b")
    assert "denied" in workspace.refusal("move_file", source="other", destination="vault")
    assert "denied" in workspace.refusal("delete_file", path=".", recursive=True)


def test_moving_and_deleting(workspace):
    workspace.put({"d/a": "a", "b": "b"})
    assert "exists" in workspace.refusal("move_file", source="b", destination="d/a")
    assert "inside the source" in workspace.refusal("move_file", source="d", destination="d/e")
    assert "b is a file" in workspace.refusal("write_file", path="b/c", content="")
    assert "not empty" in workspace.refusal("delete_file", path="d")
    assert "there is no c" in workspace.refusal("delete_file", path="c")
    workspace("move_file", source="d", destination="x/y")
    workspace("delete_file", path="b")
    assert workspace("list_dir", depth=3) == "x/\nx/y/\nx/y/a  1 B"


def test_glob_and_grep_respect_gitignore_as_git_does(workspace):
    ignored = ["r/a.log", "r/build/x.py", "r/src/gen.py", "r/.git/config", "r/local.py", "top.py"]
    kept = ["r/keep.log", "r/src/build", "r/gen.py", "r/src/b.ts", "r/top.py"]
    workspace.put(dict.fromkeys(ignored + kept, "needle"))
    workspace.put({".gitignore": "top.py", "r/.gitignore": "\ufeff*.log\r\n!keep.log\r\n!\r\nbuild/\r\n"})
    workspace.put({"r/src/.gitignore": "/gen.py", "r/.git/info/exclude": "local.py", "r/a.bin": b"needle\0\1\2\3" * 9})
    assert workspace("grep", pattern="needle", output_mode="files_with_matches").split() == sorted(kept)
    assert workspace("grep", pattern="needle", path="r/src", glob="!*.ts", output_mode="count") == "r/src/build:1"
    assert len(workspace("grep", pattern="needle", include_ignored=True).split()) == len(ignored + kept) - 1
    workspace.put({name: lambda place, at=at: os.utime(place, (at, at)) for at, name in enumerate(kept)})
    assert workspace("glob", pattern="**/*.{py,ts}").split() == ["r/top.py", "r/src/b.ts", "r/gen.py"]
    assert workspace("glob", pattern="src/*.ts", path="r") == "r/src/b.ts"
    assert "r/build/  (ignored)\nr/gen.py" in workspace("list_dir", path="r", depth=2)
    assert workspace("list_dir", depth=5, pattern="*.ts") == "r/src/b.ts  6 B"


def test_grep_has_context_pages_and_spans(workspace):
    workspace.put({"a": "1\nhit\n3\n4\n5\nHIT\n", "long": "x" * 5000 + "pin"})
    assert (
        workspace("grep", pattern="hit", ignore_case=True, context_lines=1)
        == "a-1-1\na:2:hit\na-3-3\n--\na-5-5\na:6:HIT"
    )
    assert workspace("grep", pattern=r"^\d", limit=1, offset=1) == (
        "a:3:3\n[There is more. To read on, call again with offset=2.]"
    )
    assert workspace("grep", pattern=r"hit\s3") == "No matches."
    assert workspace("grep", pattern=r"hit\s3", multiline=True) == "a:2:hit\na:3:3"
    assert workspace("grep", pattern="pin") == f"long:1:…{'x' * 100}pin"
    assert "backslash" in workspace.refusal("grep", pattern="f(")


def test_show_diff_counts_lines_from_the_start_of_the_file(workspace):
    old = "".join(f"{n}\n" for n in range(1, 21))
    workspace.put({"a": old.replace("12\n", "twelve\n"), "b": "x", "c": "x\nx\ny\n"})
    assert workspace("show_diff", path="a", original_content=old) == (
        "--- a/a\n+++ b/a\n@@ -9,7 +9,7 @@\n 9\n 10\n 11\n-12\n+twelve\n 13\n 14\n 15"
    )
    assert workspace("show_diff", path="b", original_content="x\n").endswith("-x\n+x\n\\ No newline at end of file")
    assert workspace("show_diff", path="c", original_content="x\ny\n").count("\n+x") == 1
    assert workspace("show_diff", path="b", original_content="x") == "No differences found."


@pytest.mark.parametrize("minor", [4, 5])
def test_a_notebook_stays_valid(workspace, minor):
    image = base64.b64encode(picture(30, 20, "PNG")).decode()
    outputs = [
        nbformat.v4.new_output("stream", text="\x1b[31mred\x1b[0m\n"),
        nbformat.v4.new_output("display_data", {"image/png": image}),
        nbformat.v4.new_output("error", ename="KeyError", evalue="'a'", traceback=[]),
    ]
    cells = [nbformat.v4.new_markdown_cell("# Tïtle"), nbformat.v4.new_code_cell("go()", outputs=outputs)]
    notebook = nbformat.v4.new_notebook(cells=cells) | {"nbformat_minor": minor}
    for cell in notebook["cells"] if minor < 5 else ():
        del cell["id"]
    workspace.put({"n.ipynb": json.dumps(notebook)})
    assert "Read it first" in workspace.refusal("notebook_edit", path="n.ipynb", cell=1, edit_mode="delete")
    shown = workspace.result("notebook_read", path="n.ipynb")
    assert "go()\n[Output]\nred\n[Output]\n[See picture 1]\n[Output]\nKeyError: 'a'" in shown.text
    assert len(shown.images) == 1 and workspace("read_file", path="n.ipynb") == shown.text
    for edit in (
        {"cell": 2, "new_source": "Words", "cell_type": "markdown"},
        {"cell": 1, "new_source": "a = 1\nb = 2", "cell_type": "code"},
        {"cell": 0, "new_source": "first", "edit_mode": "insert"},
        {"new_source": "last", "edit_mode": "insert", "cell_type": "raw"},
        {"cell": 3, "edit_mode": "delete"},
    ):
        workspace("notebook_edit", path="n.ipynb", **edit)
        saved = json.loads(workspace.stored("n.ipynb"))
        assert not list(nbformat.validator.iter_validate(saved))
    assert ["".join(cell["source"]) for cell in saved["cells"]] == ["first", "a = 1\nb = 2", "last"]
    assert "from 1 to 3" in workspace.refusal("notebook_edit", path="n.ipynb", cell="x", new_source="")
    assert "no valid notebook" in workspace.refusal("edit_file", path="n.ipynb", old_string='"last"', new_string="last")
    workspace("notebook_edit", path="new.ipynb", new_source="1", edit_mode="insert")
    assert not list(nbformat.validator.iter_validate(json.loads(workspace.stored("new.ipynb"))))
