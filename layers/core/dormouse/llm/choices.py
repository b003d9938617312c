"""The names by which a model and its effort are chosen, for a chat, a task, an event source or a sub-agent."""

import re
from typing import Literal, get_args

from dormouse.llm import bedrock
from dormouse.runtime import env_vars

SMALL = "small"
"""The choice that stands for the `CheapModel` parameter. It is stored as it is, so that it follows a deployment."""
SHORT_NAMES = {"haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-6", "opus": "claude-opus-5-6"}

Effort = Literal["low", "medium", "high", "xhigh", "max"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
USUAL_EFFORT: Effort = "medium"
CHORE_EFFORT: Effort = "low"
WITHOUT_EFFORT = re.compile(r"claude-(3|haiku-4|sonnet-4(?!-6)|opus-4(?!-[5-9]))")
WITHOUT_ADAPTIVE_THINKING = re.compile(r"claude-(3|haiku-4|(sonnet|opus)-4(?!-[6-9]))")
MISSING_EFFORTS = {"claude-opus-4-5": ("xhigh", "max"), "claude-opus-4-6": ("xhigh",), "claude-sonnet-4-6": ("xhigh",)}
"""The levels that a model refuses, though it takes the others."""
BETA_ON_BEDROCK = "claude-opus-4-5"
"""The one model whose effort Bedrock takes only with a beta flag, which we do not send."""


def parse(name: str) -> str | None:
    """Returns the choice that a typed name makes: `small`, a model's id, or None for `default`."""
    word = name.strip().lower()
    if word in ("", "default"):
        return None
    return word if word == SMALL or word.startswith("claude-") else SHORT_NAMES.get(word, name.strip())


def model_id(choice: str) -> str:
    """Returns the id of the model that a choice stands for."""
    return env_vars.CHEAP_MODEL() if choice == SMALL else SHORT_NAMES.get(choice, choice)


def takes_adaptive_thinking(model: str) -> bool:
    """Returns whether to ask a model for adaptive thinking: any but the Claude models before 4.6, which refuse it."""
    return not WITHOUT_ADAPTIVE_THINKING.match(bedrock.model_name(model))


def takes_effort(model: str) -> bool:
    """Returns whether to send `effort` to a model: to any but the older Claude models, which refuse it."""
    name = bedrock.model_name(model)
    is_on_bedrock = name != model or env_vars.MODEL_PROVIDER.optional() == "bedrock"
    return not (WITHOUT_EFFORT.match(name) or (is_on_bedrock and name.startswith(BETA_ON_BEDROCK)))


def effort_for(model: str, wanted: Effort | None) -> Effort | None:
    """Returns the effort to send to a model: `wanted`, or `high` if it lacks that level, or None if it takes none."""
    if not takes_effort(model):
        return None
    missing = MISSING_EFFORTS.get(re.sub(r"-[0-9]{8}$", "", bedrock.model_name(model)), ())
    return "high" if wanted in missing else wanted
