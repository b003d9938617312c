"""A text that only resembles another format is read as it was written."""

import pytest

from dormouse.reading import reader

PATCH = f"From {'a1' * 20} Mon Sep 17 00:00:00 2001\nFrom: A <a@b.example>\nMIME-Version: 1.0\n\n-old\n+new\n"


@pytest.mark.parametrize(
    "text",
    [
        PATCH,
        "Received: from shop.example 2 boxes\n\nOne is damaged",
        "Content-Type: multipart/form-data is what you send\n\nNotes",
        "Message-ID: <a@b.example> was lost\nPlease look",
        "From Anna Mon Jan 5 10:30\nTodo: buy milk",
        "12:00:00 started\nMIME-Version: 1.0 is not supported",
        "name: upload\ncontent-transfer-encoding: base64",
        "<meta charset=utf-8>\n\n# Title\n\n```\nx<y\n```",
        "<div>\n<table><tr><td>Logo</td></tr></table></div>\n\nTitle\n=====\n- a\n- b",
        "<head> is the tag that holds a title",
        "<html>\n<?php echo $total; ?>\n</html>",
        "<!DOCTYPE html>\n{% if a<b %}Less{% endif %}",
        "BEGIN:VCALENDAR is the first line.\nMore notes",
        "BEGIN:VCARD,count\n1,2",
    ],
)
def test_it_is_shown_whole(text):
    assert reader.read(text.encode()).text.partition("\n")[2] == text
