"""However a server goes, its tokens are revoked and then deleted, and the owner is told what happened."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from click.testing import CliRunner
from starlette.responses import Response

from dormouse.mcp.presets import entry
from dormouse_cli import template
from dormouse_cli.local.telegram.errors import bad_request
from dormouse_cli.main import main
from tests.support.harness import wait_until
from tests.support.mcp_setup import parameters, sign_in
from tests.support.provider import Provider

REVOKED = "I have deleted my tokens for mail, and it has revoked them."
REMOVED = f"mail was removed. {REVOKED}"
CHANGED = f"The address or OAuth client of mail has changed. {REVOKED}"
KEEPER = "McpKeeperFunction"


@pytest.fixture
def provider(bot, push):
    """Signed in to, as `mail`."""
    with closing(Provider()) as provider:
        push(entry("mail", {"url": provider.url}))
        sign_in(bot, "mail")
        assert provider.access and provider.refresh
        yield provider


def left(bot, provider):
    return [*provider.access, *provider.refresh, *(each["Name"] for each in parameters(bot, "sign-ins"))]


def starts_the_keeper(call):
    return call.target.endswith("_mcp_keeper")


def test_removing_it_in_the_chat(bot, provider):
    assert sorted(bot.chat("/mcp remove mail")) == ["I removed mail.", REMOVED]
    assert left(bot, provider) == []


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (None, REMOVED),
        ({"url": "{url}/v2"}, CHANGED),
        ({"url": "{url}/v2", "enabled": False}, CHANGED),
        ({"oauth": {"issuer": "http://127.0.0.1:9"}}, CHANGED),
        ({"headers": {"Authorization": "Bearer ${KEY}"}}, f"mail no longer uses a sign-in. {REVOKED}"),
    ],
)
def test_removing_or_changing_it_by_push(bot, provider, push, changes, said):
    settings = json.loads(json.dumps({"url": "{url}"} | (changes or {})).replace("{url}", provider.url))
    assert said in push(*([entry("mail", settings)] if changes else [])).splitlines()
    assert bot.texts()[-1] == said
    assert left(bot, provider) == []
    before = len(bot.invocations("mcp_keeper"))
    assert bot.after(bot.sweep) == []
    assert len(bot.invocations("mcp_keeper")) == before


def test_other_changes_keep_the_sign_in(bot, provider, push):
    push(entry("mail", {"url": provider.url, "enabled": False, "tool_name_prefix": "m_"}))
    push(entry("mail", {"url": "${ADDRESS}"}))
    assert "mail is ready" in push(entry("mail", {"url": "${ADDRESS}"}), env=f"ADDRESS={provider.url}")
    assert "mail is ready" in push(entry("mail", {"url": provider.url, "trusted": True}))
    assert len(provider.access) == len(provider.refresh) == 1


def test_a_new_value_in_its_address(bot, provider, push):
    push(server := entry("mail", {"url": "${ADDRESS}"}), env=f"ADDRESS={provider.url}")
    assert CHANGED in push(server, env=f"ADDRESS={provider.url}/v2")
    assert left(bot, provider) == []


def test_restoring_a_backup_from_before_it(bot, push, tmp_path):
    def cli(*arguments):
        return CliRunner().invoke(main, [*arguments, str(tmp_path / "bot.zip"), "--port", str(bot.stack.server.port)])

    cli("backup")
    with closing(Provider()) as provider:
        bot.chat(f"/mcp add mail {provider.url}")
        sign_in(bot, "mail")
        assert REMOVED in cli("restore", "--yes").output
        assert left(bot, provider) == []


@pytest.mark.parametrize("is_removed", [True, False])
def test_the_owners_own_client_revokes_once_its_settings_are_gone(bot, push, is_removed):
    with closing(Provider(registers=False)) as provider:
        push(entry("mail", {"url": provider.url}))
        oauth = provider.register(re.findall(r"http://\S+", bot.chat("/connect mail")[0])[0])
        push(entry("mail", {"url": provider.url, "oauth": oauth}), env="SECRET=a-client-secret")
        sign_in(bot, "mail")
        if is_removed:
            assert REMOVED in push()
            assert left(bot, provider) + parameters(bot, "mcp") == []
        else:
            other = entry("mail", {"url": provider.url, "oauth": oauth | {"client_id": "other"}})
            assert CHANGED in push(other, env="SECRET=another-secret")
            assert provider.access == provider.refresh == {}


@pytest.mark.parametrize("status", [503, 400])
def test_tokens_that_are_not_revoked_are_deleted_and_the_owner_is_told(bot, provider, push, status):
    provider.on_revocation = lambda: Response(status_code=status)
    assert re.search(rf"but could not have them revoked: .*{status}.* Withdraw the bot's access", push())
    assert provider.refresh
    assert parameters(bot, "sign-ins") == []


def test_a_provider_that_fails_once_is_asked_again(bot, provider, push):
    answers = [Response(status_code=503)]
    provider.on_revocation = lambda: answers and answers.pop()
    assert REMOVED in push()
    assert left(bot, provider) == []


def test_the_sweep_finishes_a_removal_of_which_the_keeper_never_heard(bot, provider):
    bot.on_aws(starts_the_keeper, lambda call, serve: call.refusal(202, "", ""))
    assert bot.chat("/mcp remove mail") == ["I removed mail."]
    assert provider.refresh
    assert bot.after(bot.sweep) == [REMOVED]
    assert left(bot, provider) == []


@pytest.mark.parametrize("point", ["before revoking", "before deleting", "while deleting"])
def test_the_keeper_dies_and_goes_on(bot, provider, point):
    def die(call=None, serve=None):
        provider.on_revocation = lambda: None
        bot.kill(KEEPER)
        deaths.append(point)
        return call.refusal(500, "InternalServerError", "") if call else Response(status_code=500)

    deaths = []
    if point == "before revoking":
        provider.on_revocation = die
    else:
        operation = "PutItem" if point == "before deleting" else "DeleteParameter"
        bot.on_aws(lambda call: (call.caller, call.operation) == (KEEPER, operation), die)
    said = bot.chat("/mcp remove mail")
    assert (deaths, left(bot, provider)) == ([point], [])
    assert REMOVED in said


def test_parts_that_a_crash_left_are_deleted_and_the_sign_in_stays(bot, provider):
    name = parameters(bot, "sign-ins")[0]["Name"].rpartition("/")[0] + "/earlier-0"
    bot.stack.client("ssm").put_parameter(Name=name, Value="old tokens", Type="SecureString")
    assert any("mail is ready" in each for each in bot.chat("/mcp refresh"))
    assert name not in [each["Name"] for each in parameters(bot, "sign-ins")]


def test_tokens_that_a_refresh_brings_meanwhile_are_the_ones_revoked(bot, provider):
    def hold(call, serve):
        held.set()
        released.wait(30)
        return serve(call)

    def reads_of_the_keeper():
        return sum(call.caller == KEEPER and "Signins" in call.target for call in bot.aws_calls)

    held, released = threading.Event(), threading.Event()
    provider.access.clear()
    bot.on_aws(lambda call: call.operation == "PutItem" and "Signins" in call.target, hold, skip=1)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(bot.tool, "mcp__mail__inbox")
        assert held.wait(30)
        before = reads_of_the_keeper()
        bot.owner.say("/mcp remove mail")
        wait_until(lambda: reads_of_the_keeper() > before + 3, "the keeper to wait for the refresh")
        released.set()
    bot.settle()
    assert (len(provider.issued), left(bot, provider)) == (4, [])
    assert REMOVED in bot.texts()


def delete_the_stack(setup):
    assert [setup("Delete", kind)["Status"] for kind in ("TelegramWebhook", "Bot")] == ["SUCCESS"] * 2


def test_deleting_the_stack_revokes_where_it_can_and_deletes_all(bot, setup, provider, push):
    with closing(Provider()) as down:
        push(entry("mail", {"url": provider.url}), entry("notes", {"url": down.url}))
        sign_in(bot, "notes")
    mail, notes = sorted(bot.after(lambda: delete_the_stack(setup)))
    assert mail == f"The bot is being deleted. {REVOKED}"
    assert "tokens for notes, but could not have them revoked" in notes
    assert left(bot, provider) == []


def test_deleting_the_stack_does_not_depend_on_the_keeper(bot, setup, provider):
    bot.on_aws(starts_the_keeper, lambda call, serve: call.refusal(404, "ResourceNotFoundException", "Gone"))
    [said] = bot.after(lambda: delete_the_stack(setup))
    assert "I have deleted any tokens for mail, but could not have them revoked." in said
    assert provider.refresh
    assert parameters(bot, "sign-ins") == []


def test_deleting_the_stack_does_not_depend_on_a_listing_of_parameters(bot, setup, provider):
    bot.on_aws(
        lambda call: call.operation == "GetParametersByPath",
        lambda call, serve: call.refusal(400, "AccessDeniedException", "Denied"),
        times=3,
    )
    assert bot.after(lambda: delete_the_stack(setup)) == [f"The bot is being deleted. {REVOKED}"]
    assert left(bot, provider) == []


def test_an_update_that_fails_and_its_rollback_keep_the_sign_in(bot, setup, provider):
    bot.expect("Setup failed")
    bot.on_telegram("setWebhook", bad_request("bad webhook: An HTTPS URL must be provided for webhook"))
    answers = [
        setup("Update", "TelegramWebhook", Settings="new"),
        setup("Update", "TelegramWebhook", old={"Settings": "new"}),
        setup("Update", Timezone="Europe/Berlim"),
        setup("Update", old={"Timezone": "Europe/Berlim"}),
    ]
    assert [each["Status"] for each in answers] == ["FAILED", "SUCCESS"] * 2
    assert {each["PhysicalResourceId"] for each in answers} == {"first"}  # After a new id, the old one is deleted.
    assert bot.tool("mcp__mail__inbox").text == "Two letters for [secret]"


def test_only_the_stacks_deletion_deletes_a_custom_resource_and_the_keeper_outlives_the_first():
    resources = template.load()["Resources"]
    custom = {id_: each for id_, each in resources.items() if each["Type"].startswith("Custom::")}
    assert custom.keys() == {"Bot", "Webhook"}
    assert not any("Condition" in each for each in custom.values())
    assert {"Ref": KEEPER} in custom["Webhook"]["Properties"].values()
    assert "Bot" in resources[KEEPER]["DependsOn"]
