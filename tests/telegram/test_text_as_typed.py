"""Markup becomes formatting only where it is plainly meant. Otherwise the person reads what the model wrote."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from dormouse.telegram.markdown import render
from tests.telegram.test_markdown import assert_acceptable, covered

# Each stays as typed anywhere in a line, and beside any other.
WORDS = [
    *(r"C:\Users\sam\.ssh", r"\\server\share\_old\#1", r"C:\*.txt", "D:\\", r"C:\$Recycle.Bin", r"C:\(x86)\[old]\a"),
    *(r"^\d+\.\d*$", r"\(\d{3}\)", r"\[[a-z]+\]", r"s/\(a\)\*/\1/", r"a\|b", r"\n", r"\\", r"\*", r"\frac{a}{b}"),
    *(r"¯\_(ツ)_/¯", r"50\%", r"\{x\}", r"\"hi\"", "(.*)(.*)", ".*foo.*", "[a-z]*[0-9]*", "(a*)(b*)"),
    *("x**2 + y**2", "x**n + y**n", "a**b**c", "2**10", "(a+b)**2 - (a-b)**2", "x**(1/2)", "10**-3", "2*3*4", "a*b"),
    *("(a)*(b)*(c)", "5 * 3", "2 ** 8", "α*β*γ", "长*宽*高", "计算x**2和y**2", "*args, **kwargs", "f(*a, **b)"),
    *("rm *.log*", "*.*", "**/*.py", "src/**/test/**", "**/build/**", "ls *cache*", '-name "*foo*"', "*test*.py"),
    *("*/5 * * * *", "SELECT *", "COUNT(*)", '"*"', "/* note */", "*.txt"),
    *("4111 **** **** 1234", "***-**-1234", "****1234", "j***@g***.com", "f**k", "Lehrer*innen", "Kund_innen"),
    *("__init__.py", "__main__", "snake_case_name", "_private_name_", "_draft_.txt", "______", "^_^", "*_*", "-_-"),
    *("~/a", "~5", "5~10", "~~~", "a || b", "a||b||c", "||x||", "|x|", "<b>x</b>", "List<int>", "<https://e.co/a_b_>"),
    *("&amp;", "&lt;", "&#35;", "&copy;", "AT&T", "#1", "C#", "a >= b", "->", "[1]", "[x]", "[a][b]", "[^1]"),
    *("arr[0](x)", "calls[name](*args)", "[a](b)", "$5", "$5-$10", "$HOME/$USER", '"$a"/"$@"', "it`s"),
    *("https://example.org/_draft_/a", "https://e.co/?a=1&copy=2&amp;b", "https://e.co/*a*/-_b_-/~~c~~/d"),
    *("https://e.co/$a_b$/c", "https://e.co/a_(b)", "www.e.co/__a__/b", "_a_@e.co", "word", "Größe", "文字", "😀"),
]
# Each stays as typed on lines of its own.
LINES = [
    *("15. Januar\n15. Februar", "1. a\n1. b\n1. c", "3. a\n7. b\n2. c", "1) a\n1) b", "007. Bond\n08. May"),
    *("1986. What a year", "2026.", "15. 3. 2026", "Dates:\n1. Mai\n1. Juni", "1. a\n\n1. b", " 9. a\n10. b"),
    *(">50% agreed", "> 50% agreed", ">= 3", ">>> 1 + 1\n2", ">> log.txt", ">_<", ">", "> 90: A\n> 80: B"),
    *("#1 fan", "#tag", "# of guests: 5", "#", "#!/bin/sh", "+49 30 123", "-5 °C", "- 5 °C", "+ 5", "-", "*"),
    *("+ fast\n- costly", "- old\n+ new", "Pros:\n+ fast\n\nCons:\n- costly", "100\n- 20\n- 5\n= 75", "1. - 5"),
    *("12\n+ 30\n----\n42", "Title\n=====", "Title\n---", "Title\n~~~~~\ntext\n\nMore\n~~~~", "PIN:\n***"),
    *("* * * * *", "* * * * * run.sh", "* 5 * * 1 run.sh\n* 6 * * 2 run.sh", "Free*\n\n* Terms apply"),
    *("def f():\n    if a:\n\treturn 1", "a\n  b\n c", "1. a\n   b", "make \\\n  all", "a\n\n\nb"),
    *("A* or $5*, free**", "char **argv, int *p", "#!/bin/sh\n# Copy it\ncp a b", "# A comment\n# that goes on"),
    *("``one'' and ``two''", "`/a' and `/b'", "\\(foo\\|bar\\)\\+"),
    *("a *b + c* d", "3 *4* 5", "y = 2 *x* (a + b)", "price *count + tax* 2", "LIKE '_a_'", "_x and a_{i}"),
    *("git add *foo*", "chmod +x *run*", "rm -f a.txt *old*", "tar xf a.tar --exclude *tmp*", r"expr 5 \* 3"),
    *("Run:\n# install it\nnpm install", "# Start\n./run.sh", "# Port\nPORT=80", r"logs\2024\*1.txt"),
    *("$5 for my_file, or 4$", "$HOME has a_b$"),
    *("[1]: https://e.co/a", '[a]: b "c"', "a | b\nc | d", "Press ` or the ` key", "`one' and `two'", "\\[\\d+\\]"),
]


@pytest.mark.parametrize("text", [*WORDS, *LINES, "```", "``` starts a block\nof code", "~~~ Hello ~~~\nthere"])
def test_it_arrives_as_typed(text):
    [piece] = render(text)
    assert (piece.text, piece.entities, piece.html) == (text, (), None)


@pytest.mark.parametrize("first", WORDS)
def test_signs_of_two_words_make_no_pair_and_end_no_bold(first):
    lines = [f"So {first} {second}" for second in WORDS]
    pieces = render("\n\n".join([*lines, f"**one {first} two**"]))
    assert [line for piece in pieces for line in piece.text.split("\n\n")] == [*lines, f"one {first} two"]


@pytest.mark.parametrize(
    ("markdown", "text", "spans"),
    [
        ("**注意：**明天", "注意：明天", [("bold", "注意：")]),
        ("这是**「重点」**内容，共**5**个", "这是「重点」内容，共5个", [("bold", "「重点」"), ("bold", "5")]),
        ("**50%**입니다", "50%입니다", [("bold", "50%")]),
        ("**Note:**see **C++**.", "Note:see C++.", [("bold", "Note:"), ("bold", "C++")]),
        ("habl**o**, **S**mart", "hablo, Smart", [("bold", "o"), ("bold", "S")]),
        ("⚠️*Mind* **+**", "⚠️Mind +", [("italic", "Mind"), ("bold", "+")]),
        ("**x**2 + y**2**", "x**2 + y**2", [("bold", "x**2 + y**2")]),
        ("**Use *args** or **$5***", "Use *args or $5*", [("bold", "Use *args"), ("bold", "$5")]),
        ("**C:\\Users\\**", "C:\\Users\\", [("bold", "C:\\Users\\")]),
        ("**/start** or **.env**", "/start or .env", [("bold", "/start"), ("bold", ".env")]),
        ("*a*/*b*", "a/b", [("italic", "a"), ("italic", "b")]),
        ("***a** b*", "a b", [("italic", "a b"), ("bold", "a")]),
        ("**a *b***", "a b", [("bold", "a b"), ("italic", "b")]),
        ("~~$900~~$950", "$900$950", [("strikethrough", "$900")]),
        ("It is ||the butler||.", "It is the butler.", [("spoiler", "the butler")]),
        ("**https://e.co/_a_**的", "https://e.co/_a_的", [("bold", "https://e.co/_a_")]),
        ("A backtick (`) as in `ls`", "A backtick (`) as in ls", [("code", "ls")]),
        ("`` `a` `` and `list`s", "`a` and lists", [("code", "`a`"), ("code", "list")]),
        ("in 2020[1](https://e.co)", "in 2020[1]", [("text_link", "[1]")]),
        ("Wow![see](https://e.co)", "Wow!see", [("text_link", "see")]),
        ("[Ann](mailto:ann@e.co)", "Ann (mailto:ann@e.co)", []),
        (r"\*not italic\*, \$5", "*not italic*, $5", []),
        ("\\*Terms apply: 5 \\* 3, 2\\*$4", "*Terms apply: 5 * 3, 2*$4", []),
        ("I *do* a lot in *2* days", "I do a lot in 2 days", [("italic", "do"), ("italic", "2")]),
        ("Use rm. *Never* that", "Use rm. Never that", [("italic", "Never")]),
        ("# Plan\nWe go", "Plan\nWe go", [("bold", "Plan")]),
        ("1986\\. A year\n\\# A sign", "1986. A year\n# A sign", []),
        ("# Press #\n## Title ##", "Press #\nTitle", [("bold", "Press #"), ("bold", "Title")]),
        ("> Theirs\nMine", "Theirs\nMine", [("blockquote", "Theirs")]),
        ("> Asked\n>50% agreed", "Asked\n>50% agreed", [("blockquote", "Asked")]),
        ("> a\n>\n> > b\n> - c", "a\n\n> b\n• c", [("blockquote", "a\n\n> b\n• c")]),
        ("- 2 eggs\n- 1 cup\n  * sifted\n- -5 °C\n- > 5", "• 2 eggs\n• 1 cup\n    • sifted\n• -5 °C\n• > 5", []),
        ("a\n\n---\n\nb", "a\n\n———\n\nb", []),
        ("a\n\n    # b *c*", "a\n\n    # b *c*", [("pre", "    # b *c*")]),
        ("~~~py\nx\n~~~\n```\ny", "x\ny", [("pre", "x"), ("pre", "y")]),
    ],
)
def test_what_is_plainly_meant_is_formatted(markdown, text, spans):
    [piece] = render(markdown)
    assert (piece.text, covered(piece)) == (text, spans)


@pytest.mark.parametrize(
    "url", ["https://e.co/_a_/*b*", "https://e.co/?a&copy;=1&amp;b", "https://e.co/a_(b)#c", "https://e.co/a%20b%2F"]
)
def test_a_link_leads_where_it_was_typed_to(url):
    [piece] = render(f"[a]({url})")
    assert [entity.url for entity in piece.entities] == [url]


def test_a_pipe_in_code_or_a_formula_moves_no_cell_and_the_next_line_is_no_row():
    [piece] = render("| A | B |\n|-|-|\n| `a|b` | 1 |\n| $|x|$ | c\\|d |\n| $5 | 6$ | 7 |\nThat is all")
    assert re.findall("<td>(.*?)</td>", piece.html) == [
        *("<code>a|b</code>", "1", "<tg-math>|x|</tg-math>", "c|d", "$5", "6$ | 7")
    ]
    assert piece.html.endswith("</table><p>That is all</p>")


def test_a_pipe_in_a_header_or_a_spoiler_moves_no_cell():
    [piece] = render("So:\n| `a|b` | $|x|$ |\n|-|-|\n| ||the end|| | 2 |")
    assert re.findall("<t[hd]>(.*?)</t[hd]>", piece.html) == [
        *("<code>a|b</code>", "<tg-math>|x|</tg-math>", "<tg-spoiler>the end</tg-spoiler>", "2")
    ]


def test_the_history_keeps_what_the_bot_struck_out_marked(bot):
    assert bot.chat("Price?", "😀 ~~900~~ 950") == ["😀 900 950"]
    assert "😀 ~~900~~ 950" in bot.tool("history_search", query="900").text


def test_a_rich_message_keeps_numbers_indentation_and_spoilers():
    [piece] = render("15. $x^2$\n15. ||the end||\n\ta")
    assert piece.html == (
        "<p>15. <tg-math>x^2</tg-math><br>15. <tg-spoiler>the end</tg-spoiler><br>&nbsp;&nbsp;&nbsp;&nbsp;a</p>"
    )
    assert_acceptable([piece])


def test_text_without_spaces_is_cut_after_its_punctuation():
    pieces = render("价格是12345元，见https://e.co/a。" * 9, 40)
    assert all(piece.text.endswith(("，", "。")) for piece in pieces)


# A reply is built together with what it means: its source, and each visible character with its formatting.


def plain(text):
    return text, [(character, frozenset()) for character in text if not character.isspace()]


def joined(separator, parts):
    return separator.join(source for source, _ in parts), [each for _, shown in parts for each in shown]


def marked(opening, closing, kind, part):
    return opening + part[0] + closing, [(character, kinds | {kind}) for character, kinds in part[1]]


def styled(marks, inner):
    """Wraps a phrase that starts and ends with a word, so that the marks are plainly meant."""
    phrases = st.lists(inner, max_size=2).map(lambda parts: joined(" ", [plain("one"), *parts, plain("two")]))
    return st.builds(lambda mark, phrase: marked(*mark, phrase), st.sampled_from(marks), phrases)


def bulleted(lines):
    return joined("\n", [(f"- {source}", plain("•")[1] + shown) for source, shown in lines])


def numbered(items):
    return joined("\n", [joined(" ", [plain(number), line]) for number, line in items])


def table(cells):
    shown = [each for _, characters in cells for each in characters]
    head = [(character, frozenset({"bold"})) for character in "名"]
    return "| 名 |\n|---|\n" + "\n".join(f"| {source} |" for source, _ in cells), head + shown


WORD = st.sampled_from(WORDS).map(plain)
CODE = st.sampled_from([word for word in WORDS if "`" not in word]).map(lambda w: marked("`", "`", "code", plain(w)))
STARLESS = st.sampled_from([word for word in WORDS if "*" not in word]).map(plain)
INNER = styled([("_", "_", "italic"), ("~~", "~~", "strikethrough")], WORD) | styled([("*", "*", "italic")], STARLESS)
OUTER = styled([("**", "**", "bold"), ("||", "||", "spoiler"), ("[", "](https://e.co/_a_)", "text_link")], WORD | INNER)
LINE = st.lists(WORD | WORD | CODE | INNER | OUTER, max_size=6).map(lambda parts: joined(" ", [plain("So"), *parts]))
NUMBER = st.from_regex(r"[0-9]{1,4}[.)]", fullmatch=True)
BLOCK = st.one_of(
    st.lists(LINE, min_size=1, max_size=3).map(lambda lines: joined("\n", lines)),
    st.sampled_from(LINES).map(plain),
    LINE.map(lambda line: marked("## ", "", "bold", line)),
    LINE.map(lambda line: marked("> ", "", "blockquote", line)),
    st.sampled_from(WORDS + LINES).map(lambda text: marked("```\n", "\n```", "pre", plain(text))),
    st.lists(LINE, min_size=2, max_size=3).map(bulleted),
    st.lists(st.tuples(NUMBER, LINE), min_size=1, max_size=3).map(numbered),
    st.lists(LINE.filter(lambda line: "|" not in line[0]), min_size=1, max_size=2).map(table),
)
REPLY = st.lists(BLOCK, min_size=1, max_size=4).map(
    lambda blocks: joined("\n\n", [part for block in blocks for part in (block, plain("Next"), plain("part"))])
)


def characters_of(piece):
    offset = 0
    for character in piece.text:
        if not character.isspace():
            yield character, {each.type for each in piece.entities if 0 <= offset - each.offset < each.length}
        offset += len(character.encode("utf-16-le")) // 2


def visible_text(html):
    parts, parser = [], HTMLParser()
    parser.handle_data = parts.append
    parser.feed(html)
    parser.close()
    return "".join("".join(parts).split())


@settings(max_examples=200)
@given(REPLY, st.sampled_from([25, 100, 4096]))
def test_every_character_arrives_in_order_with_the_formatting_that_was_meant(reply, limit):
    source, meant = reply
    # After a command's paths, an asterisk may begin one more pattern.
    assume(not re.search(r"\b(?:rm|ls)(?: -\w+| \S*[./*]\S*)* \*+one", source))
    pieces = render(source, limit)
    assert_acceptable(pieces)
    arrived = [each for piece in pieces for each in characters_of(piece)]
    assert "".join(character for character, _ in arrived) == "".join(character for character, _ in meant)
    assert arrived == meant
    for piece in pieces:
        if piece.html:  # A table's header is repeated in each piece.
            assert visible_text(piece.html).replace("名", "") == "".join(piece.text.split()).replace("名", "")


SIGNS = st.sampled_from([*"*_~|`#>-+=[]()<&;!.:/ \n\t", "**", "~~", "||", "\n\n", "1", "15. ", "a", "word", "文"])
REMOVED_BY = {"bold": "*_#", "italic": "*_", "strikethrough": "~", "spoiler": "|", "code": "`", "blockquote": ">"}


@settings(max_examples=1000)
@given(st.lists(SIGNS, max_size=25).map("".join), st.sampled_from([10, 4096]))
def test_a_sign_goes_only_where_its_formatting_appears(source, limit):
    pieces = render(source, limit)
    kinds = {entity.type for piece in pieces for entity in piece.entities}
    if re.search(r"```|~~~|\]\( *<?\.*/|\|.*\n.*-", source):  # Fences, links and tables have tests of their own.
        return
    text = "".join(piece.text for piece in pieces)
    may_go = "".join(REMOVED_BY.get(kind, "") for kind in kinds) + ("-*_•—" if re.search("[•—]", text) else "")
    dropped = str.maketrans("", "", may_go + " \n\t")
    assert text.translate(dropped) == source.translate(dropped)


def test_a_reply_reaches_the_chat_as_typed(bot):
    text = "15. Januar\n15. Februar\n\n>50% ran C:\\Users\\sam\\.ssh and rm *.log*"
    assert bot.chat("Well?", text) == [text]
