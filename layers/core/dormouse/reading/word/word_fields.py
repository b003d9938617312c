"""Interprets Word's fields, such as links and form fields, which docx and rtf files store alike."""

import re
from dataclasses import dataclass, field

from dormouse.reading import marks
from dormouse.reading.rich_text import symbol_fonts

ARGUMENT = re.compile(r'"([^"]*)"|(\S+)')
RUBY = re.compile(r"\\o(?:\\a[a-z])?\(\\s\\(?:up|do) ?\d+\(([^()]*)\)[,;]([^()]*)\)")
SWITCHES_WITH_VALUE = ("\\l", "\\o", "\\t", "\\f", "\\s", "\\*")


@dataclass
class Field:
    """A field: an instruction, and usually the result that Word last computed for it."""

    instruction: list[str] = field(default_factory=list)
    has_result: bool = False
    choices: list[str] = field(default_factory=list)
    chosen: int | None = None
    """The place of a drop-down's choice, or 1 for a ticked checkbox."""

    def link(self) -> str:
        """Returns the address that the result leads to, or "" if it leads nowhere outside the document."""
        name, arguments, switches = self._parsed()
        if name != "HYPERLINK" or not arguments or arguments[0].startswith("#"):
            return ""
        return arguments[0].replace("\\\\", "\\") + (f"#{place}" if (place := switches.get("\\l")) else "")

    def text(self) -> str:
        """Returns what the field shows beyond its stored result."""
        name, arguments, switches = self._parsed()
        if name == "FORMCHECKBOX":
            return "[checkbox, state not saved]" if self.chosen is None else marks.checkbox(self.chosen == 1)
        if self.has_result:
            return ""
        if name == "FORMDROPDOWN":
            return "".join(self.choices[self.chosen or 0 :][:1])
        if name == "SYMBOL" and arguments and re.fullmatch(r"\d{1,5}|0[xX][0-9a-fA-F]{1,4}", code := arguments[0]):
            return symbol_fonts.character(switches.get("\\f", ""), int(code, 10 if code.isdecimal() else 16))
        if name == "MACROBUTTON":
            return " ".join(arguments[1:])
        if name == "EQ":
            formula = "".join(self.instruction).strip()[2:].strip()
            ruby = RUBY.search(formula)
            return ruby[2] + marks.labelled("reading", ruby[1]) if ruby else marks.labelled("equation", formula)
        return self.link()

    def _parsed(self) -> tuple[str, list[str], dict[str, str]]:
        words = (quoted or bare for quoted, bare in ARGUMENT.findall("".join(self.instruction)))
        name, arguments, switches = next(words, "").upper(), [], {}
        for word in words:
            if word in SWITCHES_WITH_VALUE:
                switches[word] = next(words, "")
            elif not re.fullmatch(r"\\\w", word):
                arguments.append(word)
        return name, arguments, switches
