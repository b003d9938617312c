# /// script
# dependencies = ["wordfreq==3.1.1"]
# ///
"""Builds the list that `dormouse.formats.languages.english` reads: `uv run layers/build_english_words.py`.

The words are SCOWL's, from Debian's wamerican and wamerican-small in /usr/share/dict, or in a folder that is given.
"""

import gzip
import sys
from pathlib import Path

from wordfreq import zipf_frequency

sys.path.insert(0, str(Path(__file__).parent / "core"))
from dormouse.formats.languages import english, stop_words

OTHER_LANGUAGES = ("de", "nl", "sv", "da", "nb", "fi", "tr", "hu", "pl", "cs", "es", "pt", "it", "fr", "ro", "id")
# On the Zipf scale, where 3 is once in a million words, and each 1 more is ten times as often.
IN_USE, COMMON, FAR_COMMONER = 3.0, 4.0, 1.2
BORROWED = ("kindergarten", "kindergartens", "autobahn")
"""Compounds that must still be found by their German parts."""


def read(path: Path) -> set[str]:
    """Returns the words and names of a list that are all ASCII letters, in lower case."""
    return {word.lower() for word in path.read_text().split() if word.isascii() and word.isalpha()}


def is_mostly_foreign(word: str) -> bool:
    """Says whether a word is rare in English and common elsewhere, as "kinder" is."""
    if word in BORROWED:
        return True
    own = zipf_frequency(word, "en")
    least = max(own + FAR_COMMONER, COMMON)
    return own < COMMON and any(zipf_frequency(word, language) >= least for language in OTHER_LANGUAGES)


def main(folder: Path) -> None:
    """Writes the small list and the large one's words in use. Of foreign words it keeps only stop words."""
    words = read(folder / "american-english-small")
    large = read(folder / "american-english")
    words |= {word for word in large if len(word) > 2 and zipf_frequency(word, "en") >= IN_USE}
    grammar = set(" ".join(stop_words.LISTS.values()).split())
    kept = sorted(word for word in words if word in grammar or not is_mostly_foreign(word))
    english.WORDS_FILE.write_bytes(gzip.compress("\n".join(kept).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "/usr/share/dict"))
