"""Describes in words the parts of a message that are neither its text nor its file, such as a poll or a location.

Every field is described unless it is listed as ignored, so one that Telegram adds later reaches the model too.
"""

from collections.abc import Container
from typing import Any

from dormouse.formats.local_time import local_time
from dormouse.reading import marks
from dormouse_webhook.marked_text import Json, Marker, name_of

LIVE_LOCATION = "live location"
UNTIL_STOPPED = 0x7FFFFFFF
IGNORED_INSIDE = frozenset(
    {
        # Ids, which mean something only to Telegram or another service.
        *("id", "persistent_id", "file_id", "file_unique_id", "custom_emoji_id", "icon_custom_emoji_id"),
        *("foursquare_id", "google_place_id", "start_parameter", "giveaway_message_id", "callback_data"),
        # How it looks.
        *("width", "height", "length", "thumbnail", "cover", "qualities", "file_size", "mime_type", "style"),
        *("is_animated", "is_video", "set_name", "premium_animation", "mask_position", "needs_repainting"),
    }
)
"""The fields of the types inside a message that are left out on purpose."""
UNOPENED = frozenset({"photo", "live_photo", "animation", "audio", "video", "voice_note", "document"})
"""The fields that hold a file. Only a message's own file is fetched, and not one inside a poll or a rich message."""
RENAMED = {
    "horizontal_accuracy": "accuracy in metres",
    "heading": "heading in degrees",
    "proximity_alert_radius": "alert radius in metres",
    "total_amount": "price in the currency's smallest unit",
    "duration": "seconds",
    "open_period": "open for seconds",
}


def describe(kind: str, value: Any, marker: Marker) -> str:
    """Returns a field as `kind (name: value; …)`, or as `kind: value` if it has no fields of its own."""
    label = kind.replace("_", " ")
    if not isinstance(value, dict):
        return label if value is True else f"{label}: {_value(kind, value, marker)}"
    if _is_sender(kind, value):
        return f"{label}: {name_of(value)}"
    if kind in ("story", "reply_to_story", "paid_media"):
        label += ", which you cannot open"
    elif kind == "poll":
        value = _poll(value, marker)
    elif kind == "checklist":
        value = _checklist(value, marker)
    details = facts(value, marker, ("type",) if kind == "sticker" else ())
    return f"{label} ({details})" if details else label


def live_location(location: Json, marker: Marker, *, began: int, at: int | None) -> str:
    """Describes a live location's position at the time `at`. One with no `live_period` is no longer shared."""
    if not (period := location.get("live_period")):
        state = "sharing has ended, and this was the last position"
    else:
        end = "they stop it" if period >= UNTIL_STOPPED else local_time(began + period, marker.zone)
        state = f"as of {local_time(at, marker.zone) if at else 'an unknown time'}; shared until {end}"
    return f"{LIVE_LOCATION} ({facts(location, marker, ('live_period',))}; {state})"


def facts(fields: Json, marker: Marker, without: Container[str] = ()) -> str:
    """Returns an object's fields as `name: value; …`. A text gets its marks, and a flag that is off is left out."""
    said = []
    for name, value in fields.items():
        if name in IGNORED_INSIDE or name in without or name.endswith("_entities") or value is None or value is False:
            continue
        if value is True:
            said.append(name)
        elif f"{name}_entities" in fields:
            said.append(f"{name}: {_text(fields, name, marker)}")
        elif value or not name.endswith("_date"):
            said.append(f"{RENAMED.get(name, name)}: {_value(name, value, marker)}")
    return "; ".join(said).replace(": \n", ":\n")


def _value(name: str, value: Any, marker: Marker) -> str:
    if name in UNOPENED and isinstance(value, dict | list):
        details = facts(value, marker, ("photo",)) if isinstance(value, dict) else ""
        return f"a file that you cannot open ({details})" if details else "a file that you cannot open"
    if isinstance(value, list):
        return ", ".join(_value(name, each, marker) for each in value)
    if isinstance(value, dict):
        return name_of(value) if _is_sender(name, value) else f"({facts(value, marker)})"
    if name.endswith("_date") and isinstance(value, int):
        return local_time(value, marker.zone)
    return f"{value:.6f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)


def _is_sender(name: str, value: Json) -> bool:
    """Returns whether a field holds a User or a Chat, of which only the name is shown."""
    return name.endswith(("chat", "chats", "user", "winners", "bot")) and bool(name_of(value))


def _text(fields: Json, name: str, marker: Marker) -> str:
    return marker.with_entities(fields[name], fields.get(f"{name}_entities") or ())


def _poll(poll: Json, marker: Marker) -> dict[str, Any]:
    """Returns a poll's fields, with each option as one text that has its votes."""
    correct = poll.get("correct_option_ids") or ()
    options = []
    for index, option in enumerate(poll["options"]):
        count = option.get("voter_count")
        notes = [
            "" if count is None else f"{count} vote{'' if count == 1 else 's'}",
            "the correct answer" if index in correct else "",
            facts(option, marker, ("text", "voter_count")),
        ]
        note = "; ".join(filter(None, notes))
        text = _text(option, "text", marker)
        text = f'"{text}"' if "," in text else text  # Commas also part the options.
        options.append(text + (f" [{note}]" if note else ""))
    shown = {**poll, "options": options, "correct_option_ids": None}
    if poll.get("type") == "quiz" and not correct:
        shown["correct answer"] = "not told to bots"
    if poll.get("total_voter_count") and not any(option.get("voter_count") for option in poll["options"]):
        hidden = [option | {"voter_count": None} for option in poll["options"]]  # Telegram gives 0 for unknown.
        shown = _poll({**poll, "options": hidden, "total_voter_count": 0}, marker)
        shown |= {"total_voter_count": poll["total_voter_count"], "votes for each option": "not told to bots"}
    return shown


def _checklist(checklist: Json, marker: Marker) -> dict[str, Any]:
    """Returns a checklist's fields, with its tasks last and one to a line."""
    lines = ""
    for task in checklist["tasks"]:
        is_done = any(task.get(name) for name in ("completed_by_user", "completed_by_chat", "completion_date"))
        note, text = facts(task, marker, ("text",)), _text(task, "text", marker).replace("\n", " / ")
        lines += f"\n{marks.checkbox(is_done)} {text}" + (f" ({note})" if note else "")
    return {name: value for name, value in checklist.items() if name != "tasks"} | {"tasks": f"{lines}\n"}
