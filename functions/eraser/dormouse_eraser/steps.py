"""Takes texts out of one step of a journal, so that it still reads as a step and keeps its marks."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from dormouse.messaging.block_keys import key_of
from dormouse_eraser.records import dumps
from dormouse_eraser.search import Search

Json = dict[str, Any]

INSTRUCTIONS = "\n\n# Your owner's instructions\n"
NO_PICTURE = {"type": "text", "text": "[A picture was removed.]"}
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
                if self.search.phrases.are_in(dumps(block)) and self._is_reached(step, block, is_copy=level != "own"):
                    block.update(self.search.scrubber.record(block))
            return step
        new: Json = self.search.scrubber.record(step)
        for was, now in zip(_blocks(step), _blocks(new), strict=True):
            if was != now and (call := self._call_behind(step, was)):
                self.search.discard_files_of_call(self.scope, call[0], dumps(call[1]), _text_of(was))
        for was_together, together in zip(_groups(step), _groups(new), strict=True):
            self._drop_pictures(was_together, together)
        return new

    def _is_reached(self, step: Json, block: Json, *, is_copy: bool) -> bool:
        """Returns whether a block is a copy from other chats or, if not `is_copy`, the person's own message."""
        text = block.get("text", "")
        if not is_copy:
            return bool(re.match(rf'<(?:msg|edit) [^>]*user_id="{self.search.reach.request.caller.user_id}"', text))
        call = self._call_behind(step, block)
        return call is not None and self.search.reach.may_have_copied(call[0], dumps(call[1]), _text_of(block))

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
