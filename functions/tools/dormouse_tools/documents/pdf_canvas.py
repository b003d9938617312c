"""An fpdf2 document with the fonts that its text needs. Documents and the fields of forms are both drawn on one."""

import logging
from collections.abc import Iterable

from fpdf import FPDF

from dormouse_tools.documents import fonts

TEXT, CODE = "text", "code"
STYLES = {"": fonts.REGULAR, "B": fonts.BOLD, "I": fonts.ITALIC, "BI": fonts.BOLD_ITALIC}

for library in ("fpdf", "fontTools"):
    logging.getLogger(library).setLevel(logging.ERROR)


class Canvas(FPDF):
    """A PDF that is measured in points, and can show `text` in the given styles."""

    def __init__(self, text: str, styles: Iterable[str] = (), *, has_code: bool = False) -> None:
        super().__init__(unit="pt")
        self.alias_nb_pages(None)  # type: ignore[arg-type]  # Or it would replace "{nb}" in the text.
        for style in {"", *styles}:
            self.add_font(TEXT, style, STYLES[style].path)
        if has_code:
            self.add_font(CODE, "", fonts.MONOSPACE.path)
        needed, self.missing = fonts.fallbacks(text)
        for font in needed:
            self.add_font(font.name, "", font.path, collection_font_number=font.index)
        self.set_fallback_fonts([TEXT, *(font.name for font in needed)], exact_match=False)
        self.set_font(TEXT)

    def prepared(self, text: str) -> str:
        """Returns a text without what no font draws, and turns shaping on if it needs that, which is slow."""
        is_shaped = bool(fonts.NEEDS_SHAPING.search(text))
        if is_shaped != bool(self.text_shaping):
            self.set_text_shaping(is_shaped)
        text = text.replace("\t", " ")
        if text.isprintable() and "\ufe0f" not in text:
            return text
        kept = "\n\u200c\u200d" if is_shaped else "\n"
        return "".join(each for each in text if each in kept or not fonts.is_invisible(each))
