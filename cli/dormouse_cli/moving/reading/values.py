"""Takes values of the expected type from configuration and databases whose shape varies between versions."""

import math
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from dormouse.credentials.redaction import redact
from dormouse.text import well_formed

SECRET_NAME = re.compile(
    r"(?i)token|secret|pass(word|wd|phrase|\b)|pwd|api.?key|key$|auth(?!or\b)|credential|cookie|bearer|dsn"
)
TELEGRAM_ID = re.compile(
    r"(?i)(?:(?:tg|telegram|user|chat|group|direct|dm):)*(-?[1-9][0-9]{0,15})(?::(?:topic:)?([0-9]{1,10}))?"
)
LAST_SECOND = 7_258_118_400  # The year 2200.
MAX_DEPTH = 30


def at(value: Any, *keys: str) -> Any:
    """Returns what lies under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def mapping(value: Any, *keys: str) -> dict[str, Any]:
    found = at(value, *keys)
    return {str(key): each for key, each in found.items()} if isinstance(found, dict) else {}


def listing(value: Any, *keys: str) -> list[Any]:
    """Returns a list, which may also be written as one value or with commas."""
    found = at(value, *keys)
    if isinstance(found, str):
        return [each.strip() for each in found.split(",") if each.strip()]
    return found if isinstance(found, list) else [] if found is None else [found]


def text(value: Any, *keys: str) -> str:
    found = at(value, *keys)
    return well_formed(str(found)).strip() if isinstance(found, str | int | float) else ""


def number(value: Any, *keys: str) -> float | None:
    try:
        found = float(text(value, *keys))
    except ValueError:
        return None
    return found if math.isfinite(found) else None


def moment(value: Any) -> float | None:
    """Returns the timestamp of Unix seconds, milliseconds, or an ISO time, which is in UTC if it has no offset."""
    if (seconds := number(value)) is None:
        try:
            parsed = datetime.fromisoformat(text(value))
            seconds = (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            return None
    elif seconds > 10**11:
        seconds /= 1000
    return seconds if 1 <= seconds < LAST_SECOND else None


def telegram_chat(value: Any) -> tuple[int, int | None] | None:
    """Returns the chat and the topic in an address such as `telegram:-1005:topic:7`."""
    found = TELEGRAM_ID.fullmatch(text(value))
    return (int(found[1]), int(found[2]) if found[2] else None) if found else None


def message_text(content: Any) -> str:
    """Returns the words of a message that is a text or a list of blocks, with a note for each picture."""
    if not isinstance(content, list):
        return text(content)
    parts = (
        "[photo]" if text(block, "type").startswith("image") else text(block, "text") or text(block)
        for block in content
    )
    return "\n".join(filter(None, parts))


def secrets_in(value: Any, place: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yields the place and the value of each secret that is written out in a configuration."""
    if isinstance(value, dict | list) and depth < MAX_DEPTH:
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from secrets_in(each, f"{place}.{key}".lstrip("."), depth + 1)
    elif isinstance(value, str) and len(value) >= 8 and "${" not in value:
        name = place.rpartition(".")[2]
        is_named = SECRET_NAME.search(name) and not re.search(r"(?i)(file|path|env|url|mode|sessionKey|mainKey)$", name)
        is_variable = {"env", "headers"} & set(place.split(".")) and not re.search(r"[/\s]|@.*\.", value)
        if is_named or is_variable or redact(value) != value:
            yield place, value.removeprefix("Bearer ")
