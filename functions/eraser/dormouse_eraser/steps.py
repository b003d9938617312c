"""Takes texts out of one step of a journal, so that it still reads as a step and keeps its marks."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from dormouse.messaging import history
from dormouse.messaging.block_keys import key_of
from dormouse_eraser.records import dumps
from dormouse_eraser.search import Search

Json = dict[str, Any]

INSTRUCTIONS = "\n\n# Your owner's instructions\n"
NO_PICTURE = {"type": "text", "text": "[A picture was removed.]"}
SAID = re.compile(r'(<said id="(\d+)"[^>]*>)([^<]*)')
FILE_PATH = re.compile(r'path="([^"]+)"')


@dataclass(frozen=True)
class StepScrubber:
    """Scrubs the steps of one conversation, as far as the request reaches in its scope."""

    search: Search
    scope: int
    step_at: Callable[[int], Json]

    def scrub(self, body: str) -> str:
        """Returns a step's new JSON, or `body` itself if it does not hold the text."""
        try:
            old = json.loads(body)
        except ValueError:
            return self.search.phrases.remove_from(body) if self.search.reach.level(self.scope) == "all" else body
        new = self._scrubbed(json.loads(body))
        if new == old:
            return body
        if new.get("kind") == "answer":  # A signature holds the whole of its thinking, encrypted.
            new["content"] = [block for block in new["content"] if "thinking" not in block["type"]]
        if new.get("kind") == "stretch":
            keys = {key_of(was): key_of(now) for was, now in zip(_blocks(old), _blocks(new), strict=True)}
            new["outside"] = sorted({keys.get(key, key) for key in old.get("outside", ())})
            new["turn_times"] = {keys.get(key, key): at for key, at in old.get("turn_times", {}).items()}
        return dumps(new)

    def _scrubbed(self, step: Json) -> Json:
        level = self.search.reach.level(self.scope)
        if level == "prompt":
            for block in step.get("system", ()):
                fixed, heading, instructions = block["text"].partition(INSTRUCTIONS)
                block["text"] = fixed + heading + self.search.phrases.remove_from(instructions)
            return step
        if level in ("own", "copies"):
            for block in _blocks(step):
                if self.search.phrases.are_in(dumps(block)):
                    block.update(self._without_own_words(block) if level == "own" else self._without_copy(step, block))
            return step
        new: Json = self.search.scrubber.record(step)
        for was, now in zip(_blocks(step), _blocks(new), strict=True):
            if was != now and (call := self._call_behind(step, was)):
                self.search.discard_files_of_call(self.scope, call[0], dumps(call[1]), _text_of(was))
        for was_together, together in zip(_groups(step), _groups(new), strict=True):
            self._drop_pictures(was_together, together)
        return new

    def _without_own_words(self, block: Json) -> Json:
        """Scrubs the person's messages in a block: one to the bot, or those that it overheard or recalled."""
        text, user_id = block.get("text", ""), self.search.reach.request.caller.user_id

        def scrubbed(said: re.Match[str]) -> str:
            if (new := self.search.phrases.remove_from(said[3])) == said[3]:
                return said[0]
            found = (history.find(chat, int(said[2])) for chat in self.search.request_chats(self.scope))
            is_own = any(each and each.direction == "in" and each.user_id == user_id for each in found)
            return said[1] + new if is_own else said[0]

        if re.match(rf'<(?:msg|edit) [^>]*user_id="{user_id}"', text):
            return dict(self.search.scrubber.record(block))
        return {**block, "text": SAID.sub(scrubbed, text)} if text else block

    def _without_copy(self, step: Json, block: Json) -> Json:
        """Scrubs a block of the owner's if it is a result that may have come from the person's chat."""
        call = self._call_behind(step, block)
        is_copy = call and self.search.reach.may_have_copied(call[0], dumps(call[1]), _text_of(block))
        return dict(self.search.scrubber.record(block)) if is_copy else block

    def _call_behind(self, step: Json, block: Json) -> tuple[str, Any] | None:
        """Returns the tool and the arguments of the call whose result a block is, if it is one and they are kept."""
        for outcome in step.get("outcomes", ()):
            if outcome["block"] is block:
                seq, _, place = outcome["ref"].partition("-")
                calls = _calls(self.step_at(int(seq)))[int(place) :]
                return calls[0] if calls else None
        uses = (each for each in _blocks(step) if each["type"] == "tool_use" and each["id"] == block.get("tool_use_id"))
        return next(((use["name"], use["input"]) for use in uses), None)

    def _drop_pictures(self, old: list[Json], new: list[Json]) -> None:
        """Replaces each picture that follows the text, or the name of a file that goes: it may show the text."""
        is_suspect = False
        for was, now in zip(old, new, strict=True):
            if was["type"] in ("image", "document"):
                if is_suspect:
                    now.clear()
                    now.update(NO_PICTURE)
                continue
            paths = FILE_PATH.findall(was.get("text", ""))
            is_suspect = was != now or any(self.search.is_doomed(self.scope, path) for path in paths)
            if is_suspect and isinstance(now.get("content"), list):
                now["content"] = [NO_PICTURE if each["type"] == "image" else each for each in now["content"]]


def _groups(step: Json) -> Iterator[list[Json]]:
    """Yields the step's content blocks, in the lists in which the model is shown them."""
    yield step.get("content") or []
    for message in step.get("history", ()):
        yield message["content"]
    for outcome in step.get("outcomes", ()):
        yield [outcome["block"], *outcome.get("pictures", ())]


def _blocks(step: Json) -> Iterator[Json]:
    return (block for group in _groups(step) for block in group)


def _calls(step: Json) -> list[tuple[str, Any]]:
    if "approval" in step:
        return [(call["name"], call["arguments"]) for call in step["approval"]["calls"]]
    return [(block["name"], block["input"]) for block in _blocks(step) if block["type"] == "tool_use"]


def _text_of(block: Json) -> str:
    content = block.get("content") or block.get("text") or ""
    return content if isinstance(content, str) else "\n".join(each.get("text", "") for each in content)
