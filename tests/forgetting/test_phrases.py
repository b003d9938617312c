"""Which passages count as the text, and what is left of a record around them."""

import json
import typing
import unicodedata
from datetime import datetime
from enum import Enum

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from dormouse.agents.tree import Agent
from dormouse.approvals.record import Approval
from dormouse.forgetting import phrases
from dormouse.forgetting.phrases import Phrases, UnusableTextError
from dormouse.messaging import history
from dormouse.messaging.entry import InboxEntry
from dormouse.monitoring.audit import Event
from dormouse.reminders.record import Run
from dormouse_agent.turn.steps import Step
from dormouse_eraser import records


@pytest.mark.parametrize(
    ("text", "stored", "left"),
    [
        ("12 Elm Street", "I live at 12 ELM  street.", "I live at #."),
        ("12 Elm Street, Leeds", "12 Elm Street\n   Leeds!", "#!"),
        ("12 Elm Street", "At **12** _Elm_ Street", "At **#"),
        ("12 Elm Street", "12 [struck: Elm] Street now", "# now"),
        ("12 Elm Street", "12 <b>Elm</b>&nbsp;Street", "#"),
        ("12 Elm Street", "maps?q=12%20Elm+Street&z=1", "maps?q=#&z=1"),
        ("12 Elm Street", "notes/12-elm-street.md", "notes/#.md"),
        ("12 Elm Street", r"a\\n12 Elm\nStreet", r"a\\n#"),
        ("12 Elm Street", "112 Elm Street", "112 Elm Street"),
        ("Elm Street 12", "Elm Street 123", "Elm Street 123"),
        ("Müllerstraße 5", unicodedata.normalize("NFD", "in MÜLLERSTRASSE 5"), "in #"),
        ("Müllerstraße 5", json.dumps(json.dumps("Müllerstraße 5")), '"\\"#\\""'),
        ("Müllerstraße 5", "M%C3%BCllerstra%C3%9Fe%205", "#"),
        ("José", unicodedata.normalize("NFD", "José!"), "#!"),
        ("schön", "schon schön", "schon #"),
        ("a<b is true", "so a&lt;b is true", "so #"),
        (r"k<9\no%41z", r"is k&lt;9\no%41z ok", "is # ok"),
        ("a<b>c&amp;Zork9", "a&lt;b>c&amp;Zork9", "#"),
        ("0171 234 5678", "call 0171-2345678", "call #"),
        ("171 234 5678", "+491712345678", "+49#"),
        ("4711", "4711, 47110, 47:11", "#, 47110, 47:11"),
        ("hunter2!!", "it is hunter2!! ok", "it is # ok"),
        ("Ann", "Ann, Anna, planning, an n, ANN's", "#, Anna, planning, an n, #'s"),
        ("Johannes", "Johannes in Johannesburg", "# in Johannesburg"),
        ("nancy", r"C:\nancy", "C:\\#"),
        ("Ann", "我叫Ann。", "我叫#。"),
        ("王伟", "我是王伟啊", "我是#啊"),
        ("김철수", "김철수는 김철숙", "#는 김철숙"),
        ("राम कुमार", "मैं राम कुमार हूँ", "मैं # हूँ"),
        ("תל אביב", "גר בתל אביב", "גר ב#"),
        ("Işık Caddesi", "IŞIK CADDESİ", "#"),
        ("Шевченка 10", "вул. шевченка, 10", "вул. #"),
        ("Quokka7731", "Quo\u200bkka\u00ad7731", "#"),
        ("12 Elmhurst Street", "I live at 12 Elmhurst St…", "I live at #…"),
        ("12 Elmhurst Street", "…hurst Street is nice", "…# is nice"),
        ("12 Elmhurst Street", "I am 12…", "I am 12…"),
        ("forgotten key", "(forgotten) key, forgotten key", "(forgotten) key, #"),
    ],
)
def test_what_goes(text, stored, left):
    assert Phrases([text]).remove_from(stored) == left.replace("#", "(forgotten)")


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["ab"], "too short"),
        (["?!… 🙂"], "too short"),
        (["word " * 300], "over 1,000 characters"),
        (["(Forgotten)"], "only marks"),
        ([f"text {n}" for n in range(11)], "over 10 texts"),
    ],
)
def test_what_is_refused(texts, cause):
    with pytest.raises(UnusableTextError, match=cause):
        Phrases(texts)


@given(st.text(min_size=3, max_size=30), st.text(max_size=30), st.text(max_size=30))
def test_any_text_is_found_as_it_was_typed_and_only_once(text, before, after):
    try:
        wanted = Phrases([text])
    except UnusableTextError:
        return
    stored = f"{before} | {text} | {after}"
    assert wanted.are_in(stored)
    assert not wanted.are_in(wanted.remove_from(stored))


def test_a_passage_is_found_where_a_long_text_is_cut_into_parts():
    for shift in range(-14, 2, 5):
        start = "." * (phrases.PART_CHARS + shift)
        assert Phrases(["12 Elm Street"]).remove_from(f"{start}12 Elm Street.") == f"{start}(forgotten)."


def test_our_own_keys_and_tags_stay():
    block = {"type": "text", "text": '<msg from="Ann" role="owner">a msg, text from the owner</msg>'}
    new = records.Scrubber(Phrases(["text", "msg", "owner", "from"])).record(block)
    left = '<msg from="Ann" role="owner">a (forgotten), (forgotten) (forgotten) the (forgotten)</msg>'
    assert new == {"type": "text", "text": left}


def fields_with_fixed_values(kind, name=""):
    """Yields the name of each field below a type that takes only some strings."""
    if typing.get_origin(kind) is typing.Literal or (isinstance(kind, type) and issubclass(kind, Enum | datetime)):
        yield name
    elif isinstance(kind, type) and issubclass(kind, BaseModel):
        kind.model_rebuild()
        for each, field in kind.model_fields.items():
            if each != "about":  # It is of its own record's type.
                yield from fields_with_fixed_values(field.annotation, each)
    else:
        for each in typing.get_args(kind):
            yield from fields_with_fixed_values(each, name)


def test_no_field_that_takes_only_fixed_values_is_taken_for_text():
    kinds = (Step, InboxEntry, Approval, Agent, Event, Run, history.Reminder)
    names = {name for kind in kinds for name in fields_with_fixed_values(kind)}
    assert {"kind", "renew", "trigger_at"} <= names <= records.STRUCTURE
