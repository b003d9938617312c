"""What waits while Telegram, a tool or a part of AWS is down, and what people are told."""

import json
import math

import pytest

from dormouse_agent.stages.call_model import MAX_FAILED_ROUNDS
from dormouse_cli.local.server import json_response
from dormouse_cli.local.telegram.errors import ApiError
from tests.outages.services import Outage, pass_time
from tests.reminders.test_reminders import set_, stored
from tests.reminders.test_tasks import hourly, next_run
from tests.support.harness import wait_until
from tests.support.model import use
from tests.support.samples import member, picture
from tests.turns.test_crashes import appends

BAD_GATEWAY = ApiError(502, "Bad Gateway")


def refuse(status, code):
    return lambda call, serve: call.refusal(status, code, "No")


def test_after_two_hours_of_502_all_that_was_written_arrives_and_nothing_else(bot):
    bot.skip_to_morning()
    bot.expect("UnavailableError")
    bo = member(bot)
    bot.chat("/timezone Berlin", by=bo)
    set_(bot, "Report", mode="task", in_seconds=60)
    trap = bot.on_telegram("sendMessage", BAD_GATEWAY, times=math.inf)
    bot.chat("One", "Answer one.", by=bo)
    bot.chat("Two", by=bo)
    bot.chat("/status", by=bo)
    bot.wait(61, "The report.")
    assert [pass_time(bot, 1200) for _ in range(6)] == [[]] * 6
    trap.times = 0
    bot.model.will("Answer two.")
    arrived = pass_time(bot) + pass_time(bot)
    assert [text for text in arrived if text.startswith("Answer")] == ["Answer one.", "Answer two."]
    assert (len(arrived), arrived.count("The report.")) == (4, 1)
    assert len(bot.model.requests) == 3


def test_a_command_runs_once_although_its_reply_must_wait(bot):
    bot.expect("UnavailableError")
    trap = bot.on_telegram("sendMessage", BAD_GATEWAY, times=math.inf)
    bot.chat("/yolo 30m")
    granted = [item for item in bot.items("config") if "yolo_until" in item.get("body", "")]
    for _ in range(5):
        pass_time(bot, 3600)
    trap.times = 0
    assert len(pass_time(bot)) == 1
    assert [item for item in bot.items("config") if "yolo_until" in item.get("body", "")] == granted != []


def test_a_one_time_code_is_not_stored_while_its_reply_waits(bot):
    bot.expect("UnavailableError")
    trap = bot.on_telegram("sendMessage", BAD_GATEWAY, times=math.inf)
    bot.chat("/nodes pair laptop")
    assert "Run this on" not in json.dumps(bot.items("inbox"))
    trap.times = 0
    assert pass_time(bot, 3600)[0].startswith("Run this on laptop")


def test_a_photo_is_fetched_once_telegram_is_back(bot):
    outage = Outage(bot, "Telegram", 3600)
    outage.begin()
    bot.after(lambda: bot.owner.send_photo(picture(kind="JPEG")))
    bot.model.will("A cat.")
    assert pass_time(bot, 3600) == ["A cat."]
    assert '"type": "image"' in json.dumps(bot.model.requests[-1]["messages"])


def test_a_progress_message_that_an_outage_left_is_deleted(bot):
    outage = Outage(bot, "Telegram", 3600)

    def slowly(request):
        wait_until(lambda: any(text.startswith("⏳") for text in bot.texts()))
        outage.begin()
        return "Done."

    bot.chat("Go", use("calculate", expression="1"), slowly)
    pass_time(bot, 3600)
    assert bot.texts() == ["Done."]


def test_a_sent_piece_is_not_repeated_when_dynamodb_goes_down_before_its_record(bot):
    bot.expect("InternalServerError", "Dead letter")
    outage = Outage(bot, "DynamoDB", 3600)
    bot.sweep()
    bot.on_telegram("sendMessage", lambda send: (send(), outage.begin())[0])
    assert bot.chat("Hello", "Once.") == ["Once."]
    pass_time(bot, 3600)
    assert bot.texts().count("Once.") == 1
    assert not bot.state().outbox


def test_an_outage_of_one_table_is_no_crash_and_is_told_once(bot):
    trap = bot.on_aws(lambda call: call.target.endswith("SpendingTable"), refuse(400, "ThrottlingException"), times=999)
    assert bot.chat("Hello") == []
    [notice] = [text for _ in range(5) for text in pass_time(bot)]
    assert notice.startswith("⚠️ My answer is held up. AWS is not answering.")
    trap.times = 0
    bot.model.will("Hi.")
    assert pass_time(bot) == ["Hi."]


def test_the_model_is_not_paid_again_while_the_journal_takes_no_answer(bot):
    trap = bot.on_aws(appends("answer"), refuse(503, "ServiceUnavailable"), times=999)
    assert bot.chat("Hello", "Paid for once.") == []
    pass_time(bot)
    trap.times = 0
    assert pass_time(bot)[-1] == "Paid for once."


def test_a_dead_letter_is_tried_again_and_told_once_to_its_sender_and_the_owner(bot):
    bot.expect("The turn crashed", "Dead letter")
    bo = member(bot)
    bot.chat("/timezone Berlin", by=bo)
    gone = refuse(400, "ResourceNotFoundException")
    trap = bot.on_aws(lambda call: call.target.endswith("JournalTable"), gone, times=math.inf)
    assert bot.chat("Are you there?", by=bo) == []
    told = [text for _ in range(4) for text in pass_time(bot) if "held up" in text]
    assert [text.partition(".")[0] for text in told] == ["⚠️ My answer is held up", "⚠️ Work for chat 77 is held up"]
    trap.times = 0
    bot.model.will("Yes.")
    assert pass_time(bot) == ["Yes."]


def test_writing_again_ends_the_wait_of_an_approved_call(bot):
    bot.configure("permissions", rules=[{"tool": "calculate", "level": "require_approval"}])
    bot.chat("Sum", use("calculate", expression="1"))
    Outage(bot, "tool", 86_400).begin()
    assert any(text.startswith("AWS is not running calculate") for text in bot.press("Approve"))
    assert bot.chat("Never mind", "Fine.") == ["Fine."]
    assert "Not run" in bot.model.requests[-1].text
    assert pass_time(bot) == []


@pytest.mark.parametrize("call", [use("calculate", expression="1"), use("memory_append", path="a.md", content="x")])
def test_a_tasks_call_that_is_safe_to_repeat_waits_while_lambda_gives_server_errors(bot, call):
    def fail(call, serve):
        bot.skip(60)  # Past the time in which the call might still be running.
        return call.refusal(500, "ServiceException", "No")

    bot.expect("Lost touch")
    set_(bot, "Once", mode="task", in_seconds=60)
    trap = bot.on_aws(lambda call: "_tool_" in call.target, fail, times=math.inf)
    assert bot.wait(61, call) == []
    trap.times = 0
    bot.model.will(lambda request: f"Result: {request.results[0]}")
    [result] = [text for text in pass_time(bot, 60) if text.startswith("Result")]
    assert "did not answer" not in result


def test_a_tool_that_keeps_crashing_does_not_count_against_a_task(bot):
    bot.expect("gave no result")
    hourly(bot)

    def crash(call, serve):
        response = json_response({"errorType": "Runtime.ImportModuleError"})
        response.headers["X-Amz-Function-Error"] = "Unhandled"
        return response

    bot.on_aws(lambda call: call.target.endswith("_tool_calculate"), crash, times=math.inf)
    assert next_run(bot, *[use("calculate", expression="1")] * MAX_FAILED_ROUNDS) == []
    assert stored(bot)["failures"] == 0
    assert "failed" in bot.tool("reminder_runs", reminder_id=1).text


def test_telegram_refusing_a_tools_messages_does_not_count_against_a_task(bot):
    hourly(bot)
    bot.on_telegram("sendMessage", BAD_GATEWAY, times=math.inf)
    next_run(bot, *[use("telegram_send_message", text="Hi")] * MAX_FAILED_ROUNDS)
    assert (stored(bot)["failures"], stored(bot)["running"]) == (0, None)


def test_a_rich_message_that_telegram_always_fails_on_arrives_plain(bot):
    bot.on_telegram("sendRichMessage", ApiError(500, "Internal Server Error"), times=math.inf)
    assert bot.chat("A table", "| a | b |\n|---|---|\n| 1 | 2 |") == []
    [plain] = pass_time(bot)
    assert plain.split() == ["a", "|", "b", "1", "|", "2"]


def test_a_cancelled_task_does_not_make_the_call_that_waited(bot):
    hourly(bot)
    Outage(bot, "tool", 2 * 3600).begin()
    next_run(bot, use("memory_append", path="a.md", content="x"))
    bot.chat("/reminders cancel 1")
    assert pass_time(bot, 2 * 3600) == []
    assert not bot.items("memory")
