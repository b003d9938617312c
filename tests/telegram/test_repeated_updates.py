"""An update that Telegram delivers again counts once, and gets the answer that it got the first time."""

import itertools

import pytest

from dormouse import clock
from tests.support.samples import GROUP, MENTION, allowed_group, member

BO = {"id": 77, "is_bot": False, "first_name": "Bo"}
PRIVATE = {"id": 77, "type": "private"}
IN_GROUP = {"id": GROUP, "type": "supergroup"}
KINDS = ("message", "album", "edit", "command", "press")
_bases = itertools.count(1_000_000, 1000)


class Sender:
    """Builds Bo's updates by hand, so that a test chooses the order in which they arrive."""

    def __init__(self, bot):
        self.bot, self.base, self.date = bot, next(_bases), int(clock.now())

    def update(self, number, kind="message", **fields):
        message = {"message_id": 500 + number, "date": self.date, "chat": PRIVATE, "from": BO, "text": f"n{number}."}
        message |= fields
        buttons = {"inline_keyboard": [[{"text": f"n{number}.", "callback_data": "m:0"}]]}
        query = {
            "id": "1",
            "from": BO,
            "data": "m:0",
            "message": message | {"reply_markup": buttons, "date": self.date - 5},
        }
        return {"update_id": self.base + number} | {
            "message": {"message": message},
            "album": {"message": message | {"media_group_id": "1"}},
            "edit": {"edited_message": message | {"edit_date": self.date}},
            "command": {"message": message | {"text": "/verbose"}},
            "press": {"callback_query": query},
        }[kind]

    def post(self, *numbers, kind="message", **fields):
        return [self.bot.post(self.update(number, kind, **fields)).status_code for number in numbers]

    def taken(self):
        """Returns the numbers of the updates that reached an inbox."""
        ids = (int(item["id"]) - self.base for item in self.bot.items("inbox") if item["id"].isdecimal())
        return sorted(each for each in ids if 0 <= each < 1000)

    def notices(self):
        self.bot.settle()
        return sum("more than 20" in text for text in self.bot.texts())


@pytest.fixture
def bo(bot):
    member(bot).open_chat()
    bot.chat("/pause")  # Input is counted and stored as ever, and no turn is spent on it.
    bot.skip_to_morning()
    return Sender(bot)


def fail_once(bot, operation):
    bot.expect("Could not store")
    bot.on_aws(
        lambda call: (call.caller, call.operation) == ("WebhookFunction", operation),
        lambda call, _: call.refusal(400, "Broken", "No"),
    )


@pytest.mark.parametrize("kind", KINDS)
def test_repeats_in_the_next_minute_use_none_of_its_rate_and_bring_no_second_notice(bot, bo, kind):
    bo.post(*range(21), kind=kind)
    assert bo.notices() == 1
    bot.skip(60)
    bo.post(*range(21), kind=kind)
    bo.date += 60
    bo.post(*range(100, 120), kind=kind)
    assert bo.taken() == [*range(20), *range(100, 120)]
    assert bo.notices() == 1


@pytest.mark.parametrize("kind", ["message", "command", "press"])
def test_an_update_that_was_counted_and_then_failed_keeps_its_place_when_earlier_ones_come_late(bot, bo, kind):
    fail_once(bot, "PutItem")
    assert bo.post(50, kind=kind) == [503]
    bo.post(*range(20), kind=kind)
    bo.post(50, kind=kind)
    assert 50 in bo.taken()


@pytest.mark.parametrize("operation", ["BatchGetItem", "UpdateItem"])
def test_an_update_that_failed_before_it_was_counted_is_not_crowded_out_by_later_ones(bot, bo, operation):
    fail_once(bot, operation)
    assert bo.post(0) == [503]
    bo.post(*range(1, 23), 0)
    assert bo.taken() == list(range(21))


def test_repeated_chatter_does_not_become_part_of_a_later_mention(bot, bo):
    allowed_group(bot)
    bo.post(1, chat=IN_GROUP)
    mention = {"text": MENTION, "entities": [{"type": "mention", "offset": 0, "length": len(MENTION)}]}
    for number, seconds in ((2, 10), (3, 30), (2, 10)):
        bo.post(number, chat=IN_GROUP, date=bo.date + seconds, **mention)
    bo.post(1, chat=IN_GROUP)
    bo.post(4, kind="album", chat=IN_GROUP, date=bo.date + 31)
    assert bo.taken() == [2, 3, 4]


def test_a_repeated_edit_does_not_undo_a_later_one(bot, bo):
    bo.post(1)
    bo.post(2, 3, 2, kind="edit", message_id=501)
    assert [item["text"] for item in bot.items("messages") if item.get("message_id") == 501] == ["n3."]


def test_a_repeat_in_a_later_pause_brings_no_notice(bot, bo):
    bo.post(1)
    bot.chat("/resume", "Ok.")
    bot.skip(60)
    bot.chat("/pause")
    assert bot.after(lambda: bo.post(1)) == []


def test_counting_a_warm_message_takes_one_request(bot):
    bo = member(bot)
    bot.chat("Hi", "Hello.", by=bo)
    before = len(bot.aws_calls)
    bot.chat("Again", "Hello.", by=bo)
    made = [call.operation for call in bot.aws_calls[before:] if call.caller == "WebhookFunction"]
    made = [operation for operation in made if operation != "GetParameter"]
    assert made[: made.index("SendMessage")] == ["BatchGetItem", "UpdateItem", "PutItem"]
