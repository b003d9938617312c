import pytest

from dormouse.formats import front_matter
from dormouse.formats.search_terms import query_terms, terms


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("cafe", "At the CAFÉ"),
        ("café", "cafe\u0301s"),
        ("running shoe", "Runs in these shoes"),
        ("strasse", "Straße"),
        ("lodz", "Łódź"),
        ("ёлка", "Купил елку"),
        ("зелёный чай", "Любит зеленого чаю"),
        ("москва", "Живёт в Москве"),
        ("咖啡", "我喜欢喝咖啡。"),
        ("猫", "她养了两只猫咪"),
        ("wifi", "家里的WiFi很慢"),
        ("서울", "서울에서 살아요"),
        ("हिन्दी", "मुझे हिन्दी पसंद है"),
        ("كتب", "كَتَبَ"),
    ],
)
def test_a_word_is_found_however_it_is_written(query, text):
    assert query_terms(query)
    assert set(query_terms(query)) <= set(terms(text))


@pytest.mark.parametrize(("query", "text"), [("cat", "category"), ("北京", "东京的北边"), ("कम", "काम")])
def test_another_word_is_not(query, text):
    assert not set(query_terms(query)) & set(terms(text))


@pytest.mark.parametrize(
    "text",
    [
        "---\nname: trips\ndescription: Trips: it's #1\n---\nBody",
        '\ufeff---\r\nname: trips\r\ndescription: "Trips: it\'s #1"\r\n---\r\nBody',
        "\n--- \nname: trips\ndescription: >\n  Trips:\n  it's #1\n...\nBody",
    ],
)
def test_front_matter_as_people_write_it(text):
    document = front_matter.parse(text)
    assert (document.line("name"), document.line("description"), document.body) == ("trips", "Trips: it's #1", "Body")
    assert front_matter.parse(front_matter.compose(document.fields, "Body")) == document


@pytest.mark.parametrize("text", ["Just text", "---\nA title between rules\n---\nText", "---\nname: never closed"])
def test_without_front_matter_everything_is_body(text):
    assert front_matter.parse(text) == front_matter.Document({}, text)


@pytest.mark.parametrize(
    ("inside", "words"),
    [("name: a\ntags: [b\nmore: c", "line 4"), ("a: &x [1]\nb: *x", "aliases"), ("a: " + "[" * 999, "levels")],
)
def test_broken_front_matter_is_named(inside, words):
    with pytest.raises(front_matter.FrontMatterError, match=words):
        front_matter.parse(f"---\n{inside}\n---\n")


def test_both_searches_find_related_words_after_exact_ones(bot):
    notes = ["Lange nichts. " * 60 + "Zahnarzttermin am Montag", "Der Zahnarzt heißt Müller und wohnt weit weg"]
    for number, note in enumerate(notes):
        bot.chat(note, "Gut.")
        bot.tool("memory_write", path=f"memories/{number}.md", content=note)
    for tool in ("history_search", "memory_search"):
        found = bot.tool(tool, query="Zahnarzt").text
        assert found.index("Der Zahnarzt") < found.index("Zahnarzttermin")
        assert "Müller" in bot.tool(tool, query="Frau Mueller").text
