"""Where the git token goes."""

from tests.support.model import use
from tests.support.workspace import TOKEN, GitHost, enable_workspace, sh


def test_a_token_goes_only_to_its_host_and_never_where_commands_run(bot, tmp_path, monkeypatch):
    enable_workspace(bot)
    with GitHost(tmp_path).reachable(bot, monkeypatch) as host:
        try_to_reach(bot, host, lambda operation, **more: bot.tool("git", operation=operation, **more).text)


def try_to_reach(bot, host, git):
    url = host.publish("private/shop", {"a.txt": "one\n"})
    for elsewhere in (url.replace("127.0.0.1", "localhost"), url.replace("/private", "/moved/private")):
        assert "could not read Username for 'https://localhost" in git("clone", url=elsewhere)
    assert set(host.requests) == {("localhost", None), ("127.0.0.1", None)}

    git("clone", url=url)
    assert "takes none" in git("status", url=url)
    sh(bot, "git config credential.helper store", cwd="shop")
    assert "the setting credential.helper" in git("push", url=url)
    sh(bot, "git config --unset credential.helper; ln -sf elsewhere .git/FETCH_HEAD", cwd="shop")
    assert ".git/FETCH_HEAD" in git("pull", url=url)
    calls = [
        (call.request.headers["X-Amz-Tenant-Id"], call.request.get_data()) for call in bot.invocations("iso_workspace")
    ]
    assert {(tenant, TOKEN.encode() in payload) for tenant, payload in calls} == {
        (f"{bot.owner.id}", False),
        (f"{bot.owner.id}:token", True),
    }

    (bo := bot.person(77, "Bo")).open_chat()
    bot.chat("/allow 77")
    bot.configure("permissions", rules=[{"level": "allow", "tool": "git", "who": [77]}])
    [said] = bot.chat("Get it", use("git", operation="clone", url=url), lambda request: request.results[0], by=bo)
    assert "It needs a token" in said
