"""Bot API methods that open and close polls."""

import secrets

from dormouse import clock
from dormouse_cli.local.telegram.errors import require
from dormouse_cli.local.telegram.messages import post
from dormouse_cli.local.telegram.registry import method
from dormouse_cli.local.telegram.state import BOT, Json, TelegramState

OPEN_SECONDS = range(5, 2_628_001)


@method
def send_poll(
    state: TelegramState,
    chat_id: int,
    question: str,
    options: list[Json],
    message_thread_id: int | None = None,
    is_anonymous: bool = True,
    type: str = "regular",
    allows_multiple_answers: bool = False,
    correct_option_ids: list[int] | None = None,
    explanation: str = "",
    open_period: int | None = None,
    close_date: int | None = None,
    reply_parameters: Json | None = None,
) -> Json:
    require(question.strip(), "poll question must be non-empty")
    require(len(question) <= 300, "poll question length must not exceed 300")
    require(1 <= len(options) <= 12, "poll must have 1 to 12 options")
    require(all(option["text"].strip() for option in options), "text must be non-empty")
    require(all(len(option["text"]) <= 100 for option in options), "poll options length must not exceed 100")
    require(type in ("regular", "quiz"), "unsupported poll type specified")
    if type == "quiz":
        require(
            correct_option_ids and set(correct_option_ids) <= set(range(len(options))),
            "wrong correct option ID specified",
        )
    require(len(explanation) <= 200 and explanation.count("\n") <= 2, "MESSAGE_TOO_LONG")
    require(not (open_period and close_date), "open_period can't be used together with close_date")
    period = close_date - int(clock.now()) if close_date else open_period
    require(period is None or period in OPEN_SECONDS, "wrong poll open period specified")
    poll = {
        "id": str(secrets.randbits(62)),
        "question": question,
        "options": [
            {"persistent_id": str(index), "text": option["text"], "voter_count": 0}
            for index, option in enumerate(options)
        ],
        "total_voter_count": 0,
        "is_closed": False,
        "is_anonymous": is_anonymous,
        "type": type,
        "allows_multiple_answers": allows_multiple_answers,
        "allows_revoting": type != "quiz",
        "members_only": False,
        "correct_option_ids": correct_option_ids,
        "explanation": explanation or None,
        "open_period": period,
        "close_date": period and int(clock.now()) + period,
    }
    return post(state, chat_id, message_thread_id, {"poll": poll}, reply_parameters, None)


@method
def stop_poll(state: TelegramState, chat_id: int, message_id: int) -> Json:
    message = state.find(chat_id, message_id, "stop")
    require(message.get("poll"), "message is not a poll")
    require(message["from"] == BOT, "poll can't be stopped")
    require(not message["poll"]["is_closed"], "poll has already been closed")
    poll: Json = message["poll"] | {"is_closed": True}
    state.save_message(message | {"poll": poll})
    state.emit("poll", poll)
    return poll
