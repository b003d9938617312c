"""What a spreadsheet's number formats add to a value."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dormouse.reading.sheets.number_formats import BUILT_IN, NumberFormat

ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'
PHONE = "[<=9999999]###-####;(###) ###-####"


@pytest.mark.parametrize(
    ("code", "value", "text"),
    [
        ('0 "kg"', 5.25, "5.25 kg"),
        (r"0\ \k\g", -5, "-5 kg"),
        ('0 "h"', 8, "8 h"),
        (r"0.0\ \m", 2, "2 m"),
        ("0 days", 3, "3 days"),
        ('General "pcs"', 4, "4 pcs"),
        ('# ?/? "in"', 1.5, "1.5 in"),
        ('0.0E+00 "Pa"', 12345, "12345 Pa"),
        ('#,##0,"k"', 1234567, "1234.567k [stored: 1234567]"),
        ("0.0,,", 1500000, "1.5 [stored: 1500000]"),
        (r'0!.0,"万"', 123456, "12.3万 [stored: 123456]"),
        ('0 "Cr";0 "Dr"', 5, "5 Cr"),
        ('0 "Cr";0 "Dr"', -5, "5 Dr [stored: -5]"),
        (ACCOUNTING, -5.5, "-$5.5"),
        (ACCOUNTING, 0, "$0"),
        (BUILT_IN[44], 3, "$3"),
        ("[$CHF-807] #,##0.00", 3, "CHF 3"),
        ("#,##0;[Red]#,##0", -4, "-4"),
        (r"[>=100000]##\,##\,##0;##,##0", 1234567, "1234567"),
        (r"#\ ##0", 12, "12"),
        ('"INV-"0000', 42, "INV-0042"),
        ("00000", -42, "-00042"),
        (PHONE, 2125551234, "(212) 555-1234"),
        (PHONE, 5551234, "555-1234"),
        ('0#" "##" "##" "##" "##', 612345678, "06 12 34 56 78"),
        (";;;", 7, "[hidden: 7]"),
        ("0;;0", -7, "[hidden: -7]"),
        ("0;-0;;@", 0, "0"),
        ('"Yes";"Yes";"No"', 0, "No [stored: 0]"),
        ('0;-0;"free"', 0, "free [stored: 0]"),
        ("@", 12, "12"),
        ("0%", 0.075, "7.5%"),
        ('0"%"', 20, "20%"),
        ("-0%", 0.2, "-20% [stored: 0.2]"),
        ("0", 1234567890123456.0, "1234567890123456"),
        ("mmm-yy", 46054, "2026-02"),
        ("mmm-yy", 46060, "2026-02 [stored: 2026-02-07]"),
        ("dddd", 46054, "Sunday [stored: 2026-02-01]"),
        ('yyyy"年"m"月"d"日"', 46054, "2026-02-01"),
        (BUILT_IN[31], 46054, "2026-02-01"),
        ('[$-409]d/m/yy h:mm "UTC";@', 46054.5, "2026-02-01 12:00:00 UTC"),
        ("d/m/yy", 1e9, "1000000000 [not a valid date]"),
        ("[h]:mm", -1.5, "-36:00:00"),
        ("h:mm", 1.5, "12:00:00 [stored: 36:00:00]"),
        ("mm:ss.0", 0.001, "00:01:26.4"),
    ],
)
def test_a_number_keeps_its_meaning(code, value, text):
    assert NumberFormat(code).number(str(value)) == text


@pytest.mark.parametrize(("code", "text"), [('@ "Ltd"', "Acme Ltd"), (";;;", "[hidden: Acme]"), (ACCOUNTING, "Acme")])
def test_a_text_keeps_its_meaning(code, text):
    assert NumberFormat(code).text("Acme") == text


def test_days_may_count_from_1904():
    assert NumberFormat("d/m/yy", is_1904=True).number("366") == "1905-01-01"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"0#?.,;-() /", r"\m", '"kg"', "[Red]", "[>5]", "_)", "* ", "@"])).map("".join))
def test_no_format_rounds_the_value_away(code):
    assert "1234.5678" in re.sub(r"\s", "", NumberFormat(code).number("1234.5678"))
