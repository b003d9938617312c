import re
from typing import Annotated, Any, Literal, cast

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import Field, StringConstraints

from dormouse import clock, i18n
from dormouse.formats import time_zones
from dormouse.log import logger
from dormouse.messaging import history
from dormouse.reminders import times
from dormouse.sdk import OTHER_CHAT, CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse.telegram import bot
from dormouse_tools.telegram import chats

MIN_SECONDS = 5
MAX_SECONDS = 2_628_000

Option = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


@tool(
    sentence=translatable("Send a poll to {chat_id}: {question}"),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    carries_data_out=True,
    harmless=chats.ONLY_SHOWS,
    subjects=OTHER_CHAT,
    grants=chats.GRANTS + grants.TELEGRAM,
    layers=("telegram",),
    timeout=30,
    icon="📊",
    keywords="vote survey ask group",
)
async def telegram_create_poll(
    context: CallContext,
    question: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)],
    options: Annotated[list[Option], Field(min_length=2, max_length=12)],
    is_anonymous: Annotated[bool, Field(description="If so, you learn only totals.")] = False,
    type: Literal["regular", "quiz"] = "regular",
    allows_multiple_answers: bool = False,
    correct_option_id: Annotated[int | None, Field(ge=0, description="For a quiz. From 0.")] = None,
    explanation: Annotated[str | None, Field(max_length=200, description="For a quiz.")] = None,
    open_period: Annotated[int | None, Field(ge=MIN_SECONDS, le=MAX_SECONDS, description="Seconds.")] = None,
    close_date: Annotated[int | str | None, Field(description="Local, as 2027-03-14T09:30, or Unix time.")] = None,
    chat_id: chats.ChatId = None,
    reply_to_message_id: chats.MessageId | None = None,
) -> ToolResult:
    """Send a poll or a quiz. Votes come back as input."""
    to = chats.target(context, chat_id)
    if type == "quiz" and correct_option_id not in range(len(options)):
        raise ToolError(f"correct_option_id: a quiz needs one, from 0 to {len(options) - 1}.")
    if type != "quiz" and (correct_option_id is not None or explanation):
        raise ToolError('type: only a "quiz" has a correct_option_id or an explanation.')
    if explanation and explanation.count("\n") > 2:
        raise ToolError("explanation: it can have three lines at most.")
    if close_date is not None and open_period is not None:
        raise ToolError("close_date: give this or open_period, not both.")
    closes_at = None if close_date is None else _closing_time(close_date, time_zones.of(context.caller).key)
    with chats.as_tool_errors():
        message = await bot.deliver(
            to,
            lambda api, destination: api.send_poll(
                question=question,
                options=options,
                is_anonymous=is_anonymous,
                type=type,
                allows_multiple_answers=allows_multiple_answers,
                correct_option_ids=None if correct_option_id is None else [cast("Any", correct_option_id)],
                explanation=explanation,
                open_period=open_period,
                close_date=closes_at,
                **destination,
            ),
            reply_to=reply_to_message_id,
            record=f"[poll] {question} ({' / '.join(options)})",
        )
    assert message.poll
    report = f"Sent the poll as message {message.message_id}."
    posted_in = to.model_copy(update={"thread_id": message.message_thread_id if message.is_topic_message else None})
    if message.chat_id != to.chat_id:
        posted_in = posted_in.model_copy(update={"chat_id": message.chat_id, "former_id": to.scope})
    poll = history.Poll(
        conversation=posted_in, message_id=message.message_id, question=question, options=tuple(options)
    )
    try:
        history.record_poll(message.poll.id, poll)
    except (BotoCoreError, ClientError):
        logger.exception("A poll was not recorded")
        report += " Its votes will not reach you, but telegram_stop_poll gives the totals."
    return ToolResult(text=report, said=question if to == context.conversation else None)


def _closing_time(given: int | str, zone: str) -> int:
    if isinstance(given, str) and not re.fullmatch(r"\d{9,12}", given):
        given = times.to_timestamp(times.parse("close_date", given, day_ends=True), zone)
    if not clock.now() + MIN_SECONDS <= int(given) <= clock.now() + MAX_SECONDS:
        with i18n.language(i18n.ENGLISH):
            now = f"{clock.now():.0f}, which is {times.format_time(clock.now(), zone)}"
        raise ToolError(f"close_date: it must be {MIN_SECONDS} to {MAX_SECONDS:,} s after now, {now}.")
    return int(given)
