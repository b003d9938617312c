from typing import Annotated

from pydantic import Field

from dormouse.forgetting import requests
from dormouse.forgetting.phrases import MAX_TEXTS, UnusableTextError
from dormouse.sdk import Effect, Role, ToolError, tool, translatable
from dormouse_agent.loop_tools.context import LoopContext

ASKED = (
    "Nothing is removed yet. The person is being sent a preview with a button, and is told when it is done. "
    "Say only that they should check it and tap. Do not repeat the text, or save it anywhere."
)


@tool(
    sentence=translatable("Show what forgetting this would erase: {text}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    for_jobs=False,
    harmless="It only shows a preview. Nothing is removed until the person taps its button.",
    icon="🧽",
    keywords="erase delete remove wipe purge scrub privacy personal data gdpr",
)
def forget(
    context: LoopContext,
    text: Annotated[str, Field(description='The words as they are stored: "12 Elm Street", never "my address"')],
    also: Annotated[
        list[str] | None, Field(max_length=MAX_TEXTS - 1, description="Other wordings, word forms or parts of it")
    ] = None,
) -> str:
    """Erase a text for good from memory, history, summaries, tool records and files, when a person asks you to forget.

    It matches words, not meaning. So first find how the fact was written, with memory_search and history_search, and
    give every wording in one call. Case, spacing and punctuation do not matter. The person confirms with a tap.
    Use it instead of editing memory, which keeps earlier versions.
    """
    call = context.call
    try:
        requests.submit(call.call_id, [text, *(also or ())], call.conversation, call.caller, marked=call.marked)
    except UnusableTextError as error:
        raise ToolError(f"text: {error}") from None
    return ASKED
