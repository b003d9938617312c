"""The model stand-in, through the real SDK."""

import base64
from io import BytesIO

import anthropic
import pytest
from PIL import Image

from dormouse import clock
from tests.support.model import KEY, Model, say, use

TOOL = {"name": "add", "input_schema": {"type": "object"}}
CALL = {"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "add", "input": {}}]}
RESULT = {"type": "tool_result", "tool_use_id": "t1", "content": "2"}
TEXT = {"type": "text", "text": "Hello"}
SHORT, LONG = {"type": "ephemeral"}, {"type": "ephemeral", "ttl": "1h"}


@pytest.fixture(scope="module")
def model():
    model = Model()
    model.otherwise = "Fine."
    client = anthropic.Anthropic(api_key=KEY, base_url=model.url, max_retries=0)
    model.ask = lambda **given: client.messages.create(
        **{"model": "claude-sonnet-5-6", "max_tokens": 99, "messages": [user(TEXT)], "tools": [TOOL]} | given
    )
    yield model
    model.server.close()


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def image(width, media_type="image/png"):
    Image.new("1", (width, 10)).save(saved := BytesIO(), "PNG")
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": media_type, "data": base64.b64encode(saved.getvalue()).decode()},
    }


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"messages": [user(TEXT), CALL, user(TEXT)]}, "without `tool_result`"),
        ({"messages": [user(TEXT), CALL, user(TEXT, RESULT)]}, "without `tool_result`"),
        ({"messages": [user(RESULT)]}, "unexpected `tool_use_id`"),
        ({"messages": [user(TEXT), CALL]}, "prefill"),
        ({"messages": [user(TEXT | {"text": " "})]}, "non-whitespace"),
        ({"messages": [user()]}, "non-empty"),
        ({"messages": [user(image(8001))]}, "8000 pixels"),
        ({"messages": [user(*[image(2001)] * 21)]}, "2000 pixels"),
        ({"messages": [user(image(10, "image/jpeg"))]}, "media type"),
        ({"messages": [user(TEXT | {"text": "x" * 32_000_001})]}, "maximum size"),
        ({"tools": [TOOL | {"name": "a.b"}]}, "name"),
        ({"system": [TEXT | {"cache_control": SHORT}], "cache_control": LONG}, "must not come after"),
        ({"system": [TEXT | {"cache_control": SHORT}] * 4, "cache_control": SHORT}, "maximum of 4"),
        ({"cache_control": SHORT | {"ttl": "2h"}}, "'5m' or '1h'"),
        ({"max_tokens": 0, "stream": True}, "0 is not allowed"),
        ({"tools": [TOOL, TOOL]}, "unique"),
        ({"tools": [TOOL | {"input_schema": {"type": "object", "anyOf": [{}]}}]}, "top level"),
        ({"tools": [TOOL | {"input_schema": {"type": "object", "required": "x"}}]}, "schema is invalid"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_request_that_the_api_refuses_is_refused(model, given, words):
    with pytest.raises(anthropic.APIStatusError, match=words):
        model.ask(**given)


def test_thinking_is_bound_to_everything_before_it(model):
    answer = {"role": "assistant", "content": [block.to_dict() for block in model.ask().content]}
    history = [user(TEXT), answer, user(TEXT)]
    assert model.ask(messages=history).stop_reason == "end_turn"
    for changed in ({"system": "New"}, {"tools": []}, {"messages": [user(TEXT, TEXT), *history[1:]]}):
        with pytest.raises(anthropic.BadRequestError, match="Invalid `signature`"):
            model.ask(**{"messages": history} | changed)


def test_text_before_a_tool_call_is_hidden(model):
    model.will(say("The answer", use("add")))
    assert [block.type for block in model.ask().content] == ["thinking", "tool_use"]


def test_the_cache_holds_only_a_long_unchanged_prefix(model):
    def usage(system):
        counted = model.ask(system=system, cache_control={"type": "ephemeral"}).usage
        return bool(counted.cache_creation_input_tokens), bool(counted.cache_read_input_tokens)

    long = "word " * 1000
    assert [usage(long), usage(long), usage(f"{long}!"), usage("short")] == [(1, 0), (0, 1), (1, 0), (0, 0)]


@pytest.mark.parametrize(("marker", "seconds"), [(SHORT, 300), (LONG, 3600)])
def test_an_entry_expires_unless_it_is_read(model, monkeypatch, marker, seconds):
    def is_read_after(pause):
        monkeypatch.setattr(clock, "offset", clock.offset + pause)
        return bool(
            model.ask(system=f"{seconds} " * 1500, cache_control=marker, max_tokens=0).usage.cache_read_input_tokens
        )

    pauses = (0, seconds - 60, seconds - 60, seconds + 1)
    assert list(map(is_read_after, pauses)) == [False, True, True, False]


def test_mixed_lifetimes_are_billed_apart_and_another_effort_loses_only_the_messages(model):
    system = [{"type": "text", "text": "mixed " * 1000, "cache_control": LONG}]
    first = model.ask(system=system, cache_control=SHORT).usage.cache_creation
    assert first.ephemeral_1h_input_tokens > 1700 > first.ephemeral_5m_input_tokens > 0
    second = model.ask(system=system, cache_control=SHORT, output_config={"effort": "low"}).usage
    assert second.cache_read_input_tokens == first.ephemeral_1h_input_tokens
    assert second.cache_creation_input_tokens == first.ephemeral_5m_input_tokens


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"model": "anthropic.claude-sonnet-5-6"}, "on-demand throughput"),
        ({"model": "claude-sonnet-5-6"}, "identifier is invalid"),
        ({"model": "eu.anthropic.claude-sonnet-5-6"}, "identifier is invalid"),
        ({"model": "global.anthropic.claude-haiku-4-5-20251001-v1:0"}, "Invalid API version"),
        ({"cache_control": {"type": "ephemeral"}}, "cache_control: Extra inputs"),
        ({"tools": [TOOL, TOOL | {"name": "late", "defer_loading": True}]}, "defer_loading: Extra inputs"),
        ({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, "Input tag"),
        ({"extra_headers": {"anthropic-beta": "advanced-tool-use-2025-11-20"}}, "invalid beta flag"),
        ({"messages": [user({"type": "image", "source": {"type": "url", "url": "https://a.example/"}})]}, "URL"),
        ({"messages": [user({"type": "image", "source": {"type": "base64", "data": "A" * 6_000_000}})]}, "5 MB"),
        ({"messages": [user({"type": "text", "text": "a" * 21_000_000})]}, "too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_bedrock_refuses_beyond_that(model, given, words):
    client = anthropic.AnthropicBedrock(aws_region="us-east-1", base_url=f"{model.url}/bedrock", max_retries=0)
    usual = {"model": "global.anthropic.claude-sonnet-5-6", "max_tokens": 99, "messages": [user(TEXT)]}
    assert client.messages.create(**usual).content[-1].text == "Fine."
    with pytest.raises(anthropic.BadRequestError, match=words):
        client.messages.create(**usual | given)
