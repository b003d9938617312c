"""The git tool, against git's own server."""

import pytest
import zstandard

from tests.support.workspace import KEY, TOKEN, GitHost, enable_workspace, sh


@pytest.fixture
def host(bot, tmp_path, monkeypatch):
    enable_workspace(bot)
    with GitHost(tmp_path).reachable(bot, monkeypatch) as host:
        yield host


@pytest.fixture
def git(bot):
    return lambda operation, **more: bot.tool("git", operation=operation, **more).text


def test_from_a_clone_to_a_push(bot, host, git):
    url = host.publish("private/shop", {"a.txt": "one\n", ".env": "A=1\n"})
    assert "not the top folder" in git("status")
    assert "https://host/path" in git("clone", url=url.replace("//", "//me:word@")) + git("clone", url="ext::x")
    assert git("clone", url=url).startswith("Cloned into shop.\nBranch: main...origin/main")
    assert "exists" in git("clone", url=url)
    host.publish("private/shop", {"b.txt": "two\n"})
    assert "Fast-forward" in git("pull", url=url)
    assert git("branch", ref="fix") == "Switched to a new branch 'fix'"
    assert "nothing to commit" in git("commit", message="None")

    sh(bot, f"echo uno > a.txt; echo new > 'é c.txt'; echo A=2 > .env; echo {KEY} > key.txt", cwd="shop")
    bot.configure("permissions", denied_paths=[".env"])
    diff = git("diff")
    assert "-one\n+uno" in diff and "+++ b/é c.txt" in diff and "A=2" not in diff
    assert "denied access to .env" in git("commit", message="All")
    assert "key.txt adds what looks like a secret" in git("commit", message="Key", files=["a.txt", "key.txt"])
    assert "2 files changed" in git("commit", message="-Translate $(it)", files=["a.txt", "é c.txt"])
    assert git("log", limit=1).endswith("Dormouse: -Translate $(it)")
    assert "+uno" in git("diff", ref="main..fix")
    assert "url: push needs it" in git("push")
    assert "fix -> fix" in git("push", url=url)
    assert host.git("private/shop", "show", "fix:a.txt") == "uno"

    sh(bot, "git add key.txt && git -c user.name=A -c user.email=a@example.com commit -m Key", cwd="shop")
    assert "Not pushed: key.txt" in git("push", url=url)
    assert "Switched to branch 'main'" in git("branch", ref="main")

    parts = [zstandard.ZstdDecompressor().stream_reader(v).read() for k, v in bot.objects().items() if ".zst" in k]
    assert parts and not [each for each in (*parts, *map(str.encode, bot.logs)) if TOKEN.encode() in each]


def test_a_bare_repository_inside_a_clone_is_not_used_by_a_command_that_asks_nothing(bot, host, git):
    inner = {
        "in/HEAD": "ref: refs/heads/main\n",
        "in/objects/x": "",
        "in/refs/x": "",
        "in/config": "[core]\nbare=true\n",
    }
    git("clone", url=host.publish("shop", inner))
    assert "safe.bareRepository" in sh(bot, "cd shop/in && git log")


def test_a_clone_asks_nothing_so_it_tells_the_host_nothing_but_its_address(host, git):
    url = host.publish("shop", {"a.txt": "one\n"})
    host.git("shop", "branch", "next")
    assert "Branch: next...origin/next" in git("clone", url=url, ref="next", limit=1)
    assert "invalid reference: private-words" in git(
        "clone", url=url, ref="private-words", path="private-words", limit=1
    )
    assert b"ls-refs" in host.received and b"private-words" not in host.received
