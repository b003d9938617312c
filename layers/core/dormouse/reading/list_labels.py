"""Writes the indentation and the bullet of an item in a list."""

from dormouse.reading import docx_lists, symbol_fonts

MAX_INDENT = 8


def indent(depth: int) -> str:
    return "  " * min(depth, MAX_INDENT)


def bullet(character: str, font: str) -> str:
    """Returns `-`, or the bullet itself if that is a tick, a cross or a box, which may give a state."""
    shown = symbol_fonts.to_unicode(font, character)
    return shown if shown in docx_lists.MEANINGFUL_BULLETS else "-"
