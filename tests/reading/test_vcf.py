"""Contacts, as phones and mail programs export them."""

import pytest

from dormouse.reading import office, reader
from dormouse.reading.organizer import vcf

ANDROID = """BEGIN:VCARD
VERSION:2.1
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=4D=C3=BC=6C=6C=65=72;=4A=C3=B6=
=72=67;;;
FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:J=C3=B6rg M=C3=BCller
TEL;CELL;PREF:+49 170 1234567
NOTE;CHARSET=Windows-1251;QUOTED-PRINTABLE:=C4=E0=0D=0A=ED=E5=F2
PHOTO;ENCODING=BASE64;JPEG:/9j/4AAQ
 SkZJRgAB

END:VCARD
"""
APPLE = r"""BEGIN:VCARD
VERSION:3.0
PRODID:-//Apple Inc.//iPhone OS 18//EN
N:Lee;Ann;;Dr.;
FN:Dr. Ann Lee
ORG:Smith\, Jones\; Co;Tax
item1.TEL;type=pref:555-0100
item1.X-ABLabel:_$!<Assistant>!$_
item2.TEL:555-0101
item2.X-ABLabel:old\, do not use
EMAIL;type=INTERNET;type=WORK:ann@example.com
ADR;type=HOME:;;1 Main St\nFlat 2;Leeds;;LS1;UK
BDAY;X-APPLE-OMIT-YEAR=1604:1604-03-04
END:VCARD
"""


def text_of(cards):
    return "".join(vcf.source(cards.encode(), "").pieces())


def test_androids_quoted_printable_is_decoded():
    assert reader.read(ANDROID.replace("\n", "\r\n").encode()).text == (
        "[Contacts: 1]\n\n[Contact] Jörg Müller\nName: family Müller; given Jörg\n"
        "Phone (cell, pref): +49 170 1234567\nNote: Да\n  нет\nPhoto: [not read]\n"
    )


def test_each_of_apples_labels_stays_with_its_field():
    assert text_of(APPLE).strip().split("\n") == [
        "[Contact] Dr. Ann Lee",
        "Name: family Lee; given Ann; prefix Dr.",
        "Organization: Smith, Jones; Co, Tax",
        "Phone (Assistant, pref): 555-0100",
        "Phone (old, do not use): 555-0101",
        "Email (work): ann@example.com",
        "Address (home): 1 Main St",
        "  Flat 2, Leeds, LS1, UK",
        "Birthday: month 03, day 04, year not known",
    ]


def test_a_damaged_card_is_shown_as_written_and_spoils_no_other():
    text = text_of(f"BEGIN:VCARD\nFN:Bo\nno colon\nEND:VCARD\n\ufeff{APPLE}BEGIN:VCARD\nFN:Cut")
    assert text.count("damaged or cut short") == 2
    assert all(part in text for part in ("no colon", "[Contact] Dr. Ann Lee", "FN:Cut"))


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("VERSION:2.1\nNOTE:C:\\temp\\new\\; old", "Note: C:\\temp\\new; old"),
        ("VERSION:3.0\nURL:http\\://a.example", "Url: http://a.example"),
        ('VERSION:4.0\nADR;LABEL="1 Main St, Leeds":;;;;;;', "Address: 1 Main St, Leeds"),
    ],
)
def test_each_version_is_read_by_its_own_rules(written, shown):
    assert shown in office.read(f"BEGIN:VCARD\n{written}\nEND:VCARD\n".encode(), "", 0).text
