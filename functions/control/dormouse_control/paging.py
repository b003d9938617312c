"""Cuts a list into pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    """One page of a list. The first has the number 1."""

    items: Sequence[T]
    number: int
    has_next: bool


def page_of(items: Sequence[T], number: int, size: int) -> Page[T]:
    """Returns the page with this number, or the nearest that exists: a list may have shrunk under an old button."""
    last = max(-(-len(items) // size), 1)
    number = min(max(number, 1), last)
    return Page(items[(number - 1) * size : number * size], number, has_next=number < last)
