"""Patterns that backtrack: regular expressions, globs and ignore files."""

import random

import pytest
from pathspec import GitIgnoreSpec

from dormouse_tools.workspace import grep, ignore_rules, secret_scan
from tests.support.workspace import KEY

SLOW_LINE = "a" * 60 + "!"


@pytest.mark.parametrize("arguments", [{}, {"multiline": True}, {"context_lines": 1}])
def test_grep_stops_a_slow_pattern_and_keeps_what_it_found(workspace, monkeypatch, arguments):
    monkeypatch.setattr(grep, "FILE_SECONDS", 1)
    workspace.put({"a": "aa\n", "b": f"aaa\n{SLOW_LINE}\n", "c": "a\n"})
    found, _, note = workspace("grep", pattern="(a+)+$", **arguments).replace("--\n", "").partition("\n[")
    assert found == "a:1:aa\nb:1:aaa"
    assert note.startswith("Stopped in b: the pattern took over 1 s on this one file. The rest was not searched")


def test_grep_stops_at_its_overall_limit(workspace, monkeypatch):
    monkeypatch.setattr(grep, "SECONDS", 1)
    workspace.put({"b": SLOW_LINE})
    assert "at the limit of 1 s: the pattern is too slow" in workspace.refusal("grep", pattern="(a+)+$")


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [(r"(\w)\1(?<=bb)", 1), (r"{e}", 1), (".*pin.*", 1), (".*", 100_003), (".*+b", 0), (r"[^!]*bb", 1)],
)
def test_grep_takes_pythons_patterns_on_long_lines_and_files(workspace, pattern, lines):
    long_line = "x" * 10**6 if pattern.startswith(".*pin") else "x"
    workspace.put({"a": "\n".join([long_line, *["cd"] * 100_000, "!abb", "{e} pin"])})
    assert workspace("grep", pattern=pattern, output_mode="count") == (f"a:{lines}" if lines else "No matches.")


def test_a_glob_or_an_ignore_rule_with_many_stars_is_matched(workspace):
    stars, name = "*a" * 20, "a" * 80
    workspace.put({".gitignore": f"{stars}*[bc]", name: "", f"{name}b": "", f"{name}d": ""})
    assert workspace("glob", pattern=f"{stars}*[bd]") == f"{name}d"


def test_an_ignore_rule_that_takes_too_long_is_named(workspace, monkeypatch):
    monkeypatch.setattr(ignore_rules, "MATCH_SECONDS", 0.1)
    rule, name = "**/a/" * 15 + "b", "r/" + "a/" * 60 + "c"
    workspace.put({"r/.gitignore": f"*.log\n{rule}", name: "pin"})
    refusal = workspace.refusal("grep", pattern="pin")
    assert "r/.gitignore took over 0.1 s" in refusal and rule in refusal
    assert workspace("grep", pattern="pin", include_ignored=True) == f"{name}:1:pin"


def test_ignore_rules_match_what_pathspec_matches():
    rng = random.Random(1)
    for _ in range(500):
        line = "".join(rng.choices(["*", "*", "*", "a", "b", ".", "?", "/", "**/", "[ab]", r"\*", "(", "[*]"], k=6))
        ours, theirs = ignore_rules.IgnoreRules("", [line]), GitIgnoreSpec.from_lines([line])
        for _ in range(20):
            name = "".join(rng.choices("aaabb./*(", k=rng.randrange(1, 9)))
            assert ours.ignores(name) == theirs.check_file(name).include, (line, name)


def test_a_key_is_found_after_many_placeholders():
    placeholders = "-----BEGIN PRIVATE KEY-----\n" * 5000 + "xoxb-EXAMPLE-" * 5000
    assert [found[0] for found in secret_scan.find(f"{placeholders} {KEY}")] == [KEY]
