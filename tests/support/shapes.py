"""Pages and replies of many shapes, each built at any size, for checking that work grows in line with the input."""

import sys
from collections.abc import Callable

Shape = Callable[[int], str]
"""Builds an input of about this many characters."""

SENTENCE = "Dormice sleep for half of the year, and eat nuts. "


def repeated(unit: str, before: str = "", after: str = "") -> Shape:
    """Returns the shape that repeats `unit`, with its number in place of any `{n}`."""

    def build(size: int) -> str:
        count = size // len(unit.replace("{n}", "00000"))
        return before + "".join(unit.replace("{n}", f"{n:05}") for n in range(count)) + after

    return build


def halves(first: Shape, second: Shape) -> Shape:
    return lambda size: first(size // 2) + second(size // 2)


PAGES: dict[str, Shape] = {
    "list": repeated("<li>Item {n}</li>", "<ul>"),
    "ordered list": repeated("<li>Item {n}</li>", "<ol>"),
    "nested lists": repeated("<li>Item {n}<ol><li>a<ul><li>b</ul></ol>", "<ol>"),
    "list of links": repeated("<li><a href='/{n}'>Item {n}</a>", "<ul>"),
    "definitions": repeated("<dt>Term {n}<dd>Its meaning", "<dl>"),
    "table": repeated("<tr><td>Row {n}<td>20<td>nuts", "<table>"),
    "table in its head": repeated("<tr><td>Row {n}<td>20", "<table><thead>"),
    "table of many bodies": repeated("<tbody><tr><td>Row {n}</tbody>", "<table>"),
    "one wide row": repeated("<td>Cell {n}", "<table><tr>"),
    "many tables": repeated("<table><tr><td>Cell {n}</table>"),
    "paragraphs": repeated(f"<p>{{n}} {SENTENCE}</p>", "<article>"),
    "headings": repeated(f"<h2>Part {{n}}</h2><p>{SENTENCE}", "<article>"),
    "sibling divs": repeated("<div>Block {n}</div>"),
    "quotes": repeated("<blockquote>Said {n}</blockquote>"),
    "in-page links": repeated("<a href='#n{n}'>note {n}</a> and ", "<p>"),
    "links": repeated("<a href='/{n}'>page {n}</a> and ", "<p>"),
    "images": repeated("<img src='/{n}.png' alt=a> word <img src='data:,'>", "<p>"),
    "emphasis": repeated("<b>bold {n}</b> and <i>so</i> ", "<p>"),
    "spans": repeated("<span>word {n}</span> ", "<p>"),
    "highlighted code": repeated("<span class=k>let</span> x{n}\n", "<pre><code>"),
    "line breaks": repeated("Line {n}<br>", "<p>"),
    "bare line breaks": repeated("<br>", "<p>a", "b"),
    "one long line": repeated(SENTENCE, "<p>"),
    "one long word": repeated("a", "<p>"),
    "spaces": repeated(" ", "<pre>a", "b"),
    "blank lines": repeated(" \n", "<pre>a", "b"),
    "entities": repeated("&amp;&lt;", "<p>"),
    "comments": repeated("<!-- {n} -->word ", "<p>"),
    "readers' comments": repeated(f"<div class=comment><b>Ada {{n}}</b><p>{SENTENCE}</div>", f"<p>{SENTENCE * 9}</p>"),
    "scripts and styles": repeated("<script>a</script>word {n} <style>b</style><svg></svg>", "<p>"),
    "forms": repeated("<form><label>Name {n}<input name=a></label><button>Go</button></form> or "),
    "options": repeated("<option>Town {n}", "<select>"),
    "deep nesting": repeated("<div>word {n} "),
    "deep, then wide": repeated("<p>Line {n}", "<div>" * 100),
    "unclosed tags": repeated("<b><i>word {n} "),
    "stray end tags": halves(repeated("<span>a"), repeated("</b>")),
    "unfinished tags": repeated("<a <!-- ", "<p>word"),
    "marks": repeated("19<sup>99</sup> <del>{n}</del> <span hidden>a</span> ", "<p>"),
    "spanning cells": repeated("<tr><td rowspan=2>{n}<td colspan=2><b>a</b>", "<table>"),
    "style rules": halves(repeated(".c{n}{display:none}", "<style>", "</style>"), repeated("<p class=c{n}>word")),
    "unclosed style rules": repeated("a{/* ", "<style>", "</style>word"),
    "formulas": repeated("<math><mfrac><mn>{n}</mn><mn>2</mn></mfrac></math>", "<p>"),
    "attributes": repeated(" a{n}=1", "<p", ">word"),
}

REPLIES: dict[str, Shape] = {
    "paragraphs": repeated(f"**{{n}}** {SENTENCE}\n\n"),
    "list": repeated("- Item {n}\n"),
    "ordered list": repeated("1. **Item** {n}\n"),
    "nested lists": repeated("- a {n}\n  - b\n    1. `c`\n"),
    "list of links": repeated("- [Item {n}](https://a.example/{n})\n"),
    "table": repeated("| {n} | **b** |\n", "| a | b |\n|---|---|\n"),
    "table with a long header": halves(repeated("*a* ", "| ", "|\n|---|\n"), repeated("| *{n}* |\n")),
    "many tables": repeated("| a | b |\n|---|---|\n| {n} | 2 |\n\n"),
    "one wide row": repeated("| a ", "| a | b |\n|---|---|\n"),
    "emphasis": repeated("*a* **b** ~~c~~ "),
    "unclosed emphasis": repeated("*a _b "),
    "nested emphasis": halves(repeated("*a "), repeated("b* ")),
    "asterisks": repeated("*", "a"),
    "marks that are not meant": halves(repeated("a**b _c_d "), repeated("*. .* 2** ")),
    "spoilers": repeated("||one|| ||x "),
    "bare addresses": repeated("https://a.example/_{n}_[a"),
    "address with a long end": repeated("://.", "a"),
    "stray backticks": repeated("it`s "),
    "backslashes": repeated(" \\*a"),
    "unclosed fences": repeated("~~~ a\n"),
    "comparisons": repeated("> {n}\n"),
    "row of code and prices": repeated("`|` ``$a|", "| a | b |\n|---|---|\n"),
    "opening brackets": repeated("["),
    "closing brackets": repeated("a]"),
    "nested brackets": halves(repeated("["), repeated("]")),
    "unclosed links": repeated("[a](b"),
    "unclosed addresses": repeated("[a](<b"),
    "unclosed titles": repeated('[a](b "c [d](e (f '),
    "unclosed images": repeated("![a"),
    "links": repeated("[a](https://a.example/{n}) "),
    "one long address": repeated("a%20", "[a](https://a.example/", ")"),
    "angle brackets": repeated("<a "),
    "backticks": repeated("`a` ``b "),
    "escapes": repeated("\\* &amp; "),
    "formulas": repeated("$x^2$ and $5 "),
    "unclosed formulas": repeated("$$ a\n"),
    "one long word": repeated("a"),
    "one long line": repeated(SENTENCE),
    "short lines": repeated("a  \n"),
    "spaces": repeated(" ", "a", "b"),
    "blank lines": repeated("\n", "- a", "b"),
    "emoji": repeated("🐭 "),
    "headings": repeated("## Part {n}\n"),
    "quote": repeated("> *Line* {n}\n"),
    "nested quotes": repeated("> a\n> > b\n> > > c {n}\n\n"),
    "quotes without end": repeated("> ", "", "a"),
    "quotes between lines": repeated("> # a\nb\n"),
    "quoted fences between lines": repeated("> ```\nb\n"),
    "code fences": repeated("```py\nx = {n}\n```\n"),
    "one long code block": repeated("x = {n}\n", "```\n"),
}


def calls_made(work: Callable[[str], object], text: str) -> int:
    """Counts the calls and returns that a text causes: a measure of work that needs no clock."""
    calls = 0

    def count(*_: object) -> None:
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        work(text)
    finally:
        sys.setprofile(None)
    return calls
