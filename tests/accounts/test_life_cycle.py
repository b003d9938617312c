"""What becomes of accounts after a loss of access, a restore and /forget, and what /permissions says of them."""

from unittest.mock import Mock

import pytest
from click.testing import CliRunner

from dormouse.identity import Caller, Conversation, Role
from dormouse.sdk import Effect, tool
from dormouse.tools import lambda_handler
from dormouse.tools.wire import CallContext, Invocation
from dormouse_cli.main import main
from tests.support import inventory
from tests.support.accounts.servers import mail
from tests.support.model import use
from tests.support.samples import member

DAY = 86_400


@pytest.fixture
def bo(bot, servers):
    person = member(bot)
    person.open_chat()
    person.mailbox = servers.new_mailbox("bo").connect(bot, by=person)
    return person


def sweep_after(bot, seconds):
    bot.skip(seconds)
    bot.after(bot.sweep)


def cli(bot, *arguments):
    done = CliRunner().invoke(main, [*map(str, arguments), "--port", str(bot.stack.server.port)])
    assert done.exit_code == 0, done.output
    return done.output


def test_a_denied_members_mail_is_left_alone_at_once_and_their_password_goes_in_a_week(bot, bo, mailbox):
    bot.chat("Later", use("reminder_set", text="Any mail?", in_seconds=60, mode="task"), "Set.", by=bo)
    bot.chat("/deny user 77")
    assert bot.wait(61) == [] and not bo.mailbox.proxy.commands
    sweep_after(bot, 0)
    sweep_after(bot, 6 * DAY)
    assert len(bot.passwords()) == 2
    sweep_after(bot, DAY + 1)
    assert [name.split("/")[-2] for name in bot.passwords()] == [str(bot.owner.id)]
    assert inventory.unlisted_writes(bot) == []
    assert bot.tool("sessions_history", session="77").is_error
    bot.chat("/allow user 77")
    bot.chat("Mail?", use("mail_search"), "Connect again.", by=bo)
    assert "No password is stored" in bot.model.requests[-1].text


def test_a_member_who_is_allowed_again_in_time_keeps_their_password(bot, bo):
    for command in ("/policy owner_only", "/policy allowlist", "/deny user 77"):
        bot.chat(command)
        sweep_after(bot, 0)
        sweep_after(bot, 6 * DAY)
    assert len(bot.passwords()) == 1


def test_a_new_stack_has_the_accounts_and_closed_chats_of_a_backup_but_no_password(bot, bo, mailbox, servers, tmp_path):
    bot.chat("/connect calendar link")
    cli(bot, "backup", file := tmp_path / "bot.zip")
    bot.reset()
    servers.new_mailbox("cy").connect(bot, by=member(bot, 78, "Cy"))
    assert "accounts with no password: 2" in cli(bot, "restore", file, "--yes")
    assert [each["id"] for each in bot.items("config") if each["id"].startswith("connecting:")] == ["connecting:78"]
    assert "No password is stored" in bot.tool("mail_search").text
    assert all("private" in bot.tool("memory_list", chat_id=id_).text for id_ in (77, 78))
    mailbox.connect(bot)
    assert not bot.tool("mail_search").is_error


def test_a_restore_keeps_the_accounts_that_the_stack_has(bot, mailbox, servers, tmp_path):
    cli(bot, "backup", file := tmp_path / "bot.zip")
    later = servers.new_mailbox().connect(bot)
    assert "no password" not in cli(bot, "restore", file, "--yes")
    assert not bot.tool("mail_search", account=later.address).is_error


def test_forgetting_removes_a_mails_attachment_and_leaves_the_account(bot, mailbox):
    message = mail("Invoice")
    message.add_attachment(f"Bill to {mailbox.address}".encode(), "text", "csv", filename="bill.csv")
    mailbox.put(message)
    bot.chat("Read it", use("mail_read", id=mailbox.ids()[0]), "Read.")
    assert [key for key in bot.objects() if "/mail/" in key]
    bot.chat(f"/forget {mailbox.address}")
    assert bot.press("Forget")[0].startswith("🧽 Forgotten.")
    assert not [key for key in bot.objects() if "/mail/" in key]
    assert "Invoice" in bot.tool("mail_search", account=mailbox.address).text


def test_forgetting_removes_a_large_mail_that_was_handed_on_through_the_bucket(bot, mailbox):
    mailbox.put(mail("Log", "Grüße to quokka7731.\n" + "A line of the log.\n" * 50_000))
    bot.chat("Read it", use("mail_read", id=mailbox.ids()[0]), "Read.")
    assert [key for key in bot.objects() if key.startswith("results/overflow/")]
    bot.chat("/forget quokka7731")
    assert bot.press("Forget")[0].startswith("🧽 Forgotten.")
    assert not [key for key in bot.objects() if key.startswith("results/overflow/")]


def test_a_backup_keeps_a_mails_attachment(bot, mailbox, tmp_path):
    message = mail("Invoice")
    message.add_attachment("Tea,3", subtype="csv", filename="bill.csv")
    mailbox.put(message)
    bot.tool("mail_read", id=(id_ := mailbox.ids()[0]))
    cli(bot, "backup", file := tmp_path / "bot.zip")
    bot.reset()
    cli(bot, "restore", file, "--yes")
    assert "Tea,3" in bot.tool("telegram_read_attachment", path=f"mail/{id_}/bill.csv").text


def test_permissions_lists_mail_only_once_it_is_connected(bot, servers):
    [before] = bot.chat("/permissions")
    assert "your mail" not in before and "mail_" not in before
    servers.new_mailbox().connect(bot)
    [shown] = bot.chat("/permissions")
    assert "read your mail" in shown and "send mail" in shown and "mail_" not in shown and "your calendar" not in shown
    servers.new_calendar().connect(bot)
    [shown] = bot.chat("/permissions")
    assert "read your calendar" in shown and "calendar_" not in shown


def test_the_log_of_a_crash_quotes_no_mail(monkeypatch):
    @tool(effect=Effect.READ_ONLY, role=Role.MEMBER, account="mail")
    def crashing(context: CallContext) -> str:
        """Fail."""
        return str(int("biopsy"[::-1]))

    monkeypatch.setattr(lambda_handler, "logger", logger := Mock())
    caller = Caller(user_id=1, name="Ada", role=Role.OWNER)
    context = CallContext(call_id="1", conversation=Conversation(chat_id=1), caller=caller)
    call = Invocation(tool="crashing", arguments={}, context=context, start_by=2**40, overflow_url="")
    assert lambda_handler.serve(crashing, call.model_dump())["internal_error"]
    logged = str(logger.error.call_args)
    assert "ValueError" in logged and "crashing" in logged and "yspoib" not in logged and not logger.exception.called
