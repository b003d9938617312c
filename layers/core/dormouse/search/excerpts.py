"""Cuts a long text down to the part that shows why it was found."""

from collections.abc import Sequence

from dormouse.formats import search_terms
from dormouse.search.matching import Term


def best(text: str, terms: Sequence[Term], chars: int, literal: str = "") -> str:
    """Returns the `chars` characters of `text` that hold most of the terms. Holding `literal` counts as one more."""
    if len(text) <= chars:
        return text

    def worth(start: int) -> float:
        part = text[start : start + chars]
        words = set(search_terms.words(part))
        held = sum(max((term.values[word] for word in term.values.keys() & words), default=0) for term in terms)
        return held + 1 if literal and literal in part else held

    step = chars // 2
    start = max(range(0, len(text) - step, step), key=worth)
    before = "…" if start > 0 else ""
    after = "…" if start + chars < len(text) else ""
    return before + text[start : start + chars] + after
