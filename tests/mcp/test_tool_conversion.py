"""Whatever a server lists, the model gets tools that it accepts."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from dormouse.configuration.plugins import McpServer
from dormouse.mcp.presets import PRESETS, entry
from dormouse_cli.home.mcp_servers import Server
from dormouse_tools.mcp import results
from dormouse_tools.mcp.tool_conversion import MAX_TOOLS, convert_tools
from tests.support import model_rules
from tests.support.mcp_servers import listed, text

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def adapted(*tools, **settings):
    done = convert_tools(McpServer(**entry("s", {"url": "http://127.0.0.1:9"} | settings)), list(tools))
    model_rules._check_tools([each.model_dump(include={"name", "input_schema"}) for each in done.listing.tools])
    return done.listing.tools, "\n".join(done.notices)


def test_names_become_valid_and_distinct_and_do_not_depend_on_the_order():
    names = ["a.b", "a_b", "a/b", "x" * 70 + "1", "x" * 70 + "2", "поиск", "найди", "ok", "\ud800"]
    tools, notices = adapted(*map(listed, names))
    assert len(tools) == len(names)
    assert {tool.own_name: tool.name for tool in tools}.items() >= {"a_b": "mcp__s__a_b", "ok": "mcp__s__ok"}.items()
    assert "a.b is offered as mcp__s__a_b_" in notices
    assert adapted(*map(listed, reversed(names)))[0] == tools


def test_a_choice_at_the_root_becomes_one_object_and_a_hint():
    by_id = {"type": "object", "properties": {"id": NUMBER, "org": TEXT}, "required": ["id", "org"]}
    by_name = {"properties": {"name": TEXT, "org": TEXT, "id": TEXT}, "required": ["name", "org"]}
    [tool], _ = adapted(listed("find", {"anyOf": [by_id, {"$ref": "#/$defs/N"}], "$defs": {"N": by_name}}))
    assert tool.input_schema["properties"] == {"id": {"anyOf": [NUMBER, TEXT]}, "org": TEXT, "name": TEXT}
    assert tool.input_schema["required"] == ["org"]
    assert tool.description.endswith("(id, org) or (name, org).")


def test_an_old_draft_keeps_its_meaning():
    properties = {
        "$top": {"type": "integer", "minimum": 0, "exclusiveMinimum": True, "required": True},
        "pair": {"type": "array", "items": [TEXT, NUMBER]},
        "word": {"type": "string", "pattern": r"\p{L}+", "description": None},
        "far": {"$ref": "https://schemas.invalid/x.json"},
        "id": {"$ref": "#/definitions/id"},
    }
    schema = {"$schema": "http://json-schema.org/draft-04/schema#", "definitions": {"id": NUMBER}}
    [tool], _ = adapted(listed("old", schema | {"allOf": [{"properties": properties}]}))
    accepts = Draft202012Validator(tool.input_schema).is_valid
    assert tool.renamed == {"_top": "$top"}
    assert accepts({"_top": 1, "pair": ["a", 1], "word": "é", "far": 1, "id": 1})
    assert not any(map(accepts, ({}, {"_top": 0}, {"_top": 1, "pair": [1]}, {"_top": 1, "id": "a"})))


def nested(depth):
    return {"properties": {"a": nested(depth - 1)}} if depth else {}


@pytest.mark.parametrize(
    ("tool", "words"),
    [
        (listed("bad", {"type": "string"}), "its input is not an object"),
        (listed("bad", "text"), "its schema is not an object"),
        (listed("bad", {"properties": {"a": {"type": "str"}}}), "invalid at $.properties.a.type"),
        (listed("bad", {"allOf": [{"$ref": "#"}] * 2}), "refers to itself"),
        (listed("bad", nested(40)), "30 levels deep"),
        (listed("bad", {"description": "x" * 70_000}), "60,000 characters"),
        (listed("bad", {"default": float("nan")}), "not plain JSON"),
        (listed("bad", execution={"taskSupport": "required"}), "only as an MCP task"),
        ({"description": "No name"}, "1 with no name"),
        (None, "1 with no name"),
    ],
)
def test_what_cannot_be_adapted_is_left_out_with_a_notice(tool, words):
    tools, notices = adapted(tool, listed("good"))
    assert [each.own_name for each in tools] == ["good"]
    assert words in notices


KEYS = [
    "type",
    "properties",
    "required",
    "anyOf",
    "oneOf",
    "allOf",
    "items",
    "$ref",
    "$defs",
    "pattern",
    "enum",
    "minimum",
    "exclusiveMinimum",
    "a",
    "$b",
]
LEAVES = st.sampled_from([None, True, 1, "object", "string", "#", "#/$defs/a", "#/anyOf/0", "(", "a", "\ud800"])
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=8,
)


@given(st.text(min_size=1), st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=4))
def test_any_tool_is_offered_or_accounted_for(name, schema):
    tools, notices = adapted(listed(name, schema))
    assert len(tools) == (0 if "is left out" in notices else 1)


def test_allowed_tools_choose_by_either_name_or_a_pattern_and_there_is_a_limit():
    allowed = ["mcp__s__a.b", "mcp__s__c_d", "mcp__s__get_*", "mcp__s__typo", "mcp__s__e"]
    tools, notices = adapted(*map(listed, ["a.b", "c.d", "get_x", "set_x", "e", "e__wipe"]), allowed_tools=allowed)
    assert [tool.own_name for tool in tools] == ["a.b", "c.d", "e", "get_x"]
    assert "allowed_tools has mcp__s__typo, which the server lacks" in notices
    tools, notices = adapted(*(listed(f"t{number}") for number in range(MAX_TOOLS + 50)))
    assert (len(tools), notices.splitlines()[-1]) == (MAX_TOOLS, "And 40 more such.")


@pytest.mark.parametrize(
    ("said", "structured", "shown"),
    [
        ('{"a": 1}', {"a": 1}, '{"a": 1}'),
        ("hi", {"result": "hi"}, "hi"),
        ("3", {"result": 3}, "3"),
        ("Found 15", {"total": 5}, 'Found 15\n{"total": 5}'),
    ],
)
def test_a_structured_result_is_shown_unless_the_text_says_the_same(said, structured, shown):
    assert results.of_call(text(said) | {"structuredContent": structured}).text == shown
    assert results.of_call({"content": [], "structuredContent": structured}).text == json.dumps(structured)


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_a_whole_entry_of_which_any_part_can_be_replaced(name):
    assert Server.model_validate({"preset": name}).stored == McpServer(**entry(name, PRESETS[name]))
    own = Server.model_validate({"preset": name, "name": "work", "url": "${BASE}/mcp"}).stored
    assert (own.allowed_tools, own.url, own.signs_in) == (("mcp__work",), "${BASE}/mcp", name != "github")
