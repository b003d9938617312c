import json

import httpx

from tests.support.node import PairedNode


def test_nodes_are_listed_as_data_and_revoked(bot, cli, tmp_path):
    assert json.loads(cli("node", "list", "--json")) == []
    headers = {"Authorization": f"Bearer {PairedNode(bot, tmp_path).token}"}
    httpx.post(
        f"{bot.stack.url}/nodes/check-in",
        json={"offers": ["run", "read_file"]},
        headers=headers,
        trust_env=False,
        timeout=40,
    )
    [row] = json.loads(cli("node", "list", "--json"))
    assert row.pop("seen_at") > 0
    assert row == {"name": "laptop", "offers": ["run", "read_file"], "online": True}
    assert cli("node", "revoke", "laptop") == "Revoked laptop."
    assert cli("node", "list") == "No computer is paired."
