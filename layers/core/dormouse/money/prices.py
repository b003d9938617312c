"""The one table of prices. The owner's `prices.json` overrides any row of it."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from dormouse.identity import Record
from dormouse.llm import bedrock

PRICES = "prices"
MILLION = 1_000_000
LONG_PROMPT_TOKENS = 100_000
REGIONAL_FACTOR = 1.1
"""The factor by which Bedrock's prices are higher outside its global profiles."""

Dollars = Annotated[float, Field(ge=0, le=100_000)]


class Rate(Record):
    """A model's prices, in dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    """The price of reading from the cache. A tenth of `input` if not given."""
    cache_write: Dollars | None = None
    """The price of writing to the cache for five minutes. 1.25 times `input` if not given."""
    cache_write_1h: Dollars | None = None
    """The price of writing to the cache for an hour. Twice `input` if not given."""
    long_prompt_factor: float = Field(default=1, ge=1, le=100)

    @property
    def read_price(self) -> float:
        return self.input / 10 if self.cache_read is None else self.cache_read

    @property
    def write_price(self) -> float:
        return self.input * 1.25 if self.cache_write is None else self.cache_write

    @property
    def hour_write_price(self) -> float:
        return self.input * 2 if self.cache_write_1h is None else self.cache_write_1h

    def times(self, factor: float) -> "Rate":
        """Returns this rate with every price multiplied by `factor`."""
        prices = self.model_dump(exclude={"long_prompt_factor"}, exclude_none=True)
        return self.model_copy(update={name: price * factor for name, price in prices.items()})


MODELS = {
    "claude-haiku-4-5": Rate(input=1, output=5),
    "claude-haiku-5-5": Rate(input=0.1, output=0.5, long_prompt_factor=5),
    "claude-sonnet-4-5": Rate(input=3, output=15),
    "claude-sonnet-4-6": Rate(input=3, output=15),
    "claude-sonnet-5": Rate(input=2, output=10),
    "claude-sonnet-5-5": Rate(input=2, output=10, cache_read=0.1),
    "claude-sonnet-5-6": Rate(input=2, output=10, cache_read=0.1),
    "claude-opus-4-5": Rate(input=5, output=25),
    "claude-opus-4-6": Rate(input=5, output=25),
    "claude-opus-4-7": Rate(input=5, output=25),
    "claude-opus-4-8": Rate(input=5, output=25),
    "claude-opus-5": Rate(input=5, output=25),
    "claude-opus-5-5": Rate(input=4, output=20, cache_read=0.2),
    "claude-opus-5-6": Rate(input=4, output=20, cache_read=0.2),
    "claude-fable-5": Rate(input=10, output=50),
    "claude-fable-5-1": Rate(input=10, output=50, cache_read=0.25),
    "claude-fable-5-2": Rate(input=8, output=40, cache_read=0.2),
    "claude-mythos-5": Rate(input=10, output=50),
    "claude-mythos-5-1": Rate(input=10, output=50, cache_read=0.25),
}
UNKNOWN = Rate(input=15, output=75)
"""The rate of an unknown model. It is above every known one, so that a cap is reached too soon, not too late."""

SERVICES = {
    "anthropic_search": 0.01,
    "brave_search": 0.005,
    "tavily_search": 0.008,
    "firecrawl_search": 0.01,
    "transcribe_second": 0.0001,
    "polly_neural_character": 0.000016,
    "polly_standard_character": 0.000004,
    "speech_to_text_second": 0.0001,
    "text_to_speech_character": 0.000015,
    "local_speech_to_text_second": 0,
    "local_text_to_speech_character": 0,
}
"""The price of one unit of each paid service, in dollars."""


class Usage(Record):
    """The tokens and paid services that one request used."""

    model: str = ""
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour."""
    services: dict[str, int] = Field(default_factory=dict)
    answered_by: str = ""
    """The model that the response names."""

    @classmethod
    def of(cls, model: str, usage: Mapping[str, Any], answered_by: str | None = None) -> "Usage":
        """Builds it from the `usage` of a Messages API response."""
        searches = (usage.get("server_tool_use") or {}).get("web_search_requests")
        return cls(
            model=model,
            answered_by=answered_by or "",
            input=usage.get("input_tokens") or 0,
            output=usage.get("output_tokens") or 0,
            cache_read=usage.get("cache_read_input_tokens") or 0,
            cache_write=usage.get("cache_creation_input_tokens") or 0,
            cache_write_1h=(usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0,
            services={"anthropic_search": searches} if searches else {},
        )

    @property
    def prompt(self) -> int:
        """The number of input tokens, cached or not."""
        return self.input + self.cache_read + self.cache_write


class Prices(Record):
    """The owner's overrides of the built-in prices."""

    models: dict[str, Rate] = Field(default_factory=dict)
    services: dict[str, Dollars] = Field(default_factory=dict)

    def rate(self, model: str, answered_by: str = "") -> Rate | None:
        """Returns the rate of this exact id, else that of the model in it, without Bedrock's parts or a final date.

        An ARN may name no model, and then has the price of the one that answered.
        """
        rates = MODELS | self.models
        if model in rates:
            return rates[model]
        name = bedrock.model_name(model)
        if name.startswith("arn:"):
            name = bedrock.model_name(answered_by)
        rate = rates.get(name) or rates.get(re.sub(r"-[0-9]{8}$", "", name))
        return rate.times(REGIONAL_FACTOR) if rate and bedrock.is_regional(model) else rate

    def cost(self, use: Usage) -> int:
        """Returns what the usage costs, in millionths of a dollar, rounded up."""
        rate = self.rate(use.model, use.answered_by) or UNKNOWN
        tokens = (
            use.input * rate.input
            + use.output * rate.output
            + use.cache_read * rate.read_price
            + (use.cache_write - use.cache_write_1h) * rate.write_price
            + use.cache_write_1h * rate.hour_write_price
        ) * (rate.long_prompt_factor if use.prompt > LONG_PROMPT_TOKENS else 1)
        each = SERVICES | self.services
        services = sum(count * each[name] * MILLION for name, count in use.services.items())
        return math.ceil(round(tokens + services, 3))


def dollars(amount: int) -> str:
    """Formats an amount, given in millionths of a dollar."""
    return f"${amount / MILLION:,.{4 if 0 < amount < 9950 else 2}f}"
