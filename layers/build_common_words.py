# /// script
# dependencies = ["wordfreq==3.1.1", "faker==37.1.0"]
# ///
"""Builds the list that `dormouse.formats.short_answers` reads: `uv run layers/build_common_words.py`.

It holds common words that are neither someone's first name nor a large place.
"""

import gzip
import importlib
import pkgutil
import sys
from pathlib import Path

from faker.providers import person
from wordfreq import get_frequency_dict

sys.path.insert(0, str(Path(__file__).parent / "core"))
from dormouse.formats import places

TARGET = places.INDEX.with_name("common_words.txt.gz")
LANGUAGES = ("en", "de", "es", "ru")
LEAST_FREQUENCY = 3e-6
LEAST_PLACE_WEIGHT = 2e7  # About that of a town of 50,000 people which has 20 names.
NICKNAMES = """саша маша даша паша миша гриша лёша леша алёша алеша серёжа сережа дима вова володя ваня петя коля толя
    костя витя женя юра боря стас слава макс оля аня таня катя настя лена света наташа ира юля люда надя галя лиза соня
    raj"""
ZONES = "utc gmt pacific mountain atlantic mez mesz msk мск"


def first_names() -> set[str]:
    """Returns the first names of all of Faker's locales."""
    names = set(NICKNAMES.split())
    for locale in pkgutil.iter_modules(person.__path__):
        provider = importlib.import_module(f"{person.__name__}.{locale.name}").Provider
        for field, listed in vars(provider).items():
            if field.startswith("first_") and isinstance(listed, tuple | list | dict):
                names |= {name.casefold() for name in listed if isinstance(name, str)}
    return names


def main() -> None:
    words = {
        word
        for language in LANGUAGES
        for word, frequency in get_frequency_dict(language, "small").items()
        if frequency >= LEAST_FREQUENCY and word.isalpha() and len(word) > 2
    }
    kept = (
        word
        for word in sorted(words - first_names() - set(ZONES.split()))
        if not any(place.is_region or place.weight >= LEAST_PLACE_WEIGHT for place in places.named(word))
    )
    TARGET.write_bytes(gzip.compress("\n".join(["", *kept, ""]).encode(), mtime=0))


if __name__ == "__main__":
    main()
