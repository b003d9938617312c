"""Maps between Anthropic's and Amazon Bedrock's names for Claude models."""

import re

GLOBAL = "global"
VERSIONED = {
    "claude-opus-4-6": "claude-opus-4-6-v1",
    "claude-opus-4-5": "claude-opus-4-5-20251101-v1:0",
    "claude-sonnet-4-5": "claude-sonnet-4-5-20250929-v1:0",
    "claude-haiku-4-5": "claude-haiku-4-5-20251001-v1:0",
}
"""The older models whose name on Bedrock is not Anthropic's."""

ID = re.compile(r"(?:arn:[^/]+/)?(?:(?P<geography>[a-z-]+)\.)?anthropic\.(?P<name>.+?)(?:-v\d+(?::\d+)?)?")
BEFORE_4_7 = re.compile(r"claude-(3|(opus|sonnet|haiku)-4(?!-[7-9]\b))")


def model_id(model: str) -> str:
    """Returns the id to call: the global inference profile of a bare name. A profile or an ARN stays as it is."""
    name = model.removeprefix("anthropic.")
    if not name.startswith("claude-"):
        return model
    return f"{GLOBAL}.anthropic.{VERSIONED.get(re.sub(r'-[0-9]{8}$', '', name), name)}"


def model_name(model: str) -> str:
    """Returns Anthropic's name for the model in a Bedrock id or ARN. Any other name stays as it is."""
    found = ID.fullmatch(model)
    return found["name"] if found else model


def is_regional(model: str) -> bool:
    """Returns whether the id keeps requests in one geography or region.

    An ARN that does not say counts as one that does.
    """
    found = ID.fullmatch(model)
    if found and found["geography"]:
        return found["geography"] != GLOBAL
    return model.startswith("arn:")


def required_fields(model: str) -> dict[str, str]:
    """Returns the extra fields that a request needs for this model.

    Those before Claude 4.7 refuse the SDK's API version.
    """
    return {"anthropic_version": "bedrock-2023-05-31"} if BEFORE_4_7.search(model) else {}
