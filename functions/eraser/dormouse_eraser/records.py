"""Takes texts out of stored records, and leaves their keys, ids and markup as they are."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from dormouse.forgetting import MARK
from dormouse.forgetting.phrases import Phrases
from dormouse.storage.table import Item

STRUCTURE = frozenset(
    {"action", "again", "approval", "author", "auto_seed_key", "cache_control", "call_id", "callback_data", "caller"}
    | {"cause", "choice", "conversation", "created_at", "creator", "cron", "cron_expr", "delay", "entries", "features"}
    | {"file_id", "fingerprint", "id", "job", "kind", "level", "life", "links", "local_time", "media_type", "mode"}
    | {"model", "notice", "offered", "origin", "outcome", "outside", "parent", "part", "profile", "ref", "refs"}
    | {"renew", "role", "settles", "signature", "skill", "source", "status", "stop_reason", "tap", "timezone", "to"}
    | {"tool", "tool_name", "tool_use_id", "tools", "trigger_at", "type", "unique_id", "unsupported", "usage", "who"}
    | {"effort", "zone", "done_calls", "done_tools", "rewound_by", "sentences", "server", "parameters", "replaces"}
)
"""The fields that our code reads. Any other is taken for text, so that a new field is forgotten too."""
WITH_TEXT_INSIDE = ("approval", "job")
"""Those of them that are an id in some records, and a record with text in others."""
PEOPLE = ("caller", "creator")
FREE_FORM = ("input", "arguments", "index", "changed")
"""The fields in which the keys are data too."""
VERSIONS = ("seen", "versions", "memory_versions")
"""The fields that give a version for each name. An entry may be missing, but its value must stay readable."""
HAS_OWN_NAME = frozenset({"user_id", "input", "arguments", "budget"})
"""A record with one of these fields is a person, a call or a job, whose `name` is no text."""
TAG = re.compile(r'(</?[a-z_]+(?: [a-z_]+="[^"<]*")*>)')
ATTRIBUTE = re.compile(r' ([a-z_]+)="([^"]*)"')
OWN_ATTRIBUTES = frozenset({"id", "user_id", "chat_id", "role", "time", "from", "type", "bytes", "seconds", "tool"})


@dataclass(frozen=True)
class Scrubber:
    """Returns copies of records with a mark in the place of each passage."""

    phrases: Phrases
    with_senders: bool = False
    """Whether senders' names count as text. Otherwise they stay, as Telegram would only send them again."""

    def attributes(self, item: Item, texts: Iterable[str] = (), records: Iterable[str] = ()) -> dict[str, str]:
        """Returns the new value of each attribute that changes, among plain `texts` and JSON `records`."""
        new = {name: self.phrases.remove_from(item[name]) for name in texts if name in item}
        new |= {name: self.json_text(item[name]) for name in records if name in item}
        return {name: value for name, value in new.items() if value != item[name]}

    def json_text(self, text: str, name: str = "") -> str:
        """Scrubs a record that is stored as JSON. One that was cut short is taken as text."""
        try:
            old = json.loads(text)
        except ValueError:
            return self.phrases.remove_from(text)
        new = self._free_form(old) if name in FREE_FORM else self.record(old)
        return text if new == old else dumps(new)

    def record(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.phrases.remove_from(value)
        if isinstance(value, list):
            return [self.record(each) for each in value]
        if not isinstance(value, dict):
            return value
        new = {name: self._field(value, name) for name in value}
        if "entities" in value and (new["text"], new["entities"]) != (value["text"], value["entities"]):
            new |= {"entities": [], "html": None}  # Their offsets count the old text.
        return new

    def _markup(self, text: str) -> str:
        """Scrubs a text that may be in the tags which the model is shown."""
        if not TAG.match(text):
            return self.phrases.remove_from(text)
        if not self.phrases.are_in(text):
            return text
        parts = TAG.split(text)
        parts[::2] = map(self.phrases.remove_from, parts[::2])
        parts[1::2] = (ATTRIBUTE.sub(self._attribute, tag) for tag in parts[1::2])
        return "".join(parts)

    def _attribute(self, found: re.Match[str]) -> str:
        if found[1] in OWN_ATTRIBUTES and not (self.with_senders and found[1] == "from"):
            return found[0]
        return f' {found[1]}="{self.phrases.remove_from(found[2])}"'

    def sender_name(self, name: str) -> str:
        return self.phrases.remove_from(name) if self.with_senders else name

    def _field(self, record: dict[str, Any], name: str) -> Any:
        value = record[name]
        if name in FREE_FORM:
            return self.json_text(value, name) if isinstance(value, str) else self._free_form(value)
        if name == "unsent":
            return [self.json_text(each) for each in value]
        if name in VERSIONS:
            return {key: each for key, each in value.items() if not self.phrases.are_in(f"{key} | {each}")}
        if name == "text" and record.get("type") == "text":
            return self._markup(value)
        if name == "content" and record.get("type") == "tool_result":  # Its tags are not ours.
            return self._result(value)
        if name in WITH_TEXT_INSIDE and isinstance(value, dict):
            return self.record(value)
        if name in STRUCTURE or (name == "name" and HAS_OWN_NAME & record.keys()):
            return self._structure(record, name)
        return self.record(value)

    def _structure(self, record: dict[str, Any], name: str) -> Any:
        """Returns a field that our code reads as it is, but for a sender's name in it."""
        value = record[name]
        if name in PEOPLE and isinstance(value, dict) and "name" in value:
            return value | {"name": self.sender_name(value["name"])}
        return self.sender_name(value) if name == "name" and "user_id" in record and value else value

    def _result(self, content: Any) -> Any:
        if isinstance(content, str):
            return self.phrases.remove_from(content)
        return [{**each, "text": self._result(each["text"])} if "text" in each else each for each in content]

    def _free_form(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._data_key(name): self._free_form(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self._free_form(each) for each in value]
        if isinstance(value, str):
            return self.phrases.remove_from(value)
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        return MARK if is_number and self.phrases.are_in(str(value)) else value

    def _data_key(self, name: str) -> str:
        """Scrubs a key, unless it may be a parameter's name."""
        return name if re.fullmatch(r"[a-z_]+", name) else self.phrases.remove_from(name)


def dumps(record: Any) -> str:
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))
