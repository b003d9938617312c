import random
import re
import string

import apsw
import pytest

from dormouse.formats.languages import inflections, stop_words
from dormouse.formats.related_words import MAX_FORMS, Vocabulary
from dormouse.formats.search_terms import query_words, words
from dormouse.memory import MemoryFile
from dormouse.search import memory_ranking, vocabulary
from tests.memory.word_pairs import MATCHING, NOT_MATCHING, TEXT


def both_ways(table):
    pairs = [(language, pair.split()) for language, text in table.items() for pair in re.split("[;\n]", text)]
    return [(language, *pair[::step]) for language, pair in pairs for step in (1, -1)]


def weight(query, text, context=""):
    stored = Vocabulary(words(f"{context} {text}"))
    found = [stored.forms(word) for word in query_words(query) or words(query)]
    return max(forms.get(word, 0) for forms in found for word in words(text))


def snapshot(*batches):
    db = apsw.Connection(":memory:")
    db.execute(vocabulary.CREATE)
    for batch in batches:
        vocabulary.add(db, batch)
    return db


@pytest.mark.parametrize("is_mixed", [False, True])
def test_forms_of_a_word_find_each_other(is_mixed):
    everything = " ".join(TEXT.values())
    pairs = both_ways(MATCHING)
    assert not [pair for name, *pair in pairs if not weight(*pair, everything if is_mixed else TEXT.get(name, ""))]


def test_words_that_only_look_alike_do_not():
    assert not [pair for language, *pair in both_ways(NOT_MATCHING) if weight(*pair, TEXT.get(language, ""))]


def test_other_languages_in_a_chat_add_no_noise_to_english():
    pairs = both_ways({"english": NOT_MATCHING["english"]})
    assert not [pair for _, *pair in pairs if weight(*pair, " ".join(TEXT.values()))]


def test_the_word_itself_weighs_most_then_inflections_then_compounds():
    found = Vocabulary(words(f"{TEXT['german']} Hausärztin Ärztinnen Aerztin Arztin Ärztin")).forms("ärztin")
    assert found == {"arztin": 1, "ärztin": 1, "aerztin": 0.95, "ärztinnen": 0.85, "hausärztin": 0.4}


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("咖啡", "我喜欢喝咖啡。"),
        ("我的猫叫什么", "她养了两只猫咪"),
        ("wifi", "家里的WiFi很慢"),
        ("行く", "昨日東京に行った"),
        ("ﾎﾃﾙ", "ホテルを予約した"),
        ("서울에서", "서울은 커요"),
        ("집에", "집을 샀어요"),
        ("หมอฟัน", "พรุ่งนี้ไปหาหมอฟัน"),
        ("ยา", "กินยาแล้ว"),
        ("كتب", "كَتَبَ"),
        ("2024", "٢٠٢٤"),
        ("צהל", 'צה"ל'),
        ("lodz", "Łódź"),
        ("café", "cafe\u0301s"),
        ("PDF", "two PDFs"),
    ],
)
def test_a_word_is_found_in_any_script(query, text):
    assert weight(query, text)


@pytest.mark.parametrize(
    ("query", "text"),
    [("北京", "东京的北边"), ("现在", "发现"), ("東京に", "京都に"), ("사과", "사람"), ("หมอฟัน", "หมาตัวนั้น")],
)
def test_a_shared_character_is_not_enough(query, text):
    assert not weight(query, text)


@pytest.mark.parametrize(
    ("query", "kept"),
    [
        ("What didn't Caroline’s son buy?", "caroline son buy"),
        ("When did the man in the hat die in the war?", "man hat die war"),
        ("Was Tom's hat red?", "tom hat red"),
        ("war hat", "war hat"),
        ("Dan Ben Mia", "dan ben mia"),
        ("vitamin D in May", "vitamin d may"),
        ("Was war das Gift, und was hat der Rat gesagt?", "gift rat gesagt"),
        ("die Rechnung", "rechnung"),
        ("Gdzie jest most?", "most"),
        ("at nerede", "at"),
        ("İstanbul'da ne yaptık", "istanbul yaptık"),
        ("Où est l'hôtel de mon fils ?", "hôtel fils"),
        ("Що ми казали про лікаря?", "казали лікаря"),
        ("متى موعد الطبيب", "موعد الطبيب"),
        ("出差是什么时候", "出差"),
        ("what is it", ""),
    ],
)
def test_a_query_loses_the_stop_words_of_its_own_language(query, kept):
    assert query_words(query) == kept.split()


def test_any_text_gives_words_that_a_full_text_index_keeps_whole():
    chance, db = random.Random(1), snapshot()
    letters = [*string.printable * 20, *map(chr, range(0x80, 0x3400)), *"ﷺ㎒İ😀\ud800한\x00" * 20]
    for _ in range(300):
        text = "".join(chance.choices(letters, k=20))
        found = words(text)
        assert all(re.fullmatch(r"(?:[a-z0-9]|[^\x00-\x7f\s])+", word) for word in found + query_words(text))
        vocabulary.add(db, dict.fromkeys(found, 1))
        assert all(word in [form.word for form in vocabulary.forms(db, word)] for word in found)


def test_every_language_can_be_in_use():
    stored = Vocabulary(["lietuvių", "հայերեն", "தமிழ்", *" ".join(stop_words.LISTS.values()).split()])
    stored.languages = frozenset(language.name for language in inflections.LANGUAGES)
    for word in ("lietuvių", "hotel", "книга", "σπίτι", "كتاب", "ספר", "किताब", "հայերեն", "தமிழ்"):
        assert all(0 < each <= 1 for each in stored.forms(word).values())
    assert set(stop_words.LISTS) == stop_words.count_languages(dict.fromkeys(stored._counts, 1)).keys()


def test_a_snapshot_gives_what_memory_gives():
    stored = words(" ".join([*TEXT.values(), *MATCHING.values(), *NOT_MATCHING.values()]))
    db, in_memory = snapshot(*({word: 1} for word in stored)), Vocabulary(stored)
    for word in set(stored):
        assert [form[:2] for form in vocabulary.forms(db, word)] == list(in_memory.forms(word).items())


def test_a_word_that_no_message_holds_any_more_leaves_every_table():
    db = snapshot({"hausärztin": 2, "hausarztin": 1}, {"hausärztin": -1, "hausarztin": -1, "unbekannt": -1})
    assert vocabulary.forms(db, "ärztin") == [("hausärztin", 0.4, 1)]
    vocabulary.add(db, {"hausärztin": -1})
    assert not list(db.execute("SELECT plain FROM vocabulary UNION SELECT plain FROM vocabulary_long"))


@pytest.mark.parametrize(("word", "form"), [("rechnung", "rechnungen"), ("ev", "evlerimizde"), ("dom", "domami")])
def test_a_form_is_not_lost_among_words_that_begin_alike(word, form):
    crowd = {
        f"{word}{first}{second}{third}": 9
        for first in "bcf"
        for second in "bcfghjpqvwxz"
        for third in string.ascii_lowercase
    }
    found = vocabulary.forms(snapshot(crowd, dict.fromkeys(words(f"{form} {' '.join(TEXT.values())}"), 1)), word)
    assert found[0].word == form
    assert len(found) <= MAX_FORMS


def test_a_file_with_the_word_itself_comes_before_those_full_of_other_forms():
    notes = ["Stromrechnung " * 9, "Rechnungen " * 9, "Das ist nicht neu. " * 50 + "Rechnung", "Der Rechner"]
    files = [MemoryFile(scope=1, path=f"{n}.md", number=1, content=note) for n, note in enumerate(notes)]
    ranked = memory_ranking.rank(files, query_words("Wo ist die Rechnung?"))
    assert [file.path for file in ranked.files] == ["2.md", "1.md", "0.md"]


def test_memory_search_answers_a_question_by_its_subject(bot):
    bot.tool("memory_write", path="memories/a.md", content="Wizyta u lekarza w Krakowie\nTo jest wszystko")
    bot.tool("memory_write", path="memories/b.md", content="Gdzie to jest? Nie wiem.")
    found = bot.tool("memory_search", query="Gdzie jest lekarz?").text
    assert "1: Wizyta u lekarza" in found
    assert "b.md" not in found
    assert "2: " not in found
    assert "b.md" in bot.tool("memory_search", query="gdzie to").text
