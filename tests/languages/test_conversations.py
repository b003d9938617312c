"""The bot's own words reach each person in their language, and what the model reads does not change."""

from types import SimpleNamespace

import httpx
import pytest

from dormouse import i18n
from dormouse.configuration.plugins import McpServer
from dormouse_tools.mcp.session import failure_of
from dormouse_tools.mcp.tool_conversion import convert_tools
from dormouse_tools.mcp.wire import ServerRequest
from tests.outages.services import pass_time, skip_retry_waits
from tests.reminders.test_reminders import set_
from tests.support.harness import OWNER_ID, buttons_of, wait_until
from tests.support.model import Failure, StreamGate, say, use
from tests.support.samples import member


@pytest.fixture
def app_in(bot, monkeypatch):
    """Sets the language of a person's Telegram app."""
    return lambda tag, person=bot.owner: monkeypatch.setitem(person.user, "language_code", tag)


def test_a_command_and_its_error_follow_the_app(bot, app_in):
    for tag, idle, error in [
        (None, "Idle.", "Send /logs"),
        ("de-AT", "Ich habe gerade nichts zu tun.", "Sende /logs"),
        ("es", "No estoy haciendo nada.", "Envía /logs"),
        ("ru", "Сейчас я ничего не делаю.", "Отправьте /logs"),
        ("zh-hans", "空闲中。", "请发送 /logs"),
        ("pt-br", "Idle.", "Send /logs"),
    ]:
        app_in(tag)
        assert bot.chat("/status")[0].startswith(idle)
        assert bot.chat("/logs everything")[0].startswith(error)


def test_the_setting_beats_the_app(bot, app_in):
    app_in("de")
    bot.configure(f"person:{OWNER_ID}", language="ru")
    assert bot.chat("/status")[0].startswith("Сейчас я ничего не делаю.")


def test_an_outage_is_told_in_the_language_of_each_message(bot, app_in):
    skip_retry_waits(bot)
    for tag, words in [("de", "Claude antwortet gerade nicht."), ("zh-hant", "Claude 暂时没有响应。")]:
        app_in(tag)
        notice, answer = bot.chat("Hello", *[Failure(529)] * 5, "Hi.")
        assert (notice.startswith(words), answer) == (True, "Hi.")


def test_the_progress_message_is_translated(bot, app_in):
    app_in("es")
    bot.model.will(say(gate := StreamGate(), "Hola."))
    bot.owner.say("Slow")
    wait_until(bot.sent)
    [progress] = bot.sent()
    assert progress["text"].startswith("⏳ Trabajando · ")
    assert progress["reply_markup"]["inline_keyboard"][0][0]["text"] == "Detener"
    bot.after(gate.open)


def test_a_members_cap_is_told_to_each_in_their_own_language(bot, app_in):
    app_in("de")
    app_in("es", bo := member(bot))
    bot.chat("/budget 77 daily 0")
    bot.chat("Hola", by=bo)
    assert bot.texts(77)[-1].startswith(
        "He agotado tu límite diario de $0.00, así que no puedo responder hasta mañana,"
    )
    assert bot.texts(OWNER_ID)[-1] == "🛑 Bo: Das Tageslimit von $0.00 ist aufgebraucht. /usage zeigt, wofür."
    bot.press("Für heute auf $1.00 erhöhen")
    assert bot.chat("Hola", "Hola.", by=bo) == ["Hola."]


def test_forgetting_speaks_the_language_of_whoever_asks(bot, app_in):
    app_in("ru")
    bot.chat("My code word is Zaunkönig", "Noted.")
    assert bot.chat("/forget Zaunkönig")[-1].startswith("🧽 Забыть “Zaunkönig”?")
    assert bot.press("Забыть")[-1].startswith("🧽 Забыто.")


def test_a_task_and_the_sweep_use_the_language_that_its_creator_has_now(bot, app_in):
    bot.skip_to_morning()
    skip_retry_waits(bot)
    set_(bot, "Once", mode="task", in_seconds=60)
    app_in("de")
    bot.chat("/status")
    bot.model.otherwise = Failure(529)
    [notice] = [text for _ in range(2) for text in pass_time(bot, 600)]
    assert notice.startswith("⚠️ Aufgabe 1 („Once“) verzögert sich. Claude antwortet nicht.")
    bot.configure(f"person:{OWNER_ID}", language="es")
    assert pass_time(bot, 600) == []
    [job] = {item["conversation"] for item in bot.items("journal") if item["conversation"].startswith("job:")}
    assert bot.state(job).turn.caller.language == "de"


def test_a_reminder_and_a_task_follow_a_return_to_the_apps_language(bot):
    bot.chat("/language de")
    set_(bot, "Tea", in_seconds=60)
    set_(bot, "Look", mode="task", in_seconds=60)
    bot.chat("/language auto")
    bot.wait(70, "Nothing.")
    [reminder] = [message for message in bot.sent() if message["text"] == "⏰ Tea"]
    assert buttons_of(reminder)[0]["text"] == "Done"
    assert "always_reply_in" not in bot.model.requests[-1].text


def test_what_the_model_reads_does_not_vary(bot, app_in):
    set_(bot, cron_expr="0 9 * * 1")
    for tag in ("en", "ru"):
        app_in(tag)
        bot.chat("What is planned?", use("reminder_list"), "Water.")
    english, russian = bot.model.requests[1], bot.model.requests[3]
    assert (russian["system"], russian["tools"]) == (english["system"], english["tools"])
    assert russian.results == english.results
    assert "at 09:00 on Monday" in russian.results[0]


def test_an_mcp_servers_failures_and_notices_are_translated(monkeypatch):
    monkeypatch.setattr(i18n, "_catalog", lambda code: SimpleNamespace(gettext=lambda text: f"«{text}»"))
    server = McpServer(name="m", command="m", allowed_tools=("mcp__m",), enabled=True)
    [notice] = convert_tools(server, [{"name": "t", "inputSchema": []}]).notices
    assert notice == "«t is left out: «its schema is not an object».»"
    failure = failure_of(TimeoutError(), ServerRequest(kind="tools", seconds=5), was_sent=False)
    assert str(failure) == "«it did not answer within 5 s.»"


def test_a_form_follows_the_browser(bot):
    headers = {"Accept-Language": "fr-CH, de;q=0.8, en;q=0.5"}
    page = httpx.get(f"{bot.stack.url}/secret/{'a' * 43}", headers=headers, trust_env=False).text
    assert '<html lang="de">' in page
    assert "Dieser Link funktioniert nicht mehr" in page


@pytest.mark.parametrize(("tag", "code"), [("DE_at", "de"), ("deu", "en"), ("", "en"), ("../de", "en")])
def test_an_odd_tag(tag, code):
    assert i18n.supported(tag) == code
