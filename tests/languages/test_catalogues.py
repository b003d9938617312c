"""That the catalogues match the source, and that the source marks its texts so that they can be translated."""

import ast
import re
from datetime import date
from string import Formatter

import pytest
from babel.dates import format_date, format_skeleton

from dormouse import i18n
from dormouse.i18n import repeats, times
from dormouse.telegram import menu
from dormouse_agent import catalogue
from layers import build_translations as build

each_language = pytest.mark.parametrize("code", i18n.TRANSLATED)
MENU_CHARS = 5000
"""Telegram is reported to refuse a menu of somewhat more, though it documents no such limit."""


@pytest.fixture(scope="module")
def template():
    return build.extract()


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def fixed_parts(text):
    """Returns what a translation must keep: placeholders, /commands and `code`."""
    placeholders = {f"{{{name}}}" for _, name, _, _ in Formatter().parse(text) if name is not None}
    commands = {name for name in re.findall(r"(?<![\w/])/([a-z]+)", text, re.ASCII) if name in menu.COMMANDS}
    return placeholders, commands, set(re.findall(r"`[^`]*`", text))


@each_language
def test_the_catalogue_is_current(template, code):
    stale = [
        path.name
        for path, content in build.files_of(code, build.updated(code, template)).items()
        if path.read_bytes() != content
    ]
    assert not stale, "Run `make translations`."


@each_language
def test_the_catalogue_is_complete(template, code):
    assert [message.id for message in build.untranslated(build.updated(code, template))] == []


def test_every_tools_sentences_and_reasons_are_extracted(template):
    specs = catalogue.load().values()
    texts = {each.text for spec in specs for each in spec.sentences} | {spec.because for spec in specs if spec.because}
    assert "Run a command: {command}" in texts
    assert [text for text in texts if text not in template] == []


@each_language
def test_a_translation_keeps_placeholders_commands_and_code(template, code):
    catalog = build.updated(code, template)
    missing = build.untranslated(catalog)
    translated = [message for message in catalog if message.id and message not in missing]
    wrong = [
        text
        for message in translated
        for text in forms(message.string)
        if fixed_parts(text) != fixed_parts(forms(message.id)[-1])
    ]
    assert translated
    assert wrong == []


@pytest.mark.parametrize("code", i18n.LANGUAGES)
def test_the_menu_fits_telegram(code):
    commands = menu.in_language(code)
    assert all(1 <= len(description) <= 256 for _, description in commands)
    assert sum(len(name + description) for name, description in commands) <= MENU_CHARS


def misuses(source):
    """Yields the line of each call whose text cannot be translated, or whose values do not fill it."""
    tree = ast.parse(source)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    bodies = [each for node in functions for each in node.body]
    bodies += [node.body for node in ast.walk(tree) if isinstance(node, ast.Lambda)]
    run_later = {node for body in bodies for node in ast.walk(body)}
    for name, call in build.marking_calls(tree):
        texts = call.args[: build.MESSAGE_ARGUMENTS[name]]
        written = [each.value for each in texts if isinstance(each, ast.Constant)]
        is_built = any(isinstance(each, ast.JoinedStr | ast.BinOp | ast.IfExp) for each in texts)
        is_whole = not is_built and (name == "tr" or len(written) == len(texts))
        is_filled = name == "translatable" or (call in run_later and not lacks_values(name, call, written))
        if not (is_whole and is_filled):
            yield call.lineno


def lacks_values(name, call, texts):
    given = {each.arg for each in call.keywords} | ({"count"} if name == "tr_plural" else set())
    wanted = {re.match(r"\w*", part[1])[0] for text in texts for part in Formatter().parse(text) if part[1] is not None}
    return None not in given and not wanted <= given


def test_texts_are_whole_and_are_translated_when_they_are_shown():
    assert [f"{path}:{line}" for path, source in build.source_files() for line in misuses(source)] == []


@pytest.mark.parametrize(
    "source",
    [
        'A = tr("At import")',
        'def f(a=tr("A default")): ...',
        'def f(a): tr(f"Hello {a}")',
        'def f(a): tr("Hello " + a)',
        'def f(a): tr("Yes" if a else "No")',
        'def f(a): tr("Hello {name}", who=a)',
    ],
)
def test_a_misuse_is_noticed(source):
    assert list(misuses(source)) == [1]


def test_no_english_duration_goes_into_a_translated_text():
    found = [
        f"{path}:{call.lineno}"
        for path, source in build.source_files()
        if re.search(r"from dormouse.text import .*\bduration\b", source)
        for _, call in build.marking_calls(ast.parse(source))
        if re.search(r"(?<![\w.])duration\(", ast.unparse(call))
    ]
    assert found == [], "Use dormouse.i18n.times.duration."


@each_language
def test_days_and_months_are_named_as_in_cldr(code):
    with i18n.language(code):
        for day in (date(2027, month, month + 3) for month in range(1, 13)):
            assert times.day_and_month(day) == format_skeleton("MMMMd", day, locale=code)
            assert times.month(day) in (format_date(day, each, code) for each in ("LLLL", "LLL"))
        for day in (date(2027, 1, number) for number in range(1, 8)):
            assert times.weekday(day) in (format_date(day, each, code) for each in ("EEEE", "EEE"))


@pytest.mark.parametrize(
    ("code", "seconds", "words"),
    [
        ("en", 259_200, "in 3 days"),
        ("en", 259_197, "in 3 days"),
        ("en", 86_399, "in 1 day"),
        ("en", 129_600, "in 36 hours"),
        ("en", 9000, "in 2 h 30 min"),
        ("en", 5400, "in 90 minutes"),
        ("en", 90, "in 90 seconds"),
        ("en", -5, "now"),
        ("de", 3600, "in 1 Stunde"),
        ("es", 600, "dentro de 10 minutos"),
        ("ru", 21 * 86_400, "через 21 день"),
        ("ru", 3 * 86_400, "через 3 дня"),
        ("ru", 11 * 86_400, "через 11 дней"),
        ("zh", 7200, "2 小时后"),
    ],
)
def test_a_relative_time(code, seconds, words):
    with i18n.language(code):
        assert times.relative(seconds) == words


@pytest.mark.parametrize(
    ("code", "cron", "words"),
    [
        ("en", "0 9 * * 1", "at 09:00 on Monday"),
        ("de", "0 9 * * 1", "montags um 09:00"),
        ("de", "0 9 * * 7", "sonntags um 09:00"),
        ("de", "30 8,18 * * MON-FRI", "montags bis freitags um 08:30, 18:30"),
        ("de", "0 9-17 * * *", "täglich stündlich von 09:00 bis 17:00"),
        ("es", "0 9 L * *", "el último día de cada mes a las 09:00"),
        ("ru", "*/5 * * * *", "ежедневно каждые 5 минут"),
        ("zh", "0 0 29 2 *", "每年2月29日 00:00"),
        ("de", "*/7 * * * *", "nach dem Cron-Zeitplan */7 * * * *"),
        ("de", "0 9 1 * 1", "nach dem Cron-Zeitplan 0 9 1 * 1"),
        ("de", "0 9 * * 1#2", "nach dem Cron-Zeitplan 0 9 * * 1#2"),
        ("de", "0 9 LW * *", "nach dem Cron-Zeitplan 0 9 LW * *"),
    ],
)
def test_a_repeat(code, cron, words):
    with i18n.language(code):
        assert repeats.in_words(cron) == words


@pytest.fixture
def german_file(tmp_path, monkeypatch):
    monkeypatch.setattr(i18n, "LOCALES", tmp_path)
    build.po_path("de").parent.mkdir(parents=True)
    i18n._catalog.cache_clear()
    with i18n.language("de"):
        yield build.po_path("de").with_suffix(".mo")
    i18n._catalog.cache_clear()


@pytest.mark.parametrize("broken", ["Hallo {nmae}", "Hallo {name", "Hallo {}", "Hallo {name:d}", "Hallo {name.x}"])
def test_a_broken_translation_gives_the_english(german_file, broken):
    catalog = build.UndatedCatalog("de", fuzzy=False)
    catalog.add("Hello {name}", broken)
    catalog.add("Yes", "Ja")
    german_file.write_bytes(build.files_of("de", catalog)[german_file])
    assert (i18n.tr("Hello {name}", name="Ada"), i18n.tr("Yes")) == ("Hello Ada", "Ja")


@pytest.mark.parametrize("content", [b"", b"not a catalogue", b"\xde\x12\x04\x95\0\0"])
def test_a_damaged_catalogue_gives_the_english(german_file, content):
    german_file.write_bytes(content)
    assert i18n.tr_plural("{count} day", "{count} days", 2) == "2 days"
