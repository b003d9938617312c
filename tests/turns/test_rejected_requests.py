"""Which 400s mean that the server lacks a feature, and what follows from those that do not."""

import pytest

from dormouse.identity import Caller, Role
from dormouse_agent.prompt import FEATURES
from dormouse_agent.turn import model_outcomes
from dormouse_agent.turn.ports import Fault, ModelError
from dormouse_agent.turn.steps import Stretch, Turn
from tests.support.model import Failure, use
from tests.support.model_rules import BAD_SIGNATURE

THINKING_BLOCKS = [
    BAD_SIGNATURE,
    "messages.1.content.0: Invalid `signature` in `thinking` block",
    "messages.3: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.",
    "messages.1.content.0.thinking.signature: Field required",
    "messages.1.content.0.thinking.thinking: Field required",
    "messages.1.content.0.thinking: each thinking block must contain thinking",
    "messages.1.content.0.thinking.cache_control: Extra inputs are not permitted",
    "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.",
    "messages.1.content.0: Invalid `data` in `redacted_thinking` block",
    "messages.5: The final block in an assistant message cannot be `thinking`.",
]
OTHER_FAULTS = [
    "A maximum of 4 blocks with cache_control may be provided. Found 5.",
    "messages.18.content.1.text: cache_control cannot be set for empty text blocks",
    "messages.0.content.0.cache_control.ttl: a ttl='1h' cache_control block must not come after a ttl='5m' one",
    "Tool 'x' cannot have both defer_loading=true and cache_control set.",
    "At least one tool must have defer_loading=false. All tools cannot be deferred.",
    "Tool reference 'sequential_thinking' not found in available tools",
    "messages.2.content.0.tool_result.content.0.tool_reference.tool_name: Field required",
    "tools.9.custom.input_schema.properties.thinking.type: Input should be 'string'",
    "`max_tokens` must be greater than `thinking.budget_tokens`.",
]
UNSUPPORTED = {
    "thinking: Extra inputs are not permitted": "thinking",
    "thinking.adaptive.display: Extra inputs are not permitted": "thinking",
    "thinking: Input tag 'adaptive' found using 'type' does not match any of the expected tags": "thinking",
    "thinking.type: Input should be 'enabled' or 'disabled'": "thinking",
    "adaptive thinking is not supported on this model": "thinking",
    '"smollm2" does not support thinking': "thinking",
    "Malformed input request: #: extraneous key [thinking] is not permitted": "thinking",
    "tools.3.custom.defer_loading: Extra inputs are not permitted": "deferral",
    "messages.2.content.0.tool_result.content.0: Input tag 'tool_reference' does not match any tag": "deferral",
    "invalid beta flag": "deferral",
    "cache_control: Extra inputs are not permitted": "caching",
    "messages.0.content.0.text.cache_control: Extra inputs are not permitted": "caching",
    "You invoked an unsupported model or your request did not allow prompt caching.": "caching",
}


def outcome(message, **turn):
    stretch = Stretch(fingerprint="", model="m", features=FEATURES, system=[], tools=[])
    caller = Caller(user_id=1, name="Ada", role=Role.OWNER)
    step = model_outcomes.on_error(ModelError(Fault.REJECTED, message), Turn(caller=caller, **turn), stretch, 1)
    return step.renew, step.unsupported


@pytest.mark.parametrize("message", THINKING_BLOCKS + OTHER_FAULTS)
def test_a_fault_that_only_names_a_feature_is_mended_with_every_feature_on(message):
    assert outcome(message) == ("mend", ())


@pytest.mark.parametrize("message", THINKING_BLOCKS)
def test_a_thinking_block_never_turns_thinking_off(message):
    assert outcome(message, repairs=1, failing_since=1) == ("recap", ())


@pytest.mark.parametrize(("message", "feature"), UNSUPPORTED.items())
def test_a_feature_that_the_server_lacks_is_dropped(message, feature):
    assert outcome(message) == ("mend", (feature,))


def test_an_unknown_wording_drops_the_feature_once_mending_has_not_helped(bot):
    assert bot.chat("Hello", *[Failure(400, "bad value for thinking")] * 2, "Hi.") == ["Hi."]
    assert ["thinking" in request for request in bot.model.requests] == [True, True, False]


def test_a_bad_stored_signature_costs_only_the_old_thinking(bot):
    bot.chat("My cat is Tom", "Noted.")
    for item in bot.items("journal"):
        bot.put_item("journal", item | {"body": item["body"].replace('"signature":"', '"signature":"x')})
    bot.stack.processes.kill("AgentFunction", idle_too=True)
    bot.expect("Invalid `signature`")
    assert bot.chat("My cat?", "Tom.") == ["Tom."]
    assert bot.model.rejections == [BAD_SIGNATURE]
    assert bot.model.requests[-1]["thinking"]["type"] == "adaptive"
    assert "My cat is Tom" in bot.model.requests[-1].text


def test_a_bad_signature_at_every_step_of_a_turn_loses_no_history(bot):
    step = use("calculate", expression="1+1"), Failure(400, BAD_SIGNATURE)
    assert bot.chat("Add", *step * 3, "2") == ["2"]
    assert len(bot.model.requests[-1]["messages"]) == 7
    assert bot.state().stretch.features == FEATURES
