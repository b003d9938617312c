"""Brings the catalogues in dormouse/i18n/locales up to date with the source, and compiles them: `make translations`.

The files hold no dates, line numbers or obsolete entries, so that they change only when a text does.
"""

import ast
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from dormouse import i18n

ROOT = Path(__file__).parent.parent
SOURCES = ("layers/core", "functions")
MESSAGE_ARGUMENTS = {"tr": 1, "translatable": 1, "tr_plural": 2}
"""The functions that mark texts, each with how many of its first arguments are texts."""
MARKING_CALL = re.compile(rf"\b({'|'.join(MESSAGE_ARGUMENTS)})\(")
COMMENT = "# Dormouse's own words in {name}. Model-translated: no native speaker has checked them."
HEADERS = ("Language", "Plural-Forms", "MIME-Version", "Content-Type", "Content-Transfer-Encoding")
TWO_PLURALS = ("es",)
"""The languages that Babel gives a third plural form only for whole millions."""
NOTE = re.compile(r"\s*# Translators: (.*)")


class UndatedCatalog(Catalog):
    """A catalogue whose headers name no date, person or version."""

    @property
    def num_plurals(self) -> int:
        return 2 if str(self.locale) in TWO_PLURALS else super().num_plurals

    @property
    def plural_expr(self) -> str:
        return "(n != 1)" if str(self.locale) in TWO_PLURALS else super().plural_expr

    @property
    def mime_headers(self) -> list[tuple[str, str]]:
        kept = [(name, value) for name, value in self._get_mime_headers() if name in HEADERS]
        return [("Project-Id-Version", "dormouse"), ("Last-Translator", "model-translated"), *kept]

    @mime_headers.setter
    def mime_headers(self, headers: Iterable[tuple[str, str]]) -> None:
        raise AttributeError("The headers follow from the language.")


def source_files() -> Iterator[tuple[str, str]]:
    """Yields the path and the text of each file that may translate something."""
    for path in (path for folder in SOURCES for path in sorted((ROOT / folder).rglob("*.py"))):
        if MARKING_CALL.search(source := path.read_text(encoding="utf-8")):
            yield path.relative_to(ROOT).as_posix(), source


def marking_calls(tree: ast.AST) -> list[tuple[str, ast.Call]]:
    """Returns the calls of `tr` and its kin with their names, in the order of the source.

    Babel's own extractor reads tokens, and how those show a call inside an f-string depends on Python's version.
    """
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    named = ((getattr(call.func, "id", None) or getattr(call.func, "attr", ""), call) for call in calls)
    found = [(name, call) for name, call in named if name in MESSAGE_ARGUMENTS]
    return sorted(found, key=lambda each: (each[1].lineno, each[1].col_offset))


def extract() -> Catalog:
    """Returns every marked text, with the files that use it and any note for translators."""
    template = Catalog()
    for path, source in source_files():
        tree = ast.parse(source)
        notes = _notes(tree, source.split("\n"))
        for name, call in marking_calls(tree):
            texts = [str(each.value) for each in call.args[: MESSAGE_ARGUMENTS[name]] if isinstance(each, ast.Constant)]
            if texts:
                comments = [note for lines, note in notes if call.lineno in lines]
                template.add(texts[0] if len(texts) == 1 else tuple(texts), None, [(path, 0)], auto_comments=comments)
    return template


def _notes(tree: ast.AST, lines: list[str]) -> list[tuple[range, str]]:
    """Returns each `# Translators:` comment, with the lines of the statement below it."""
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.stmt) and node.lineno > 1)
    return [
        (range(node.lineno, (node.end_lineno or node.lineno) + 1), found[1])
        for node in statements
        if (found := NOTE.fullmatch(lines[node.lineno - 2]))
    ]


def po_path(code: str) -> Path:
    return i18n.LOCALES / code / "LC_MESSAGES" / f"{i18n.DOMAIN}.po"


def updated(code: str, template: Catalog) -> Catalog:
    """Returns a language's catalogue with the template's texts, and the translations that it has of them."""
    path = po_path(code)
    old = read_po(io.BytesIO(path.read_bytes()), abort_invalid=True) if path.exists() else Catalog()
    new = UndatedCatalog(code, header_comment=COMMENT.format(name=i18n.LANGUAGES[code]), fuzzy=False)
    for wanted in (message for message in template if message.id):
        known = old.get(wanted.id)
        if known is None or known.id != wanted.id or known.fuzzy:
            known = Message(wanted.id, ("",) * new.num_plurals if wanted.pluralizable else "")
        notes = {"auto_comments": wanted.auto_comments, "user_comments": known.user_comments}
        new.add(wanted.id, known.string, wanted.locations, **notes).flags.clear()  # type: ignore[arg-type]
    return new


def files_of(code: str, catalog: Catalog) -> dict[Path, bytes]:
    """Returns what a language's .po and .mo files should hold."""
    source, compiled = io.BytesIO(), io.BytesIO()
    write_po(source, catalog, width=0, include_lineno=False)
    write_mo(compiled, catalog)
    return {po_path(code): source.getvalue().rstrip() + b"\n", po_path(code).with_suffix(".mo"): compiled.getvalue()}


def untranslated(catalog: Catalog) -> list[Message]:
    return [each for each in catalog if each.id and not (each.string and (not each.pluralizable or all(each.string)))]


def main() -> None:
    template = extract()
    for code in i18n.TRANSLATED:
        catalog = updated(code, template)
        po_path(code).parent.mkdir(parents=True, exist_ok=True)
        for path, content in files_of(code, catalog).items():
            path.write_bytes(content)
        print(f"{po_path(code).relative_to(ROOT)}: {len(untranslated(catalog))} of {len(catalog)} still to translate")


if __name__ == "__main__":
    main()
