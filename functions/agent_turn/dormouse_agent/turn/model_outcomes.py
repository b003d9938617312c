"""Turns each way in which a model call can end into a journal step.

The functions are pure: the caller passes the time.
"""

from dormouse.i18n import tr, translatable
from dormouse.messaging.entry import Job
from dormouse.money.budget import Cap
from dormouse.telegram.markdown import render
from dormouse.telegram.pieces import Piece, keyboard
from dormouse.text import shorten
from dormouse_agent.turn import rejections
from dormouse_agent.turn.markup import text_block, text_of
from dormouse_agent.turn.ports import Fault, ModelError, ModelResponse
from dormouse_agent.turn.steps import Block, ModelAnswer, ModelCallFailed, Note, Renewal, Step, Stretch, Turn

WARN_AFTER_SECONDS = 8
LONGEST_BACKOFF = 15
MAX_GARBLED = 3
MAX_CONTINUATIONS = 2
REPAIRS: tuple[Renewal, ...] = ("mend", "recap")

WAITING = translatable(
    "Claude is not answering right now. I have kept your message, and will answer as soon as it is back."
)
GARBLED = translatable("Claude's answer broke off several times, so I stopped. Please try again.")
NO_ANSWER = translatable("I finished, but have no answer to show you. Please ask again.")
TOO_LONG = translatable("That answer grew too long and was cut off. Ask for the rest, or for something smaller.")
REFUSED = translatable("Claude declined to answer that. I have set the request aside, so that we can go on.")
REFUSED_AGAIN = translatable(
    "Claude declined again, so the cause may lie further back. I have started a fresh conversation."
)
NOT_ACCEPTED = translatable("Claude's API does not accept my request. It says: `{message}`")
REJECTED = translatable(
    "Claude's API rejects this conversation, so I have started a fresh one. Please send your message again."
)
CAPPED = translatable("{cause}, unless my owner raises it with /budget. Commands and plain reminders still work.")
CAPPED_FOR_OWNER = translatable(
    "🛑 My {cap} is spent, so I cannot answer until {until}, unless you raise it. Tasks wait too. "
    "Commands and plain reminders still work, and /usage shows what it went on."
)
PERMANENT_FAULTS = {
    Fault.NO_KEY: (
        translatable(
            "I have no model key yet. Set `ANTHROPIC_API_KEY` (in the environment or `.env`) and start me again; "
            "on AWS, deploy with the `AnthropicApiKey` parameter."
        )
    ),
    Fault.BAD_KEY: (
        translatable(
            "Anthropic refuses my key. My owner can set a new one: `ANTHROPIC_API_KEY` locally, "
            "or the `AnthropicApiKey` parameter on AWS."
        )
    ),
    Fault.NO_ACCESS: translatable("AWS does not let me use the model. My owner can see why with `dormouse doctor`."),
    Fault.NO_CREDIT: translatable(
        "The model's account is out of credit or at its limit. My owner can fix that in the provider's console."
    ),
    Fault.NO_MODEL: translatable("It is not available with this key."),
}
OTHER_SERVERS_FAULTS = {
    Fault.NO_KEY: translatable(
        "The model server at `{host}` wants a key, and I have none. My owner can set one: `ANTHROPIC_API_KEY` locally, "
        "or the `AnthropicApiKey` parameter on AWS."
    ),
    Fault.BAD_KEY: translatable(
        "The model server at `{host}` refuses my key. My owner can set a new one: `ANTHROPIC_API_KEY` locally, "
        "or the `AnthropicApiKey` parameter on AWS."
    ),
}
OTHER_MODEL = {
    "chat": translatable("My owner can choose another with /model, or with /model all for every chat."),
    "reminder": translatable("It is this task's own model: ask me to give the task another."),
    "event": translatable("It is this source's own model: my owner can choose another with /events model."),
    "agent": translatable("It is this sub-agent's own model: start it with another."),
}


def give_up(reason: str, text: str, renew: Renewal | None = None) -> Note:
    """Returns the step that ends the turn and tells the person why."""
    note = f"The turn ended here. The person was told: {text}"
    return Note(reason=reason, say=tuple(render(text)), note=note, ends_turn=True, renew=renew)


def with_model_named(error: ModelError, model: str, job: Job | None) -> ModelError:
    """Returns the error with advice that names the model and where it was chosen, if the model is at fault."""
    if error.fault is not Fault.NO_MODEL:
        return error
    chosen_for = job.origin if job and job.model else "chat"
    advice = error.advice or tr(PERMANENT_FAULTS[error.fault])
    if chosen_for != "chat" or not error.advice:  # Bedrock's advice covers a chat's model already.
        advice = f"{advice} {tr(OTHER_MODEL[chosen_for])}"
    return ModelError(
        error.fault,
        str(error),
        error.retry_after,
        tr("I cannot use the model {model}. {advice}", model=model, advice=advice),
    )


def _returnable(response: ModelResponse) -> list[Block]:
    """Returns the content without empty text blocks, which the API gives out but does not take back."""
    return [block for block in response.content if block["type"] != "text" or block["text"].strip()]


def on_compaction_response(response: ModelResponse) -> ModelAnswer:
    """Returns the step for an answer during a compaction. Nothing of it is delivered, and nothing is tried again."""
    content = _returnable(response)
    has_calls = any(block["type"] == "tool_use" for block in content)
    goes_on = response.stop_reason == "tool_use" and has_calls
    is_whole = goes_on or (response.stop_reason == "end_turn" and not has_calls and bool(text_of(content)))
    reason = response.stop_reason or "none"
    return ModelAnswer(
        content=content if is_whole else [],
        stop_reason=reason,
        usage=response.usage,
        model=response.other_model,
        ends_turn=not goes_on,
    )


def on_response(response: ModelResponse, turn: Turn) -> ModelAnswer:
    """Returns the step for an answer. Raises `ModelError` for one that did not end in a way that can be used."""
    content = _returnable(response)
    text = text_of(content)
    answer = ModelAnswer(stop_reason=response.stop_reason or "none", usage=response.usage, model=response.other_model)
    has_calls = any(block["type"] == "tool_use" for block in content)
    match response.stop_reason:
        case "tool_use" if has_calls:
            return answer.model_copy(update={"content": content, "held": text})
        case "pause_turn" if text and not has_calls:
            return answer.model_copy(update={"content": content, "held": text, "note": "You were paused. Go on."})
        case "end_turn" | "stop_sequence" if not has_calls:
            return _conclude(answer.model_copy(update={"content": content if text else []}), text, turn)
        case "max_tokens":
            return _cut_short(answer, text, turn)
        case "refusal" if turn.follows_refusal:
            return answer.model_copy(
                update={"say": tuple(render(tr(REFUSED_AGAIN))), "ends_turn": True, "renew": "clear"}
            )
        case "refusal":
            return answer.model_copy(update={"say": tuple(render(tr(REFUSED))), "ends_turn": True, "renew": "rewind"})
        case "model_context_window_exceeded":
            raise ModelError(Fault.TOO_LONG)
    # A silent end, a failed schema, a timeout on their side, or a reason that we do not know. Its calls must not run.
    raise ModelError(Fault.CUT_OFF)


def _conclude(answer: ModelAnswer, text: str, turn: Turn) -> ModelAnswer:
    """Ends the turn with its reply, or asks the model once more if the person has seen nothing."""
    if not text and not turn.said:
        text = turn.held
    if text:
        pieces = render(f"{text}\n\n_{turn.footer}_" if turn.footer else text)
        is_repeat = any(text.split() == said.split() for said in turn.said)
        return answer.model_copy(update={"say": () if is_repeat else tuple(pieces), "ends_turn": True})
    if turn.said or not turn.awaited:
        return answer.model_copy(update={"ends_turn": True})
    if not turn.nudges:
        note = "The person has seen nothing from you in this turn. Write your reply now."
        return answer.model_copy(update={"note": note, "again": "nudge"})
    return answer.model_copy(update={"say": tuple(render(tr(NO_ANSWER))), "ends_turn": True})


def _cut_short(answer: ModelAnswer, text: str, turn: Turn) -> ModelAnswer:
    """Handles an answer that reached the output limit, by keeping only its text.

    A cut call parses as a valid, different one, and cut thinking has no signature.
    """
    kept = {"content": [text_block(text)] if text else [], "say": tuple(render(text))}
    if turn.continuations >= MAX_CONTINUATIONS:
        return answer.model_copy(update={**kept, "say": (*render(text), *render(tr(TOO_LONG))), "ends_turn": True})
    note = (
        "Your output reached its length limit. Any text was delivered; no tool call ran. "
        "Go on from where you stopped, in smaller parts."
    )
    return answer.model_copy(update={**kept, "note": note, "again": "continue"})


def next_try(error: ModelError, turn: Turn, now: float) -> float:
    """Returns when to call the model again in an outage."""
    return now + max(error.retry_after, min(2**turn.outages, LONGEST_BACKOFF))


def on_error(error: ModelError, turn: Turn, stretch: Stretch, now: float) -> Step:
    match error.fault:
        case Fault.OUTAGE:
            retry_at = next_try(error, turn, now)
            failing_for = retry_at - (turn.failing_since or now)
            warning = render(tr(WAITING)) if failing_for > WARN_AFTER_SECONDS and not turn.warned else ()
            return ModelCallFailed(cause="outage", at=now, retry_at=retry_at, say=tuple(warning))
        case Fault.CAPPED if turn.awaited:
            text = tr(CAPPED, cause=error)
            return _offer_raise(error.cap) if error.cap and turn.has_owner else give_up("capped", text)
        case Fault.CAPPED | Fault.RUN_CAPPED:
            return Note(reason="capped", note=f"{error}.", ends_turn=True)
        case Fault.CUT_OFF:
            if turn.garbled >= MAX_GARBLED:
                return give_up("garbled", tr(GARBLED))
            return ModelCallFailed(cause="garbled", at=now, retry_at=now + turn.garbled)
        case Fault.REJECTED | Fault.TOO_LONG:
            return _on_rejection(error, turn, stretch, now)
        case Fault.NO_KEY | Fault.BAD_KEY if error.host:
            return give_up(error.fault.name.lower(), tr(OTHER_SERVERS_FAULTS[error.fault], host=error.host))
    return give_up(error.fault.name.lower(), error.advice or tr(PERMANENT_FAULTS[error.fault]))


def _offer_raise(cap: Cap) -> Note:
    """Returns the step that ends the owner's turn at a cap. Its reply stands in for the cost meter's notice."""
    text = tr(CAPPED_FOR_OWNER, cap=cap.name, until=cap.until)
    return give_up("capped", text).model_copy(update={"say": (Piece(text=text, buttons=keyboard([cap.raise_button])),)})


def _on_rejection(error: ModelError, turn: Turn, stretch: Stretch, now: float) -> Step:
    """Handles a 400: drops a feature that the server lacks, or repairs the history, each time more thoroughly."""
    message, is_too_long = str(error), error.fault is Fault.TOO_LONG
    if rejections.is_about_thinking_block(message) and turn.failing_since is None:
        # Mending drops every thinking block, so it works again after each new answer.
        return ModelCallFailed(cause="rejected", at=now, renew="mend")
    named = () if is_too_long else rejections.features_named(message, stretch.features)
    # Servers word it in many ways. One that still names a feature after a repair does not mean the history.
    follows_repair = turn.repairs > 0 and turn.failing_since is not None
    if named and (rejections.says_unsupported(message) or follows_repair):
        return ModelCallFailed(cause="rejected", at=now, renew="mend", unsupported=named)
    if turn.repairs and not (is_too_long or rejections.is_about_history(message)):
        return give_up("rejected", tr(NOT_ACCEPTED, message=shorten(message.replace("`", "'"), 300)))
    if turn.repairs >= len(REPAIRS):
        return give_up("rejected", tr(REJECTED), renew="clear")
    return ModelCallFailed(cause="rejected", at=now, renew="recap" if is_too_long else REPAIRS[turn.repairs])
