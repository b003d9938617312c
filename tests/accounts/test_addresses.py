"""Reading the recipients that a call names."""

import pytest

from dormouse.sdk import ToolError
from dormouse_tools.mail.sending import addresses


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (" a@example.org,B <b@Example.ORG>; ", ["a@example.org", "B <b@example.org>"]),
        ('"Doe, \\"J\\"" <j@example.org>', ['"Doe, \\"J\\"" <j@example.org>']),
        ("Dr. O'Neil (work) <o'neil+x@example.org>", ["\"Dr. O'Neil (work)\" <o'neil+x@example.org>"]),
        ("<a@bücher.example>", ["a@xn--bcher-kva.example"]),
        ('"Boss <boss@example.org>" <eve@example.net>', ["eve@example.net"]),
        ("boss@example.org <eve@example.net>", ["eve@example.net"]),
        ("boss\uff20example.org <eve@example.net>", ["eve@example.net"]),
    ],
)
def test_recipients_are_shown_as_they_will_be_used(given, shown):
    assert list(map(str, addresses.recipients([given], [])[0])) == shown


@pytest.mark.parametrize(
    "given",
    [
        "a@example.org b@example.org",
        "a@example.org B <b@example.org>",
        "Doe, J <j@example.org>",
        "a@b@example.org",
        "a@example",
        "a..b@example.org",
        "a\u202e@example.org",
        "A\0 <a@example.org>",
        "=?utf-8?q?eve?=@example.org",
        "A <a@example.org",
        "a@-.example",
        "x" * 151 + " <a@example.org>",
    ],
)
def test_what_is_no_address_is_refused_and_not_guessed_at(given):
    with pytest.raises(ToolError, match=r"^cc: "):
        addresses.recipients([], [given])
