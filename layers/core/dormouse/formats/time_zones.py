"""Finds IANA time zones from what people type: a zone's name, an offset, an abbreviation or a place."""

import re
import unicodedata
from datetime import timedelta
from functools import cache
from importlib.resources import files
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dormouse import clock
from dormouse.formats import places
from dormouse.formats.local_time import zone_label
from dormouse.formats.places import Place
from dormouse.formats.zone_names import REGIONS, ZONES_BY_OFFSET
from dormouse.i18n import times, tr, translatable
from dormouse.identity import Caller

MAX_NAME_LENGTH = 100
MAX_CHOICES = 12
CLEAR_LEAD = 16
"""How many times the likeliest place must outweigh one with other clocks, for that one not to be asked about."""
CLEAR_REGION_LEAD = 20
"""The same for the parts of one country or state. Spain is not asked about, and Brazil is."""
OFFERED_LEAD = 5000
ZONE_CITY_FACTOR = 2
"""How much more a city weighs if a zone is named after it."""
OFFSET = re.compile(r"(?:utc|gmt)? ?([+-]) ?([0-9]{1,2}?)(?:[:.h]?([0-5][0-9])|[.,](5|75))?(?: ?h| (?:utc|gmt))?")
FILLER = re.compile(
    r"^(?:i(?:['’]?m| am| live) )?in |\(us (?:&|and) canada\)|(?:市|时间|時間)$"
    r"|\b(?:standard|daylight|savings?|summer|winter|time ?zone|time|zone|city|state)\b"
)
ASSUMED = " (the owner's zone, assumed)"
ADVICE = translatable("Give a big city nearby, an IANA name such as Europe/Berlin, or an offset such as UTC+7.")


class UnknownZoneError(ValueError):
    """A name is not a time zone, or could be several. The message says what to give instead."""


class Choice(NamedTuple):
    """A zone that a name may stand for."""

    key: str
    place: str = ""
    """What the name was taken for, unless it was the zone's own."""

    def __str__(self) -> str:
        return f"{zone_label(self.key)} ({self.place})" if self.place else zone_label(self.key)

    @property
    def local_time(self) -> str:
        now = clock.utc_now().astimezone(ZoneInfo(self.key))
        return tr("{time} on {weekday}", time=f"{now:%H:%M}", weekday=times.weekday(now))


def find_zone(name: str) -> ZoneInfo:
    """Returns the one zone for a name, for callers that cannot ask. Raises `UnknownZoneError` if there is no such one.

    Of several, it takes the one that the time zone database has under that name.
    """
    found = choices(name)
    if len(found) == 1:
        return ZoneInfo(found[0].key)
    if key := _zone_cities().get(_as_key(name)):
        return ZoneInfo(key)
    listed = "; ".join(tr("{zone}, now {time}", zone=choice, time=choice.local_time) for choice in found)
    raise UnknownZoneError(
        tr('"{name}" could be several time zones. Give the one that is meant: {zones}.', name=name, zones=listed)
    )


def choices(name: str) -> list[Choice]:
    """Returns the zones that a name may well stand for, the likeliest first. Raises `UnknownZoneError` if none."""
    if len(name) > MAX_NAME_LENGTH:
        problem = tr("A time zone's name has {limit} characters at most.", limit=MAX_NAME_LENGTH)
        raise UnknownZoneError(f"{problem} {tr(ADVICE)}")
    text = " ".join(re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", name)).lower().split())
    text = text.strip(" .!\"'`“”<>")
    if "/" in text and (key := _zones().get(_as_key(text))):
        return [Choice(key)]
    if found := _by_offset(text) or _by_name(text):
        return found[:MAX_CHOICES]
    raise UnknownZoneError(tr('"{name}" is not a time zone or a place that I know.', name=name) + f" {_hint(text)}")


def is_key(name: str) -> bool:
    """Returns whether a name is an IANA zone's, to the letter."""
    return _zones().get(name.lower()) == name


def of(caller: Caller) -> ZoneInfo:
    """Returns the zone in which times are read and shown for a person. `describe` says if it is not their own."""
    return ZoneInfo(caller.timezone or "UTC")


def describe(caller: Caller) -> str:
    """Returns the name of the zone that `of` gives."""
    label = times.zone_name(caller.timezone)
    return tr("{zone} (the owner's zone, assumed)", zone=label) if caller.is_zone_assumed else label


def is_fixed(key: str) -> bool:
    """Returns whether a zone is a bare offset, and not a place."""
    return key.startswith("Etc/") or key in ("UTC", "GMT", "EST", "MST")


def as_meant(stored: str) -> str:
    """Returns the zone that a stored one stands for.

    Earlier releases stored EST as typed, which is an hour off all summer. MST stays, since it is right in Arizona.
    """
    return "America/New_York" if stored == "EST" else stored


def _by_offset(text: str) -> list[Choice]:
    # Windows and calendars show a zone as "(UTC+01:00) Amsterdam, Berlin", of which the places say more.
    if listed := re.fullmatch(r"\((?:utc|gmt)[^)]*\) ?([^,]+).*", text):
        return _by_name(listed[1])
    if not (found := OFFSET.fullmatch(text)):
        return []
    sign, hours, minutes = found[1], int(found[2]), found[3] or {"5": "30", "75": "45"}.get(found[4], "00")
    if minutes == "00":
        key = _zones().get(f"etc/gmt{-int(f'{sign}{hours}'):+}") if hours else "UTC"
    else:
        key = ZONES_BY_OFFSET.get(f"{sign}{hours}:{minutes}")
    if not key:
        raise UnknownZoneError(
            tr("No time zone is at UTC{offset}.", offset=f"{sign}{hours}:{minutes}") + f" {tr(ADVICE)}"
        )
    return [Choice(key, "" if minutes == "00" else f"UTC{sign}{hours}:{minutes}")]


def _by_name(text: str) -> list[Choice]:
    short = FILLER.sub("", text).strip()
    word = places.spelling(short)
    regions = [Choice(key, place if key != "UTC" else "") for place, key, names in REGIONS if word in names.split()]
    if regions and text != "gmt standard time":  # That is Windows's name for British time.
        return regions
    if found := places.named(text) or places.named(short):
        return _likely(found)
    if key := _zone_cities().get(_as_key(short)):
        return [Choice(key)]
    if "/" in text:  # A city that has no zone of its own, as in Asia/Mumbai.
        area, _, city = text.rpartition("/")
        in_area = [each for each in places.named(city) if each.zone.lower().startswith(area + "/")]
        return _likely([each for each in in_area if each.is_called(city)])
    return _likely(places.qualified(short.replace("(", ",")))


def _likely(found: list[Place]) -> list[Choice]:
    """Returns a choice for each set of places whose clocks agree, unless another outweighs it by far."""
    groups: dict[tuple[timedelta | None, ...], list[Place]] = {}
    year = {zone: _offsets(zone) for zone in {place.zone for place in found}}
    for place in sorted(found, key=_weight, reverse=True):
        groups.setdefault(year[place.zone], []).append(place)
    # The parts of one country add up, and places that only share a name do not.
    totals = [(sum(_weight(p) for p in group if p.path == group[0].path), group[0]) for group in groups.values()]
    ranked = sorted(totals, reverse=True)
    if len(ranked) > 1:
        (most, first), (next_most, _) = ranked[:2]
        is_split = any(place.path == first.path for _, place in ranked[1:])
        if most >= next_most * (CLEAR_REGION_LEAD if is_split else CLEAR_LEAD):
            return [Choice(first.zone, tr("most of {place}", place=first.label) if is_split else first.label)]
    # Once there is a question, the smaller places are offered too.
    return [Choice(place.zone, place.label) for weight, place in ranked if weight * OFFERED_LEAD >= ranked[0][0]]


def _weight(place: Place) -> float:
    names_zone = place.is_called(place.zone.rpartition("/")[2])
    return place.weight * ZONE_CITY_FACTOR if names_zone and not place.is_region else place.weight


def _offsets(key: str) -> tuple[timedelta | None, ...]:
    """Returns a zone's offsets on each day of the coming year."""
    zone, now = ZoneInfo(key), clock.utc_now().replace(hour=12, minute=0)
    return tuple((now + timedelta(days)).astimezone(zone).utcoffset() for days in range(366))


def _hint(text: str) -> str:
    area, _, name = text.partition(",")[0].rpartition("/")
    near = name if places.named(name) else places.similar(name)
    if not near:
        return tr(ADVICE)
    found = _likely(places.named(near))
    if len(found) > 1:
        return tr("Did you mean {name}?", name=near.title())
    return tr("Did you mean {name}?", name=found[0].key if area else found[0].place)


def _as_key(name: str) -> str:
    return re.sub(" ?/ ?", "/", name.strip().lower()).replace(" ", "_")


@cache
def _zones() -> dict[str, str]:
    """Returns the IANA names by their lower case."""
    return {name.lower(): name for name in files("tzdata").joinpath("zones").read_text().split() if name != "Factory"}


@cache
def _zone_cities() -> dict[str, str]:
    """Returns the IANA names by their last part."""
    names = [name for name in sorted(_zones().values()) if not name.startswith("Etc/")]
    return {name.rpartition("/")[2].lower(): name for name in names}
