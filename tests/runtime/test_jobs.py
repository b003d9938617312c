"""Whole jobs, from an update at the webhook to the reply, with every function under Lambda's runtime."""

import json
from io import BytesIO

from PIL import Image

from dormouse.mcp.presets import entry
from tests.integrations.test_hooks import ECHO, hook_records, module
from tests.support import documents
from tests.support.every_tool import EveryToolCheck
from tests.support.harness import wait_until
from tests.support.home import Home
from tests.support.mcp_servers import STDIO
from tests.support.model import text_of, use


def result_of(bot, call):
    """The model makes this call on a message of the owner's, and gets this."""
    assert bot.chat("Go on", call, "Done")[-1] == "Done"
    return text_of(bot.model.requests[-1].last)


def test_a_message_is_answered_by_way_of_the_model_and_a_tool_s_own_function(bot):
    call = use("calculate", expression="0.1 + 0.2")
    assert bot.chat("0.1 + 0.2?", call, lambda request: request.results[0]) == ["0.3"]
    started = {each.function.logical_id for each in bot.stack.processes.running()}
    assert started >= {"WebhookFunction", "AgentFunction", "ToolCalculateFunction"}
    assert [call.caller for call in bot.invocations("tool_calculate")] == ["AgentFunction"]


def test_a_reminder_fires(bot):
    bot.chat("Remind me next week", use("reminder_set", text="Bins", in_seconds=604_800), "Will do")
    assert len(bot.stack.scheduler.schedules) == 1
    bot.chat("And in a moment", use("reminder_set", text="Tea is ready", in_seconds=5), "Will do")

    def has_fired():
        bot.stack.scheduler.fire_due()
        return "⏰ Tea is ready" in bot.texts()

    wait_until(has_fired, "the reminder")


def test_the_sweep_runs(bot):
    bot.sweep()
    bot.settle()
    assert bot.invocations("agent")


def test_a_pdf_is_read(bot):
    pages = [documents.pdf_page_text(*(f"Page {page}, line {line}" for line in range(40))) for page in range(20)]
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-bill.pdf", documents.pdf(documents.SCAN, *pages))
    assert "Page 3, line 39" in result_of(bot, use("telegram_read_attachment", path="attachments/1-bill.pdf"))


def test_a_document_is_sent_with_its_media_type(bot):
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-plan.xlsx", documents.xlsx({"Plan": [["Rent", 900]]}))
    result_of(bot, use("telegram_send_document", path="attachments/1-plan.xlsx"))
    [document] = [message["document"] for message in bot.sent() if "document" in message]
    assert document["mime_type"] == "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def test_a_render_is_drawn(bot):
    result_of(bot, use("render_html", html='<body style="background: #f00"><h1>Sleep 眠</h1>'))
    [picture] = [data for key, data in bot.objects().items() if "/renders/" in key]
    colours = {colour for _, colour in Image.open(BytesIO(picture)).convert("RGB").getcolors(2**24)}
    assert colours >= {(255, 0, 0), (0, 0, 0)}


def test_a_page_runs_its_script_in_the_browser(bot):
    url = bot.site.at("/page", "<title>Shop</title><script>document.title = `Total ${6 * 7}`</script>")
    bot.chat("/yolo on")
    assert "Total 42" in result_of(bot, use("browser_navigate", url=url))


def test_a_stdio_server_is_listed_and_called(bot):
    server = {"type": "stdio", "command": "python3", "args": ["-c", STDIO, "f"], "env": {"KEY": "k"}}
    bot.configure("plugins", mcps=[entry("local", server)])
    assert "local is ready" in "".join(bot.chat("/mcp refresh"))
    bot.chat("/yolo on")
    assert '"calls": 1' in result_of(bot, use("mcp__local__look"))


def test_hooks_run_as_a_shell_script_a_python_script_and_a_module(bot, tmp_path):
    files = {
        "hooks/a.sh": "#!/bin/sh\ncat",
        "hooks/b.py": "#!/usr/bin/env python3\nprint(input())",
        "hooks/c.wasm": module(ECHO),
    }
    hooks = [{"command": "hooks/a.sh"}, {"command": "hooks/b.py"}, {"wasm": "hooks/c.wasm"}]
    home = Home(tmp_path, str(bot.stack.server.port))
    home.write(files | {"hooks.json": {"hooks": {"turn_complete": hooks}}}).push()
    bot.chat("Hi", "Grüße")
    for name in files:
        [record] = wait_until(lambda name=name: hook_records(bot, name), name)
        assert record["message"] == "Hook ran", record
        assert json.loads(record["output"])["payload"]["reply"] == "Grüße"


def test_every_tool_works(bot):
    def deliver(update, until):
        bot.settle()
        assert until is None or any(until in (text or "") for text in bot.texts()[-3:])

    EveryToolCheck(bot.model, bot.owner, deliver, bot.put_object, bot.site, bot.answer_of).run()
