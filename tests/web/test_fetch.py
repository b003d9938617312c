import base64
import json
import re
from urllib.parse import quote

import pytest
from PIL import Image
from werkzeug import Response

from dormouse.credentials.named_secrets import Secret
from dormouse.policy import links
from dormouse_cli.home.folder import HomeError
from dormouse_cli.home.web import WebPart
from dormouse_tools.web.http_request import http_request
from dormouse_tools.web.web_fetch import web_fetch
from tests.support import documents

ARTICLE = f"""<!doctype html><title>Dormice</title><script>track("me")</script>
<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>
<article><h1>Dormice</h1><p>{"They sleep for half of the year. " * 12}
See <a href="../Glis_(genus)?a=1&amp;b=2">Glis</a>.
<table><tr><th>Kind<th>Grams<tr><td>Hazel<td>20</table><p>{"They eat nuts and berries. " * 12}</article>
<footer>All rights reserved</footer>"""
RUSSIAN = "Завтра встреча в десять часов, не опаздывайте."
TOKEN = 'tok/en+"Value"&0123456789abcdef'


@pytest.fixture
def fetch(call, site):
    def fetch(body, content_type="text/html", **arguments):
        site.at("/wiki/page", body, content_type)
        return call(web_fetch, url="http://a.example/wiki/page", **arguments)

    return fetch


def test_an_article_comes_without_its_menus_and_with_links_that_can_be_followed(fetch):
    result = fetch(ARTICLE)
    assert "[Title: Dormice]" in result.text
    assert "[Glis](http://a.example/Glis_%28genus%29?a=1&b=2)" in result.text
    assert "| Hazel | 20 |" in result.text
    assert not re.search("Shop|rights|track", result.text)
    assert links.digest("http://a.example/Glis_(genus)?a=1&b=2") in links.digests(result.links)
    assert "[Shop](http://a.example/shop)" in fetch(ARTICLE, whole=True).text


def test_pages_that_are_no_articles_keep_their_words_and_links(fetch):
    stories = "".join(f"<li><a href='s{n}'>Story number {n} is about things</a>" for n in range(30))
    assert "(http://cdn.example/s29)" in fetch(f"<base href='//cdn.example/'><ul>{stories}</ul>").text
    assert fetch("<p>Closed <a href='javascript:x()'>today</a> <a href='http://[bad'>!</a>").text.endswith(
        "Closed today !"
    )
    assert "may need JavaScript" in fetch("<div id=root></div><script src=app.js></script>").text
    assert fetch("").text.endswith("[No text.]")
    assert fetch("<!-- -->").text.endswith("[No text.]")
    assert "deep" in fetch("<div>" * 5000 + "deep").text
    assert "after" in fetch("<p>before</p></body></html><p>after</p>").text


@pytest.mark.parametrize(
    ("words", "body", "content_type"),
    [
        (RUSSIAN, RUSSIAN.encode("cp1251"), "text/html; charset=windows-1251"),
        (RUSSIAN, b'<meta charset="koi8-r">' + RUSSIAN.encode("koi8-r"), "text/html"),
        (RUSSIAN, RUSSIAN.encode("cp1251"), "text/csv; charset=utf-8"),
        (RUSSIAN, b"<p>\xd0</p>" + RUSSIAN.encode(), "text/html; charset=utf-8"),
        ("会議", "会議".encode("euc_jp"), "text/plain; charset=EUC-JP"),
        ("会議", "会議".encode("iso2022_jp"), "text/plain; charset=iso-2022-jp"),
        (RUSSIAN, RUSSIAN.encode(), "text/html; charset=ISO-8859-1"),
        (RUSSIAN, RUSSIAN.encode("utf-16"), "text/html; charset=ISO-8859-1"),
        (RUSSIAN, RUSSIAN.encode(), "text/plain; charset=nonsense"),
        ("plain", b"plain", "text/plain; charset=zlib"),
        ("“€5”", "“€5”".encode("cp1252"), 'text/html; charset="iso-8859-1"'),
        (
            "①会議",
            '<meta http-equiv=Content-Type content="text/html; charset=Shift_JIS">①会議'.encode("cp932"),
            "text/html",
        ),
        ("朱镕基", "<?xml version='1.0' encoding='gb2312'?><html>朱镕基".encode("gbk"), "application/xhtml+xml"),
    ],
)
def test_legacy_charsets(fetch, words, body, content_type):
    assert fetch(body, content_type).text.endswith(words)


def test_a_long_page_comes_in_parts_with_nothing_lost(fetch):
    text, offset, parts = "".join(f"Line {n}\n" for n in range(7000)), 0, []
    while offset is not None:
        part, _, more = fetch(text, "text/plain", offset=offset).text.partition("\n")[2].partition("\n[There is more")
        parts.append(part)
        offset = int(re.search(r"offset=(\d+)", more)[1]) if more else None
    assert ("".join(parts), len(parts)) == (text, 3)
    assert "offset: there are only" in fetch(text, "text/plain", offset=10**6).text


def test_other_kinds_of_content(fetch, call, site):
    assert "Total 42" in fetch(documents.pdf(documents.pdf_page_text("Total 42")), "application/octet-stream").text
    assert len(fetch(documents.picture_bytes(Image.new("RGB", (64, 48), "red"), "PNG"), "text/html").images) == 1
    assert fetch(r'{"a": "\u0416\n", "n": 1.10000000000000000001}', "application/json").text.endswith(
        r'{"a": "Ж\n", "n": 1.10000000000000000001}'
    )
    assert "a program" in fetch(b"\x7fELF\0\0").text
    assert "larger than the limit of 20 MB" in fetch(b"%PDF-" + bytes(21 * 2**20)).text
    site.at("/gone", "<h1>Try the archive</h1>", status=410)
    site.redirect("/old", "http://b.example/gone", 301)
    gone = call(web_fetch, url="http://a.example/old")
    assert gone.is_error
    assert re.search("b.example answered HTTP 410.*Try the archive", gone.text, re.DOTALL)


def test_a_link_that_a_site_only_repeats_is_not_vouched_for(call, site):
    site.at("/find", lambda r: Response(f"No {r.args['q']} here. See http://a.example/help or http://c.example/"))
    result = call(web_fetch, url=f"http://a.example/find?q={quote('http://b.example/?d=private', safe='')}")
    assert {links.host_of(link) for link in result.links} == {"a.example", "c.example"}
    assert links.digests(["https://api.example/?key=${KEY}", "https://api.example/?key=%24%7BKEY%7D"]) == ()


@pytest.fixture
def api(call, site, monkeypatch):
    monkeypatch.setenv("DORMOUSE_ALLOW_PRIVATE_HOSTS", "api.example:80")
    call.secrets["TOKEN"] = Secret(TOKEN, ("api.example", "plain.example"))
    return lambda path, **arguments: call(http_request, url=f"http://api.example{path}", **arguments)


def test_a_secret_is_filled_in_wherever_it_stands_and_never_comes_back(api, site):
    def echo(request):
        said = [request.full_path, str(request.headers), request.get_data(as_text=True), TOKEN[:20], TOKEN.upper()]
        said += [base64.b64encode(f"{'x' * n}{TOKEN}".encode()).decode() for n in range(3)]
        return Response(json.dumps(said), headers={"X-Seen": TOKEN, "Set-Cookie": "session=abc"})

    site.at("/echo", echo)
    headers = {"Authorization": "Basic ada:${TOKEN}", "X-Key": "${TOKEN}"}
    result = api("/echo?key=${TOKEN}", method="POST", headers=headers, body={"key": "${TOKEN}", "sh": "$${HOME}"})
    [sent] = site.requests
    assert sent.args["key"] == sent.headers["X-Key"] == sent.authorization.password == TOKEN
    assert sent.json == {"key": TOKEN, "sh": "${HOME}"}
    assert "x-seen: [secret]" in result.text
    assert not re.search("(?i)0123456|tok.{1,4}en|session=|MDEyMzQ1|MTIzNDU2|MjM0NTY3", result.text)
    api("/echo", method="PUT", headers={"Content-Type": "application/x-www-form-urlencoded"}, body="k=${TOKEN}&n=1")
    assert site.requests[-1].form.to_dict() == {"k": TOKEN, "n": "1"}


def test_a_secret_goes_nowhere_else(api, call, site, internet):
    key = {"X-Key": "${TOKEN}"}
    assert "not to b.example" in call(http_request, url="https://b.example/", headers=key).text
    assert "only over https" in call(http_request, url="http://plain.example/?k=${TOKEN}").text
    assert "url: give" in call(http_request, url="https://${TOKEN}.api.example/").text
    assert "no secret OTHER (there are: TOKEN)" in api("/", headers={"X-Key": "${OTHER}"}).text
    assert "cannot be set" in api("/", headers=key | {"Host": "b.example"}).text
    assert "line break" in api("/", headers={"X-Note": "a\r\nHost: b.example"}).text
    assert "Range cannot" in api("/", headers=key | {"Range": "bytes=0-3"}).text
    assert not internet.asked

    site.redirect("/moved", "/away", 307)
    site.redirect("/away", f"http://b.example/take?k={quote(TOKEN)}", 307)
    assert "another origin: http://b.example/take?k=[secret]" in api("/moved", headers=key).text
    assert site.paths == ["/moved", "/away"]


def test_an_api_error_is_an_error_that_shows_its_body(api, site):
    site.at("/x", '{"error": "no such issue"}', "application/json", 404)
    result = api("/x", method="DELETE")
    assert result.is_error
    assert result.text.startswith("HTTP 404")
    assert result.text.endswith('{"error": "no such issue"}')


def test_web_json_is_read_as_people_write_it_and_written_back_the_same():
    part = WebPart()
    given = {"search": "SearxNG", "search_url": "http://nas:8080/search", "proxy": "http://a%40b@[::1]:3128/"}
    web = part.parse(given | {"blocked_domains": ["*.Ads.example", "https://bücher.example/"]}, None)
    assert web.blocked_domains == ("ads.example", "xn--bcher-kva.example")
    assert part.parse(part.dump(web), None) == web
    for wrong, words in (
        ({"proxy": "http://ada:sesame@proxy:3128"}, "set it as the secret PROXY_PASSWORD"),
        ({"proxy": "socks5://proxy:1080"}, "give an HTTP proxy"),
        ({"proxy": "http://proxy:port"}, "proxy: "),
        ({"search": "searxng"}, "needs search_url"),
        ({"search": "bing"}, "'duckduckgo'"),
        ({"allowed_domains": ["a.example/docs"]}, "give a domain alone"),
    ):
        with pytest.raises(HomeError, match=words) as caught:
            part.parse(wrong, None)
        assert "sesame" not in str(caught.value)
