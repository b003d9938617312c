import asyncio
from collections import OrderedDict

import pytest

from dormouse.identity import Conversation
from dormouse_agent.adapters.stores import journal
from dormouse_agent.turn.steps import Note, Stretch
from dormouse_cli.connection import Connection

STRETCH = Stretch(fingerprint="f", model="m", features=(), system=[], tools=[])


@pytest.fixture
def opened(bot, monkeypatch):
    monkeypatch.setattr(journal, "_warm", OrderedDict())
    monkeypatch.setattr(journal, "WARM_BYTES", 10_000)
    with Connection.to(bot.stack.server.port, None).attached():
        monkeypatch.setenv("DORMOUSE_JOURNAL_TABLE", bot.stack.template.name("JournalTable"))

        def open_and_append(chat_id, *steps):
            found = journal.open_journal(Conversation(chat_id=chat_id))
            for step in steps:
                asyncio.run(found.append(step))
            return found

        yield open_and_append


def test_twenty_small_journals_stay_in_memory(opened):
    first = [opened(chat_id, Note(reason="x")) for chat_id in range(1, 21)]
    assert all(opened(chat_id) is each for chat_id, each in enumerate(first, 1))


def test_a_large_journal_stays_only_until_another_is_opened_or_its_stretch_ends(opened):
    large = opened(1, STRETCH, Note(reason="x" * 10_000))
    assert opened(1) is large
    opened(2, STRETCH)
    read_again = opened(1)
    assert read_again is not large
    assert read_again.size == large.size
    opened(1, STRETCH)
    opened(2)
    assert opened(1) is read_again
