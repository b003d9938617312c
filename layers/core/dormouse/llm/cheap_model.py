"""Asks the cheap model one question, outside any conversation. Needs the `anthropic` layer and a grant on its key."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from typing import Any, cast

import anthropic
import httpx2

from dormouse.llm import bedrock, bedrock_errors, choices, claude
from dormouse.log import logger
from dormouse.money import call_usage
from dormouse.money.prices import Usage
from dormouse.runtime import env_vars
from dormouse.text import shorten
from dormouse.tools.wire import CallContext, ToolError

COSTS = 0.005
"""The dollars that a tool which asks one question should declare as its `costs`."""
ESTIMATED_TOKENS = 10_000

SECONDS = 60
"""The time limit of one question. The calling tool's own timeout must be longer."""


Content = str | Sequence[Mapping[str, Any]]


class BadRequestError(ToolError):
    """The server rejects the request itself, as opposed to being busy or refusing the key."""


async def ask(context: CallContext, content: Content, max_tokens: int) -> str:
    """Returns the model's answer to `content`, which is one user message. `max_tokens` covers its thinking too."""
    message = await send(context, content, max_tokens)
    text = "".join(block.text for block in message.content if block.type == "text").strip()
    if not text:
        raise ToolError("The model gave no answer. Ask a narrower question.")
    if message.stop_reason == "max_tokens":
        text += "\n[The answer was cut short. Ask for less at a time.]"
    return text


async def send(context: CallContext, content: Content, max_tokens: int, **options: Any) -> anthropic.types.Message:
    """Sends one user message, records its usage for the tool call, and returns the whole response."""
    call_usage.add(estimate := Usage(model=env_vars.CHEAP_MODEL(), input=ESTIMATED_TOKENS, output=max_tokens))
    try:
        async with asyncio.timeout(SECONDS):
            try:
                message = await _request(content, max_tokens, options, fresh=False)
            except anthropic.AuthenticationError:
                message = await _request(content, max_tokens, options, fresh=True)  # The key may have been rotated.
    except anthropic.APIStatusError as error:
        call_usage.correct(estimate, None)
        if claude.usual_provider() == claude.BEDROCK and (refusal := bedrock_errors.find(claude.error_message(error))):
            raise ToolError(refusal.advice) from None
        raise (BadRequestError if error.status_code in (400, 422) else ToolError)(_explain(error)) from None
    except ToolError:
        call_usage.correct(estimate, None)
        raise
    except (anthropic.AnthropicError, TimeoutError) as error:
        if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):  # Nothing was sent.
            call_usage.correct(estimate, None)
        raise ToolError("The model could not be reached, or did not answer in time. Try again.") from None
    usage = message.usage.to_dict(mode="json")
    call_usage.correct(estimate, Usage.of(estimate.model, usage, message.model))
    logger.info("Side model call", model=message.model, conversation=context.conversation.key, usage=usage)
    if message.stop_reason == "refusal":
        raise ToolError("The model declined to answer that.")
    return message


async def _request(
    content: object, max_tokens: int, options: dict[str, Any], *, fresh: bool
) -> anthropic.types.Message:
    if (client := claude.connect(fresh=fresh)) is None:
        raise ToolError("No Anthropic API key is set. The owner must add one.")
    messages = [cast(anthropic.types.MessageParam, {"role": "user", "content": content})]
    model = claude.model_id(env_vars.CHEAP_MODEL())
    request = {"model": model, "max_tokens": max_tokens, "messages": messages, **options}
    if claude.usual_provider() == claude.BEDROCK:
        request["extra_body"] = bedrock.required_fields(env_vars.CHEAP_MODEL())
    if choices.takes_effort(model):
        try:
            message = await client.messages.create(**request, output_config={"effort": choices.CHORE_EFFORT})
            return cast(anthropic.types.Message, message)
        except anthropic.APIStatusError as error:
            if not _may_refuse_effort(error, model):
                raise
    return cast(anthropic.types.Message, await client.messages.create(**request))


def _may_refuse_effort(error: anthropic.APIStatusError, model: str) -> bool:
    """Returns whether to ask again without `effort`. The server of a model that is not Claude may not say why."""
    names_it = re.search("effort|output_config", claude.error_message(error), re.IGNORECASE)
    return error.status_code in (400, 422) and (bool(names_it) or "claude" not in model)


def _explain(error: anthropic.APIStatusError) -> str:
    if error.status_code in (401, 403) and claude.usual_provider() != claude.ANTHROPIC:
        return "AWS does not let this bot use the model. The owner must run `dormouse doctor`."
    if error.status_code in (401, 403):
        return "The Anthropic API key was refused. The owner must replace it."
    if error.status_code == 404:
        return f"There is no model {env_vars.CHEAP_MODEL()}. The owner must correct the CheapModel parameter."
    if error.status_code in (408, 424, 429) or error.status_code >= 500:
        return "The model is busy or down. Try again in a minute."
    return f"The model's API refused the request: {shorten(claude.error_message(error), 300)}"
