"""Recognises the Bedrock errors that only the account's owner can fix, and says what to do about each."""

from dataclasses import dataclass
from typing import Literal

from dormouse.i18n import translatable


@dataclass(frozen=True)
class Refusal:
    """One kind of Bedrock error, with the advice for it."""

    kind: Literal["access", "model", "daily quota", "rate"]
    words: tuple[str, ...]
    """Phrases of which any, in Bedrock's message, identifies the error.

    The status does not: a missing form is a 404.
    """
    advice: str


REFUSALS = (
    Refusal(
        "access",
        ("use case details",),
        translatable(
            "Bedrock needs Anthropic's use case form, once for each AWS account. The owner must open a Claude model "
            "in the Bedrock console's model catalog, submit the form there, and wait 15 minutes."
        ),
    ),
    Refusal(
        "access",
        ("payment_instrument", "payment instrument"),
        translatable(
            "AWS Marketplace, which bills for Claude, has no payment method that it accepts. The owner must add a "
            "card under Payment preferences in the AWS Billing console, and wait a few minutes."
        ),
    ),
    Refusal(
        "access",
        ("still being processed",),
        translatable("AWS is still subscribing this account to the model. Try again in 15 minutes."),
    ),
    Refusal(
        "access",
        ("marketplace",),
        translatable(
            "AWS Marketplace did not subscribe this account to the model. The owner must send it one message in the "
            "Bedrock console's playground as an administrator, which subscribes or shows why not."
        ),
    ),
    Refusal(
        "access",
        ("data retention",),
        translatable(
            "Bedrock serves this model only to accounts that let it retain requests. The owner must allow that with "
            "`aws bedrock put-account-data-retention`, or choose another model with /model or `dormouse deploy --set "
            "Model=ID --set CheapModel=ID`."
        ),
    ),
    Refusal(
        "access",
        ("not available for this account", "not available for channel program", "have access to the model"),
        translatable(
            "AWS does not offer this model to this account. The owner must ask AWS Support for it, or choose another "
            "model with /model or `dormouse deploy --set Model=ID --set CheapModel=ID`."
        ),
    ),
    Refusal(
        "access",
        ("unsupported countries",),
        translatable(
            "Anthropic does not serve this AWS account's country. The owner must check the account's billing address."
        ),
    ),
    Refusal(
        "access",
        ("operation not allowed", "being verified"),
        translatable(
            "AWS has not yet cleared this account for Bedrock. The owner must ask AWS Support, under Account and "
            "billing, to verify it. `dormouse deploy --set ModelProvider=anthropic` uses an Anthropic key instead."
        ),
    ),
    Refusal(
        "access",
        ("service control policy",),
        translatable(
            "A policy of the AWS organization forbids the call. Its administrator must allow Bedrock in the region "
            "`unspecified`, or the owner must name a regional profile, such as `us.anthropic.claude-sonnet-5-6`."
        ),
    ),
    Refusal(
        "access",
        ("not authorized to perform",),
        translatable(
            "The bot's role may not call this model. The owner must choose a Claude model or an inference profile of "
            "this account, and run `dormouse deploy` to bring the role up to date."
        ),
    ),
    Refusal(
        "model",
        ("model identifier is invalid", "on-demand throughput", "end of its life", "provided model arn"),
        translatable(
            "Bedrock has no such model in this region. The owner must name another region with `dormouse deploy --set "
            "BedrockRegion=us-east-1`, or choose another model with /model or `dormouse deploy --set Model=ID --set "
            "CheapModel=ID`."
        ),
    ),
    Refusal(
        "daily quota",
        ("tokens per day",),
        translatable(
            "This account's daily Bedrock quota is used up, and a new account's may be 0. The owner must check it in "
            "Service Quotas, and ask AWS Support to raise it. `dormouse deploy --set ModelProvider=anthropic` uses an "
            "Anthropic key instead."
        ),
    ),
    Refusal(
        "rate",
        ("too many tokens", "too many requests", "service quota"),
        translatable(
            "Bedrock is limiting this account's requests. If that goes on, the owner must have the model's requests "
            "and tokens per minute raised in Service Quotas."
        ),
    ),
)


def find(message: str) -> Refusal | None:
    """Returns the first refusal that matches a message, or None. `REFUSALS` lists the particular before the general."""
    lowered = message.lower()
    return next((each for each in REFUSALS if any(words in lowered for words in each.words)), None)
