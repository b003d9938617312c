"""Bot API methods that send, change and delete text messages, and that show the bot at work."""

from dormouse import clock
from dormouse_cli.local.telegram import checks, rich
from dormouse_cli.local.telegram.errors import require
from dormouse_cli.local.telegram.registry import method
from dormouse_cli.local.telegram.state import BOT, Json, TelegramState, public

ACTIONS = {"typing", "upload_photo", "upload_document", "record_voice", "upload_voice", "choose_sticker"}
TYPING_LIMITS = ((20, 5), (40, 30))
DELETABLE_SECONDS = 48 * 3600
QUERY_SECONDS = 150
NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup are exactly the same as a current "
    "content and reply markup of the message"
)


def post(
    state: TelegramState,
    chat_id: int,
    thread_id: int | None,
    content: Json,
    reply: Json | None,
    markup: Json | None,
    silent: bool = False,
) -> Json:
    """Adds a message from the bot to a chat. Every send method calls it once its own content has passed."""
    chat = state.writable(chat_id, thread_id)
    content |= {"reply_markup": checks.keyboard(markup), "_silent": silent}
    if reply:
        target = state.messages[chat_id].get(reply["message_id"])
        require(target or reply.get("allow_sending_without_reply"), "message to be replied not found")
        content["reply_to_message"] = target and public(target | {"reply_to_message": None})
    if chat["type"] != "private":
        state.pace("message", chat_id, (20, 60))
    state.activity.pop((chat_id, thread_id), None)
    return state.add_message(chat, BOT, thread_id, content)


def revise(state: TelegramState, chat_id: int, message_id: int, changes: Json) -> Json:
    """Changes one of the bot's messages, and refuses an edit that changes nothing."""
    message = state.find(chat_id, message_id, "edit")
    require(message["from"] == BOT, "message can't be edited")
    require(public(message | changes) != public(message), NOT_MODIFIED)
    return state.save_message(message | changes | {"edit_date": int(clock.now())})


@method
def send_message(
    state: TelegramState,
    chat_id: int,
    text: str = "",
    message_thread_id: int | None = None,
    entities: list[Json] | None = None,
    link_preview_options: Json | None = None,
    disable_notification: bool = False,
    reply_parameters: Json | None = None,
    reply_markup: Json | None = None,
) -> Json:
    content = checks.formatted(text, entities) | {"link_preview_options": link_preview_options}
    return post(state, chat_id, message_thread_id, content, reply_parameters, reply_markup, disable_notification)


@method
def send_rich_message(
    state: TelegramState,
    chat_id: int,
    rich_message: Json,
    message_thread_id: int | None = None,
    disable_notification: bool = False,
    reply_parameters: Json | None = None,
    reply_markup: Json | None = None,
) -> Json:
    content = rich.content(rich_message)
    return post(state, chat_id, message_thread_id, content, reply_parameters, reply_markup, disable_notification)


@method
def edit_message_text(
    state: TelegramState,
    chat_id: int,
    message_id: int,
    text: str = "",
    entities: list[Json] | None = None,
    link_preview_options: Json | None = None,
    reply_markup: Json | None = None,
    rich_message: Json | None = None,
) -> Json:
    old = state.find(chat_id, message_id, "edit")
    require(old.get("text") or old.get("rich_message"), "there is no text in the message to edit")
    changes = {"link_preview_options": link_preview_options, "reply_markup": checks.keyboard(reply_markup)}
    content = rich.content(rich_message) if rich_message else checks.formatted(text, entities)
    cleared = dict.fromkeys(("text", "entities", "rich_message", "_html"))
    return revise(state, chat_id, message_id, cleared | content | changes)


@method
def edit_message_reply_markup(
    state: TelegramState, chat_id: int, message_id: int, reply_markup: Json | None = None
) -> Json:
    return revise(state, chat_id, message_id, {"reply_markup": checks.keyboard(reply_markup)})


@method
def delete_message(state: TelegramState, chat_id: int, message_id: int) -> bool:
    message = state.find(chat_id, message_id, "delete")
    may = message["from"] == BOT or message["chat"]["type"] == "private"
    require(may and clock.now() - message["date"] < DELETABLE_SECONDS, "message can't be deleted")
    state.delete_message(message)
    return True


@method
def answer_callback_query(
    state: TelegramState, callback_query_id: str, text: str = "", show_alert: bool = False
) -> bool:
    query = state.queries.get(callback_query_id, {"answer": None})
    is_open = "answer" not in query and clock.now() - query["at"] < QUERY_SECONDS
    require(is_open, "query is too old and response timeout expired or query ID is invalid")
    require(len(text) <= 200, "MESSAGE_TOO_LONG")
    query["answer"] = text
    state.touch()
    return True


@method
def send_chat_action(state: TelegramState, chat_id: int, action: str, message_thread_id: int | None = None) -> bool:
    require(action in ACTIONS, "wrong parameter action in request")
    showing = state.activity.get((chat_id, message_thread_id), {})
    is_drafting = "draft_id" in showing and showing["until"] > clock.now()
    return _show(state, chat_id, message_thread_id, showing if is_drafting else {"until": clock.now() + 5})


@method
def send_message_draft(
    state: TelegramState,
    chat_id: int,
    draft_id: int,
    text: str = "",
    message_thread_id: int | None = None,
    entities: list[Json] | None = None,
    can_stop: bool = False,
) -> bool:
    require(state.writable(chat_id)["type"] == "private", "TEXTDRAFT_PEER_INVALID")
    require(draft_id, "RANDOM_ID_INVALID")
    content = checks.formatted(text, entities) if text else {}
    draft = content | {"draft_id": draft_id, "can_stop": can_stop, "until": clock.now() + 30}
    return _show(state, chat_id, message_thread_id, draft)


def _show(state: TelegramState, chat_id: int, thread_id: int | None, activity: Json) -> bool:
    """Shows a draft or a chat action in a chat."""
    state.writable(chat_id, thread_id)
    state.pace("typing", chat_id, *TYPING_LIMITS)
    state.activity[chat_id, thread_id] = activity
    state.touch()
    return True
