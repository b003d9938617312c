"""Creates the client for the Messages API, whichever provider serves it. Importing this takes about two seconds."""

from functools import lru_cache
from typing import Any, cast

import anthropic
import httpx2

from dormouse.credentials import parameter_store
from dormouse.llm import bedrock
from dormouse.runtime import env_vars

ANTHROPIC_URL = "https://api.anthropic.com"
ANTHROPIC, BEDROCK = "anthropic", "bedrock"
SEARCH_TOOL: dict[str, Any] = {"type": "web_search_20250305", "name": "web_search", "max_uses": 1}
OPTIONS: dict[str, Any] = {"max_retries": 0, "timeout": httpx2.Timeout(120, connect=5)}


@lru_cache(maxsize=1)
def _client(key: str, base_url: str) -> anthropic.AsyncAnthropic:
    return anthropic.AsyncAnthropic(api_key=key, base_url=base_url, **OPTIONS)


@lru_cache(maxsize=2)
def _signing_client(provider: str) -> anthropic.AsyncAnthropic:
    """Returns a client that signs its requests with the function's role."""
    if provider == BEDROCK:  # Another class, with the same `messages`.
        client = anthropic.AsyncAnthropicBedrock(aws_region=env_vars.BEDROCK_REGION.optional(), **OPTIONS)
        return cast(anthropic.AsyncAnthropic, client)
    return anthropic.AsyncAnthropicAWS(workspace_id=env_vars.ANTHROPIC_WORKSPACE(), **OPTIONS)


def usual_provider() -> str:
    """Returns the provider that the deployment chose, as opposed to its fallback."""
    return env_vars.MODEL_PROVIDER.optional() or ANTHROPIC


def connect(provider: str | None = None, *, fresh: bool = False) -> anthropic.AsyncAnthropic | None:
    """Returns a client that never retries, or None if Anthropic would need a key and there is none."""
    if (provider := provider or usual_provider()) != ANTHROPIC:
        return _signing_client(provider)
    key = parameter_store.read(parameter_store.ANTHROPIC_KEY, fresh=fresh)
    base_url = env_vars.ANTHROPIC_BASE_URL.optional() or ANTHROPIC_URL
    return None if key is None and base_url.rstrip("/") == ANTHROPIC_URL else _client(key or "none", base_url)


def model_id(model: str, provider: str | None = None) -> str:
    """Returns the provider's id for a model. A model has one name in settings, prices and /model, whoever serves it."""
    return bedrock.model_id(model) if (provider or usual_provider()) == BEDROCK else model


def error_message(error: anthropic.APIStatusError) -> str:
    """Returns the server's own words for an error.

    AWS puts them at the top of the body, where the SDK does not look.
    """
    body = error.body if isinstance(error.body, dict) else {}
    return str(error.api_message or body.get("message") or body.get("Message") or error.message)
