from pathlib import Path

import pytest
from PIL import ImageChops

from dormouse import library
from dormouse_chromium import engine
from dormouse_tools.render import drawing
from tests.browser.test_browser_tools import every_way_out
from tests.support.chromium import picture_of

TEMPLATES = sorted(Path(library.__file__).parent.glob("shipped/render-style/references/*.html"))


@pytest.mark.parametrize("template", TEMPLATES, ids=lambda path: path.stem)
def test_the_skill_s_templates_fit_their_width_and_the_picture_grows_to_fit_them(tools, template):
    result = tools("render_html", html=template.read_text(), height=200)
    width, height = picture_of(result).size
    assert (width, 600 < height < 2400, len(result.images), "[" in result.text) == (1600, True, 1, False)


def test_every_script_has_its_glyphs_and_emoji_their_colours(tools):
    """Each letter differs from the box that stands for a missing one, which comes first."""
    letters = "\U0010fffdAЖαعאकก漢か한😀"
    cells = "".join(f"<div style='height: 50px; font-size: 30px; overflow: hidden'>{each}</div>" for each in letters)
    picture = picture_of(tools("render_html", html=f"<body style='margin: 0'>{cells}", width=200)).convert("RGB")
    rows = [picture.crop((0, 100 * n, 100, 100 * n + 100)) for n in range(len(letters))]
    assert len({row.tobytes() for row in rows}) == len(letters)
    assert all(row.convert("L").getextrema()[0] < 128 for row in rows[1:])
    assert ImageChops.difference(rows[-1].getchannel("R"), rows[-1].getchannel("B")).getextrema()[1] > 150


def test_there_is_no_network_and_no_local_file(tools, site, private, tmp_path):
    (file := tmp_path / "red.svg").write_text(
        "<svg xmlns='http://www.w3.org/2000/svg'><circle r='999' fill='red'/></svg>"
    )
    wait = "<script>onload = () => { for (const end = Date.now() + 500; Date.now() < end;); }</script>"
    html = f"<img src={site.url}/a><img src={file.as_uri()}><iframe src={file.as_uri()}></iframe>"
    assert "script failed" not in tools.ok("render_html", html=every_way_out(private) + wait)
    result = tools("render_html", html=html)
    assert f"Not loaded, as there is no network: {site.url}/a" in result.text
    assert (255, 0, 0) not in {colour for _, colour in picture_of(result).convert("RGB").getcolors(10**6)}
    assert tools("render_html", html=f"<script>location = '{site.url}'</script>").is_error
    assert not site.requests
    assert not private.was_reached()


def test_a_script_runs_and_a_page_that_goes_too_far_ends_in_a_clear_error(tools, monkeypatch):
    drawn = tools("render_html", html="<body><script>document.body.style.background = 'lime'; nope()</script>")
    assert picture_of(drawn).convert("RGB").getpixel((5, 5)) == (0, 255, 0)
    assert "A script failed: nope is not defined" in drawn.text
    assert (
        "too large: 800 x 1,000,016" in tools("render_html", html="<!doctype html><div style='height: 1000000px'>").text
    )
    hungry = "<script>const all = []; for (;;) all.push(new Array(1e7).fill(1.5))</script>"
    assert "too much memory" in tools("render_html", html=hungry).text
    monkeypatch.setattr(drawing, "SECONDS", 2)
    assert "a script that never ends" in tools("render_html", html="<script>for (;;);</script>").text


def test_formulas(tools):
    plain = picture_of(tools("render_latex", latex=r"\frac{a}{b}"))
    assert picture_of(tools("render_latex", latex=r" $$\frac{a}{b}$$ ")).tobytes() == plain.tobytes()
    assert (
        picture_of(tools("render_latex", latex=r"\frac{a}{b}", title="</h1><script>for(;;);</script>")).height
        > plain.height
    )
    assert picture_of(tools("render_latex", latex="+".join("abcdefgh" * 3))).width > 2 * plain.width
    assert tools("render_latex", latex=r"\frac{a}{").text.startswith(
        "latex: KaTeX parse error: Unexpected end of input"
    )
    assert "Too many expansions" in tools("render_latex", latex=r"\def\a{\a\a}\a").text
    assert "too large" in tools("render_latex", latex=r"\rule{900em}{900em}").text
    assert "it is empty" in tools("render_latex", latex=" ").text


def test_chinese_and_japanese_get_their_own_glyphs(tools):
    chinese, japanese = (picture_of(tools("render_html", html=f"<h1 lang={lang}>直骨")) for lang in ("zh", "ja"))
    assert chinese.tobytes() != japanese.tobytes()


@pytest.mark.parametrize(("deaths", "words"), [(1, "Saved as"), (2, "Chromium did not start")])
def test_a_chromium_that_dies_as_it_starts_is_started_once_more(tools, monkeypatch, deaths, words):
    launch, left = engine._launch, [deaths]

    async def doomed(flags):
        browser = await launch(flags)
        if left[0]:
            left[0] -= 1
            await browser.close()
        return browser

    monkeypatch.setattr(engine, "_launch", doomed)
    assert words in tools("render_html", html="<p>Hello").text
