"""What /retry does with a connection's calls."""

from tests.support.mcp_servers import ScriptedMcpServer, listed
from tests.support.model import use


def test_a_connections_search_runs_again_and_the_card_for_its_mail_warns_of_a_repeat(bot, push):
    mail = ScriptedMcpServer(bot.site, "mail", [listed("search", annotations={"readOnlyHint": True}), listed("send")])
    push(mail.entry(permission="read_freely"))
    search = use("mcp__mail__search")
    bot.chat("Any mail?", search, "None.")
    assert bot.chat("/retry", search, "Still none.") == ["Still none."]
    assert len(mail.calls) == 2

    bot.chat("Tell Dana", use("mcp__mail__send", to="dana@example.org", body="Hi"))
    bot.model.will("Sent.")
    bot.press("Approve")
    card = bot.chat("/retry", use("mcp__mail__send", to="dana@example.org", body="Hello"))[-1]
    assert "It may also repeat what I did before /retry." in card
