"""Secrets that SSM would refuse as they are."""

import pytest
from botocore.exceptions import ClientError
from hypothesis import given
from hypothesis import strategies as st

from dormouse.configuration import event_sources
from dormouse.credentials import named_secrets, parameter_store
from dormouse_cli.connection import LOCAL_STACK, Connection

BRACES = "päss{{ssm:word}}%7B-{{{"


@given(
    st.lists(st.sampled_from(["{", "}", "%", "%7B", "%25", "é", "+", "\n", parameter_store.ESCAPED]) | st.text()).map(
        "".join
    )
)
def test_any_value_comes_back_and_is_stored_with_no_double_brace(value):
    stored = parameter_store.encode(value)
    assert parameter_store.decode(stored) == value
    assert stored and "{{" not in stored


@pytest.mark.parametrize("value", ["100%7B", '{"v": 1, "value": "a%25b", "hosts": []}', "{a}}"])
def test_a_value_that_ssm_accepted_before_is_stored_and_read_as_it_was(value):
    assert parameter_store.encode(value) == parameter_store.decode(value) == value


def test_each_kind_of_secret_may_hold_braces(bot):
    with Connection(LOCAL_STACK, bot.stack.url).attached():
        named_secrets.write("BRACES", BRACES, ["example.com"])
        assert named_secrets.read("BRACES", fresh=True).value == BRACES
        named_secrets.remove("BRACES")
        for name in (event_sources.secret_of("braces"), parameter_store.of_server("braces", "KEY")):
            parameter_store.write(name, BRACES)
            assert parameter_store.read(name, fresh=True) == bot.stack.secret(name) == BRACES
            parameter_store.delete(name)


def test_a_value_that_fits_only_unescaped_is_refused_in_a_sentence():
    with pytest.raises(named_secrets.VaultError, match="must fit"):
        named_secrets.packed("BRACES", "{" * 2000, ())
    with pytest.raises(event_sources.SourceError, match="4,096"):
        event_sources.chosen_secret("{" * 2000)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("/a", "x{{y}}", "nest another parameter"),
        ("/a", "é" * 2049, "4096"),
        ("/a", "", "length greater than or equal to 1"),
        ("/a b", "x", "only letters"),
        ("/a//b", "x", "only letters"),
        ("/a" * 16, "x", "15 levels"),
        ("/" + "a" * 1000, "x", "1011"),
        ("/aws/a", "x", "reserved"),
    ],
)
def test_the_stand_in_refuses_what_ssm_does(bot, name, value, words):
    with pytest.raises(ClientError, match=words):
        bot.stack.client("ssm").put_parameter(Name=name, Value=value, Type="SecureString")
