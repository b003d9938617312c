"""Tells a typed name or city from a message that is meant for the model. What is in doubt is not an answer."""

import gzip
import re
from functools import cache
from pathlib import Path

from dormouse.formats import places, time_zones
from dormouse.formats.languages import english, stop_words

COMMON_WORDS = Path(__file__).with_name("common_words.txt.gz")
"""Common words that are neither first names nor large places. `layers/build_common_words.py` builds it."""
MAX_CHARS = 60
MAX_NAME_WORDS = 3
MAX_UNSPACED_NAME = 4
SKIPS = "skip later no nope nein später überspringen omitir saltar нет пропустить позже 跳过"
GREETINGS = """hi hello hey hiya yo there good morning afternoon evening dormouse bot start test hallo moin servus guten
    tag morgen abend hola buenas buenos días tardes привет здравствуй здравствуйте добрый день 你好 您好 嗨 bonjour
    salut ciao olá oi"""
TALK = """ok okay yes yeah yep sure thanks thank thx please cool nice great fine wow hm hmm huh lol bye stop cancel wait
    help weather news time date today tomorrow joke jokes translate remind reminder reminders search find tell show
    give make write set add send call play check explain summarize define calculate convert plan book order buy read
    open list mail email calendar settings status commands menu language english back later soon maybe whatever anything
    tonight now monday tuesday wednesday thursday friday saturday sunday
    ja danke bitte hilfe wetter nachrichten witz uhrzeit übersetze erinnere suche zeig deutsch was wie wer wo wann warum
    sí si vale gracias ayuda clima tiempo noticias chiste hora traduce recuérdame busca español qué cómo quién dónde
    да ок спасибо помощь помоги погода новости анекдот время переведи напомни найди расскажи русский что как кто где"""
"""Words of small talk and of requests. A message with one of them, or with a greeting, is no name."""
NAME_INTRODUCTION = re.compile(
    r"(?:(?:please|just|you can) )?(?:call me|my name is|my name['’]s|ich heiße|nenn mich|me llamo|llámame|меня зовут"
    r"|зови меня) |我叫|叫我|(?P<vague>i['’]?m|i am|it['’]s|ich bin|soy) ",
    re.IGNORECASE,
)
PLACE_INTRODUCTION = re.compile(
    r"(?:(?:i['’]?m|i am|i live|ich bin|ich wohne) )?(?:in|from) |(?:estoy|vivo) en |我在", re.IGNORECASE
)
NAME_WORD = re.compile(r"[^\W\d_]+(?:[-'’][^\W\d_]+)*\.?")
UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]")
UNSPACED_TALK = re.compile("[吗呢么什怎几哪谁你我请帮谢好的是]|天气|新闻|提醒|翻译|笑话|时间")
QUESTION_MARKS = frozenset("?？¿؟\n")


def is_greeting(text: str) -> bool:
    """Returns whether a message only says hello."""
    return set(_words(text)) <= set(GREETINGS.split())


def is_skip(text: str) -> bool:
    return _bare(text).lower() in SKIPS.split()


def name_in(text: str, known_as: str = "") -> str | None:
    """Returns the name that a message gives, such as `Ada` for "call me Ada", or None if it may mean something else.

    A common word is a name only after words such as "call me", or if it is part of `known_as`.
    """
    bare = _bare(text)
    introduction = NAME_INTRODUCTION.match(bare)
    name = bare[introduction.end() :] if introduction else bare
    parts = name.split()
    if not 0 < len(parts) <= MAX_NAME_WORDS or not all(map(NAME_WORD.fullmatch, parts)) or _has_talk(name):
        return None
    if UNSPACED.search(name):
        return name if len(name) <= MAX_UNSPACED_NAME and not UNSPACED_TALK.search(name) else None
    if not introduction or introduction["vague"]:
        # A phone gives any first word a capital, so only a later word's shows a name: "Mary Jane", but "Mary called".
        later = parts if introduction else parts[1:]
        is_ordinary = is_common(parts[0]) and parts[0].lower() not in _words(known_as)
        if is_ordinary or not all(part[0].isupper() for part in later):
            return None
    return None if set(_words(name)) & stop_words.of("english") - {"will", "may"} else name


def place_in(text: str) -> str | None:
    """Returns the place or zone that a message is, or a near miss of one, or None if it may mean something else."""
    bare = _bare(text)
    place = bare[found.end() :] if (found := PLACE_INTRODUCTION.match(bare)) else bare
    if set(_words(place)) <= {*GREETINGS.split(), *TALK.split(), *stop_words.of("english")}:
        return None
    if not found and is_common(place):
        return None
    first, comma, _ = place.partition(",")
    if comma and (_has_talk(first) or not places.named(first)):  # As in "Cheap flights, Paris".
        return None
    try:
        time_zones.choices(place)
    except time_zones.UnknownZoneError:
        return place if not english.is_word(place.lower()) and places.similar(place) else None
    return place


def _bare(text: str) -> str:
    """Returns a text without the signs at its end, or nothing if it is long or asks something."""
    if len(text) > MAX_CHARS or QUESTION_MARKS & set(text):
        return ""
    return " ".join(text.split()).rstrip(".!。！ ")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def is_common(word: str) -> bool:
    return f"\n{word.casefold()}\n".encode() in _common_words()


@cache
def _common_words() -> bytes:
    return gzip.decompress(COMMON_WORDS.read_bytes())


def _has_talk(text: str) -> bool:
    return not {*GREETINGS.split(), *TALK.split()}.isdisjoint(_words(text))
