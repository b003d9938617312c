"""Works out the formatting that a Word document's text has, from its own settings and those of its styles."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from dormouse.reading.rich_text import spans, symbol_fonts
from dormouse.reading.word.docx_lists import is_on, value_of

Settings = dict[str, str]
SWITCHES = ("strike", "dstrike", "vanish")
TOGGLES = ("strike", "vanish")
"""If both the paragraph's style and the run's style turn one of these on, it is off."""
SCRIPTS = {"superscript": "^", "subscript": "_"}
MAX_ANCESTORS = 50


class RunFormat(NamedTuple):
    """What a run's formatting does to its meaning."""

    labels: tuple[str, ...]
    script: str
    ascii_font: str
    other_font: str

    def shown(self, text: str) -> str:
        """Returns the characters that the run's fonts show for `text`."""
        if self.ascii_font == self.other_font:
            return symbol_fonts.to_unicode(self.ascii_font, text) if self.ascii_font else text
        return "".join(
            symbol_fonts.to_unicode(self.ascii_font if sign.isascii() else self.other_font, sign) for sign in text
        )


class Styles:
    """A document's styles, each with what it inherits."""

    def __init__(self, root: Element) -> None:
        self._styles = {style.get("styleId", ""): style for style in root.iter("style")}
        defaults = (key for key, style in self._styles.items() if style.get("default") in ("1", "true", "on"))
        self.default = next((key for key in defaults if self._styles[key].get("type") == "paragraph"), "")
        self._base = _run_settings(root.find("docDefaults/rPrDefault/rPr"))
        self._inherited: dict[str, Settings] = {}
        self._formats: dict[tuple[object, ...], RunFormat] = {}

    def of(self, style_id: str) -> Settings:
        """Returns a style's settings for runs, its `numId` and `ilvl`, and the `heading` marks of its paragraphs."""
        if style_id not in self._inherited:
            settings, key = Settings(), style_id
            for _ in range(MAX_ANCESTORS):
                if (style := self._styles.get(key)) is None:
                    break
                settings = _paragraph_settings(style) | _run_settings(style.find("rPr")) | settings
                key = value_of(style, "basedOn")
            name = value_of(self._styles.get(style_id, Element("missing")), "name")
            heading = re.fullmatch(r"heading (\d)", name.lower())
            self._inherited[style_id] = settings | {"heading": "#" * int(heading[1]) + " " if heading else ""}
        return self._inherited[style_id]

    def format_of(self, run: Element, paragraph_style: str) -> RunFormat:
        own = Settings()
        for properties in run.findall("rPr"):  # A run in an equation has two.
            own |= _run_settings(properties)
        key = (paragraph_style, *own.items())
        if key not in self._formats:
            self._formats[key] = self._combined(self.of(paragraph_style), self.of(own.get("rStyle", "")), own)
        return self._formats[key]

    def _combined(self, paragraph: Settings, character: Settings, own: Settings) -> RunFormat:
        toggled = {name: "" for name in TOGGLES if paragraph.get(name) and character.get(name)}
        kept = {name: "on" for name in TOGGLES if paragraph.get(name) or character.get(name)}
        settings = self._base | paragraph | character | kept | toggled | own
        labels = ["hidden"] if settings.get("vanish") else []
        labels += ["struck"] if settings.get("strike") or settings.get("dstrike") else []
        script = SCRIPTS.get(settings.get("vertAlign", "")) or spans.script_of(_half_points(settings.get("position")))
        fonts = (settings.get(name, "") for name in ("ascii", "hAnsi"))
        return RunFormat(tuple(labels), script, *map(symbol_fonts.if_symbol_font, fonts))


def _paragraph_settings(style: Element) -> Settings:
    settings = {name: value for name in ("numId", "ilvl") if (value := value_of(style, f"pPr/numPr/{name}"))}
    return settings | {"numbered_style": style.get("styleId", "")} if settings else settings


def _run_settings(properties: Element | None) -> Settings:
    settings = Settings()
    for setting in () if properties is None else properties:
        if setting.tag in SWITCHES:
            settings[setting.tag] = "on" if is_on(setting) else ""
        elif setting.tag in ("vertAlign", "position", "rStyle"):
            settings[setting.tag] = setting.get("val", "")
        elif setting.tag == "rFonts":
            for name in ("ascii", "hAnsi"):
                if font := setting.get(f"{name}Theme") or setting.get(name):
                    settings[name] = font
    return settings


def _half_points(length: str | None) -> float:
    """Returns a length in half-points. A strict file gives it in points."""
    found = re.fullmatch(r"(-?\d+(?:\.\d+)?)(pt)?", length or "")
    return float(found[1]) * (2 if found[2] else 1) if found else 0
