"""The model stand-in's prompt cache: which markers the API accepts, and how it bills a request's input."""

import json
from itertools import accumulate, pairwise

from dormouse import clock
from tests.support import model_rules as rules
from tests.support.model_rules import require

SECONDS = {"5m": 300, "1h": 3600}
MAX_MARKERS = 4
LOOKBACK = 20
"""How many blocks a marker looks at for an entry, its own included."""
SMALLEST = {"claude-haiku-4-5": 4096}
USUAL_SMALLEST = 1024


def markers(request, blocks):
    """Returns the lifetime that each marker asks for, by its block's place. Raises `Rejected` as the API would."""
    found = [(place, block["cache_control"]) for place, block in enumerate(blocks) if "cache_control" in block]
    for place, _ in found:
        require(blocks[place].get("type") != "thinking", "thinking.cache_control: Extra inputs are not permitted")
    if "cache_control" in request:
        found.append((len(blocks) - 1, request["cache_control"]))
    count = len(found)
    require(count <= MAX_MARKERS, f"A maximum of 4 blocks with cache_control may be provided. Found {count}.")
    for _, marker in found:
        is_known = marker.get("type") == "ephemeral" and marker.keys() <= {"type", "ttl"}
        require(is_known, "cache_control: Input should be of type 'ephemeral'")
        require(marker.get("ttl", "5m") in SECONDS, "cache_control.ephemeral.ttl: Input should be '5m' or '1h'")
    lifetimes = [(place, SECONDS[marker.get("ttl", "5m")]) for place, marker in found]
    for (place, earlier), (next_place, later) in pairwise(lifetimes):
        require(later <= earlier, "A ttl='1h' cache_control block must not come after a ttl='5m' cache_control block.")
        require(place != next_place or later == earlier, "The last block's cache_control has another ttl.")
    return dict(lifetimes)


class PromptCache:
    """Entries by the prefix that they hold. A read starts an entry's own lifetime again, and never makes it longer."""

    def __init__(self):
        self._entries = {}

    def use(self, request):
        """Returns the input part of a request's `usage`, and updates the entries."""
        parts, now = list(rules.prefix(request)), clock.now()
        blocks = [block for block, _, _ in parts]
        ends = list(accumulate(_tokens(block, request) for block in blocks))
        smallest = SMALLEST.get(request["model"], USUAL_SMALLEST)
        marked = {place: seconds for place, seconds in markers(request, blocks).items() if ends[place] >= smallest}
        keys = _keys(request, [after for _, _, after in parts])
        self._entries = {key: entry for key, entry in self._entries.items() if entry[0] > now}
        looked_at = (range(place, max(place - LOOKBACK, -1), -1) for place in marked)
        hits = {next((place for place in places if keys[place] in self._entries), -1) for places in looked_at} - {-1}
        written = {place: seconds for place, seconds in marked.items() if place > max(hits, default=-1)}
        for place, seconds in ({place: self._entries[keys[place]][1] for place in hits} | written).items():
            self._entries[keys[place]] = (now + seconds, seconds)
        read = max((ends[place] for place in hits), default=0)
        hour = max((ends[place] for place in written if written[place] == SECONDS["1h"]), default=read)
        cached = max((ends[place] for place in written), default=read)
        return {
            "input_tokens": ends[-1] - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
            "cache_creation": {"ephemeral_1h_input_tokens": hour - read, "ephemeral_5m_input_tokens": cached - hour},
        }


def _keys(request, digests):
    """Returns the key of the prefix that ends with each block. The messages' keys depend on these settings too."""
    settings = json.dumps([request.get(name) for name in ("thinking", "output_config", "tool_choice")], sort_keys=True)
    first_message = len(digests) - sum(len(rules.blocks_of(each["content"])) for each in request["messages"])
    return [(request["model"], place >= first_message and settings, digest) for place, digest in enumerate(digests)]


def _tokens(block, request):
    """Returns a block's tokens. A reference to a deferred tool counts as that tool's definition."""
    inner = rules.blocks_of(block.get("content", [])) if block.get("type") == "tool_result" else []
    loaded = {part["tool_name"] for part in inner if part["type"] == "tool_reference"}
    bare = {name: value for name, value in block.items() if name != "cache_control"}
    return rules.tokens(bare) + sum(rules.tokens(tool) for tool in request.get("tools", ()) if tool["name"] in loaded)
