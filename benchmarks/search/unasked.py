"""Measures how often recall without being asked fires on a conversation, and on small talk."""

from pathlib import Path

from dormouse import clock
from dormouse.identity import Caller, Conversation, Role
from dormouse.messaging.entry import InboxEntry, MessageContent
from dormouse.search import catch_up, passages, snapshots
from dormouse_agent.adapters.recall import topic
from dormouse_agent.adapters.recall.in_view import InView
from dormouse_agent.adapters.recall.search import Search

SMALL_TALK = Path(__file__).with_name("small_talk.txt").read_text(encoding="utf-8").splitlines()
"""Model-written lines, none of which needs anything recalled."""


def recalled(chat_id: int, texts: list[str]) -> list[list[str]]:
    """Returns the ids of the messages that each text recalls, when the chat's first speaker says it after /new."""
    snapshot, caller = snapshots.blank(str(chat_id)), Caller(user_id=1, name="", role=Role.MEMBER)
    catch_up.run(snapshot, [chat_id], float("inf"))
    passages.index(snapshot.db, float("inf"))
    said, where = MessageContent(message_id=2**40), Conversation(chat_id=chat_id)
    entry = InboxEntry(id="", at=0, received=clock.now(), kind="message", conversation=where, caller=caller, said=said)
    searches = (Search(entry, topic.words_of(text), InView([], text)) for text in texts)
    return [[str(hit.message_id) for hit in each.in_history(snapshot.db)] if each.words else [] for each in searches]
