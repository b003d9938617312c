# /// script
# dependencies = ["wordfreq==3.1.1"]
# ///
"""Builds the list of everyday words that recall reads: `uv run layers/build_everyday_words.py`."""

import gzip
import unicodedata
from pathlib import Path

from wordfreq import get_frequency_dict

TARGET = Path(__file__).parents[1] / "functions/agent_turn/dormouse_agent/adapters/recall/everyday_words.txt.gz"
LANGUAGES = "ar cs da de el en es fa fi fr he hi hu id it ja ko nb nl pl pt ro ru sv tr uk vi zh"
LEAST_FREQUENCY = 1 / 80_000


def main() -> None:
    words = {
        unicodedata.normalize("NFKC", word).casefold()
        for language in LANGUAGES.split()
        for word, frequency in get_frequency_dict(language, "small").items()
        if frequency >= LEAST_FREQUENCY and not any(map(str.isdigit, word))
    }
    TARGET.write_bytes(gzip.compress("\n".join(["", *sorted(words), ""]).encode(), mtime=0))


if __name__ == "__main__":
    main()
