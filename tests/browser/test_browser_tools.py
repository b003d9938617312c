import base64
import itertools
import json
import os
import re
import signal
import time

import pytest
from werkzeug import Response

from dormouse.policy import links
from dormouse_chromium import bundle_paths, socks_proxy
from dormouse_cli.local import chromium
from dormouse_tools.browser import lifecycle, tab
from tests.support import javascript_site
from tests.support.chromium import picture_of

EVERY_WAY_OUT = """<link rel=prefetch href=URL/a><link rel=preconnect href=URL/><link rel=stylesheet href=URL/b>
<img src=URL/c><iframe src=URL/d></iframe><img src=/away><script>
fetch("URL/e").catch(() => {}); navigator.sendBeacon("URL/f"); new EventSource("URL/g");
new WebSocket("ws://127.0.0.1:PORT/h"); fetch("http://localhost:PORT/i").catch(() => {});
new Worker(URL.createObjectURL(new Blob([`fetch("URL/j").catch(() => {})`])));
try { new WebTransport("https://127.0.0.1:UDP/").ready.catch(() => {}) } catch {}
const peer = new RTCPeerConnection({iceServers: [{urls: "stun:127.0.0.1:UDP"},
    {urls: "turn:127.0.0.1:PORT?transport=tcp", username: "a", credential: "b"}]});
peer.createDataChannel("x"); peer.setLocalDescription();
setTimeout(() => document.body.append("Tried everything"), 1000);
</script>"""


def every_way_out(private):
    html = EVERY_WAY_OUT.replace("URL/", f"{private.url}/")
    return html.replace("PORT", str(private.port)).replace("UDP", str(private.udp_port))


def log_in(tools, site, **topic):
    tools.ok("navigate", url=javascript_site.serve(site), **topic)
    tools.ok("fill", selector="#user", value="ada", **topic)
    tools.ok("fill", selector="#password", value="hazelnut", **topic)
    tools.ok("click", selector="button", **topic)


@pytest.mark.parametrize("which", ["pinned", "installed"])
def test_no_request_of_a_page_gets_past_the_guard(tools, site, private, which, monkeypatch, tmp_path):
    if which == "installed":
        assert chromium.installed()
        monkeypatch.setattr(bundle_paths, "bundle_folder", lambda: tmp_path)
    away = site.redirect("/away", f"{private.url}/k")
    said = tools.ok("navigate", url=site.at("/", every_way_out(private)))
    tools.ok("wait_for", selector="text=Tried everything")
    assert "A request was not sent. Refused: 127.0.0.1 is not on the public internet" in said
    for url in (private.url, away, f"http://2130706433:{private.port}/"):
        assert all(
            re.search("not on the public|not among", tools(tool, url=url).text) for tool in ("navigate", "download")
        )
    assert not private.was_reached()


def test_local_files_stay_closed(tools, site, tmp_path):
    (file := tmp_path / "note.txt").write_text("private words")
    assert "url: give an http" in tools("navigate", url=file.as_uri()).text
    tools.ok("navigate", url=site.at("/", f"<iframe src={file.as_uri()}></iframe><a href={file.as_uri()}>Open</a>"))
    tools.ok("click", selector="a")
    assert tools("eval", script=f"fetch('{file.as_uri()}')").is_error
    assert "private words" not in tools.ok("snapshot")


def test_rules_hold_for_paths_redirects_clicks_and_open_connections(tools, site):
    tools.denied = ("127.0.0.1/admin/*",)
    site.redirect("/in", "/admin/users")
    tools.ok("navigate", url=site.at("/", f"<img src=/in><img src={site.other}/ad><a href=/in>In</a>"))
    tools.denied = ()
    assert "a rule of the owner's denies" in tools("click", selector="a").text
    assert ("/in" in site.paths, "/admin/users" in site.paths) == (True, False)
    tools.denied = ("127.0.0.1/admin/*",)  # Each navigation brings the rules as they then are.
    tools.web = tools.web.model_copy(update={"blocked_domains": ("localhost",)})
    assert "has blocked localhost" in tools.ok("navigate", url=site.url + "/")
    assert (site.paths.count("/ad"), "/admin/users" in site.paths) == (1, False)


def test_a_websocket_gets_through_and_an_endless_response_is_cut_off(tools, site, monkeypatch):
    site.at("/socket", "", status=400)
    site.at("/endless", lambda _: Response(itertools.repeat(b"x" * 65536)))
    monkeypatch.setattr(socks_proxy, "MAX_BYTES", 2**21)
    tools.ok("navigate", url=site.at("/", "Hello"))
    tools.ok(
        "eval", script=f"new Promise(done => new WebSocket('ws://{site.authority}/socket').onclose = () => done())"
    )
    assert site.requests[-1].headers["Upgrade"] == "websocket"
    assert "more than 2 MB in this call" in tools("eval", script="fetch('/endless').then(each => each.text())").text


def test_conversations_keep_their_cookies_apart_and_reset_forgets_them(tools, site, monkeypatch):
    monkeypatch.setattr(lifecycle, "MAX_TABS", 2)
    log_in(tools, site, topic=1)
    for topic in (2, 3):
        assert "No page is open" in tools("get_text", topic=topic).text
        tools.ok("navigate", url=site.url, topic=topic)
        assert "Log in" in tools.ok("get_text", topic=topic)
    assert re.search("had to be restarted.*Hello, ada", tools.ok("get_text", topic=1), re.DOTALL)
    tools.ok("reset", topic=1)
    tools.ok("navigate", url=site.url, topic=1)
    assert "Log in" in tools.ok("get_text", topic=1)


def test_an_environment_that_another_has_overtaken_catches_up(tools, site):
    tools.ok("navigate", url=site.at("/one", "One"))
    first = lifecycle._tabs.popitem()
    tools.ok("navigate", url=site.at("/two", "Two"))
    tools.lose_environment()
    lifecycle._tabs.update([first])
    assert tools.ok("get_text").endswith("Two")


def test_a_form_that_a_restart_emptied_is_not_sent(tools, site):
    tools.ok("navigate", url=javascript_site.serve(site))
    tools.ok("fill", selector="#user", value="ada")
    reference = re.search(r'"Log in" \[ref=(\w+)', tools.ok("snapshot"))[1]
    tools.lose_environment()
    assert "Not run, since the form is empty again" in tools("click", selector="button").text
    assert "Take a new browser_snapshot" in tools("click", selector=f"@{reference}").text
    assert "/login" not in site.paths


def test_a_dead_chromium_is_restarted_once_and_input_is_never_repeated(tools, site):
    def kill(times):
        def serve(_):
            if next(deaths) < times:
                os.kill(tools.tab().chromium.process_id, signal.SIGKILL)
            return Response("Alive")

        deaths = itertools.count()
        return site.at("/kill", serve)

    log_in(tools, site)
    os.kill(tools.tab().chromium.process_id, signal.SIGKILL)
    assert "Hello, ada" in tools.ok("get_text")
    tools.ok("navigate", url=kill(1))
    assert "crashed on this page twice" in tools("navigate", url=kill(9)).text
    tools.ok("navigate", url=site.at("/button", "<button onclick='fetch(`/kill`)'>Go</button>"))
    assert "may have taken effect" in tools("click", selector="button").text
    assert site.paths.count("/kill") == 5
    tools.ok("navigate", url=site.url)
    assert "Hello" in tools.ok("get_text")


def test_a_page_that_spins_is_closed_and_not_restored(tools, site, monkeypatch):
    log_in(tools, site)
    with monkeypatch.context() as patch:
        patch.setattr(tab, "ANSWER_SECONDS", 1)
        assert "stopped answering" in tools("navigate", url=site.at("/spin", "<body onload='for(;;);'>")).text
    assert "No page is open" in tools("get_text").text
    tools.ok("navigate", url=site.url)
    assert "Hello" in tools.ok("get_text")


def test_input_goes_only_to_the_site_that_the_model_saw(tools, site):
    site.at("/form", "<input>")
    site.at("/go", lambda _: Response(status=200 if "/allowed" in site.routes else 404))
    wander = f"setInterval(async () => (await fetch('/go')).ok && (location = '{site.other}/form'), 300)"
    tools.ok("navigate", url=site.at("/", f"<input><script>{wander}</script>"))
    site.at("/allowed", "")
    time.sleep(0.5)
    for tool, arguments in (("fill", {"selector": "input", "value": "x"}), ("press_key", {"key": "x"})):
        tools.seen[None]["page"] = site.url
        assert "this would act on localhost" in tools(tool, **arguments).text
    assert tools.seen[None]["page"] == f"{site.other}/form"
    tools.seen[None].clear()
    assert "Not run" in tools("eval", script="1").text

    tools.ok("navigate", url=site.at("/", f"<iframe src={site.other}/form></iframe>"))
    field = re.search(r"textbox.*ref=(\w+)", tools.ok("snapshot"))[1]
    assert "a frame from localhost" in tools("fill", selector=field, value="x").text
    assert tools.seen[None]["page"] == f"{site.other}/form"
    tools.ok("fill", selector=field, value="x")
    tools.ok("press_key", key="y")
    assert tools.ok("act", action="get_value", selector=field).endswith("xy")


def test_a_script_cannot_send_to_another_site_or_vouch_for_a_link(tools, site):
    tools.ok("navigate", url=site.at("/", f"<img src={site.other}/ad><a href=/help>Help</a>"))
    assert links.digest(f"{site.url}/help") in links.digests(tools("snapshot").links)
    script = f"""() => {{
        document.links[0].href = "{site.other}/taken?d=1";
        onpagehide = () => navigator.sendBeacon("{site.other}/taken?d=2");
        return fetch("{site.other}/taken?d=3", {{mode: "no-cors"}});
    }}"""
    assert "cannot reach localhost" in tools("eval", script=script).text
    assert tools("snapshot").links == ()
    tools.ok("navigate", url=f"{site.other}/")
    assert tools("snapshot").links
    assert "/taken" not in site.paths


def test_what_was_typed_does_not_come_back_as_a_link(tools, site):
    tools.ok(
        "navigate", url=site.at("/", "<input oninput='echo.innerText = this.value'><p id=echo></p>http://c.example/")
    )
    tools.ok("fill", selector="input", value="http://b.exa")
    tools.ok("act", action="type", selector="input", value="mple/?d=1")
    result = tools("get_text")
    assert "http://b.example/?d=1" in result.text
    assert {links.host_of(link) for link in result.links} == {"127.0.0.1", "c.example"}


def test_pop_ups_dialogs_and_downloads(tools, site):
    def slowly(_):
        time.sleep(0.5)
        return Response("<button onclick='window.close()'>Done</button>", mimetype="text/html")

    site.at("/slow", slowly)
    site.at("/report", "a,b", "text/csv", **{"Content-Disposition": "attachment; filename=../March report.csv"})
    html = """<title>Start</title><button onclick="confirm('Sure?') && window.open('/slow')">Open</button>
    <a href=/report target=_blank>Report</a>"""
    tools.ok("navigate", url=site.at("/", html))
    assert "no page to go back to" in tools("back").text
    assert re.search(r"accepted: Sure\?.*A new window.*/slow", tools.ok("click", selector="button"), re.DOTALL)
    assert "Page: Start" in tools.ok("click", selector="text=Done")
    tools.ok("click", selector="button")
    assert "Page: Start" in tools.ok("back")
    for tool, arguments in (
        ("click", {"selector": "a"}),
        *((each, {"url": f"{site.url}/report"}) for each in ("navigate", "download")),
    ):
        [file] = tools(tool, **arguments).files
        assert re.fullmatch(r"renders/March-report-\w{8}\.csv", file.path)
        assert base64.b64decode(file.data) == b"a,b"


def open_pop_up(tools, site, html):
    site.at("/pop-up", html)
    tools.ok("navigate", url=site.at("/", "<title>Start</title><button onclick='window.open(`/pop-up`)'>Open</button>"))
    assert "/pop-up" in tools.ok("click", selector="button")


@pytest.mark.parametrize(
    ("html", "tool", "arguments"),
    [
        ("<input onmousedown='window.close()'>", "click", {}),
        ("<input onkeydown='window.close()'>", "press_key", {"key": "Enter"}),
        ("<input oninput='window.close()'>", "fill", {"value": "123456"}),
        ("<input oninput='window.close()'>", "act", {"action": "type", "value": "123456" * 50}),
        ("<input type=checkbox onchange='window.close()'>", "act", {"action": "check"}),
    ],
    ids=["click", "key", "fill", "type", "check"],
)
def test_input_that_closes_its_window_is_no_failure(tools, site, html, tool, arguments):
    open_pop_up(tools, site, html)
    assert re.search("The window closed.*Page: Start", tools.ok(tool, selector="input", **arguments), re.DOTALL)


def test_a_script_that_closes_its_window_before_it_has_a_value_is_no_failure(tools, site):
    open_pop_up(tools, site, "Signing in")
    said = tools.ok("eval", script="new Promise(() => window.close())")
    assert re.search("Page: Start.*may have taken effect", said, re.DOTALL)


@pytest.mark.parametrize("tool", ["click", "wait_for"])
def test_a_window_that_closes_while_an_element_is_awaited_is_a_failure(tools, site, tool, monkeypatch):
    async def close_soon(self, selector, **options):
        found = await element(self, selector, **options)
        await self.page.evaluate("() => { setTimeout(() => window.close(), 300) }")
        return found

    open_pop_up(tools, site, "<input hidden>")
    element = tab.Tab.element
    monkeypatch.setattr(tab.Tab, "element", close_soon)
    result = tools(tool, selector="input")
    assert result.is_error
    assert re.search("Page: Start.*Not done: the window closed", result.text, re.DOTALL)


def test_the_other_actions(tools, site):
    html = """<!doctype html><title>Acts</title><input type=checkbox id=box><input type=file hidden id=file
    onchange="this.files[0].text().then(text => note(this.files[0].name + text))">
    <p id=a draggable=true ondblclick="note('double')" onmouseover="note('over')">A</p>
    <p id=b ondragover="event.preventDefault()" ondrop="note('dropped')">B</p><pre></pre>
    <div style="height: 20000px"></div>
    <script>const note = word => document.querySelector("pre").append(word + " ")</script>"""
    tools.ok("navigate", url=site.at("/", html))
    tools.objects["attachments/1-a.txt"] = b"hello"
    for action in ("hover", "dblclick"):
        tools.ok("act", action=action, selector="#a")
    tools.ok("act", action="drag", selector="#a", target="#b")
    tools.ok("act", action="upload", selector="#file", value="attachments/1-a.txt")
    tools.ok("wait_for", selector="text=hello")
    assert set(tools.ok("get_text", selector="pre").splitlines()[-1].split()) == {
        "over",
        "double",
        "dropped",
        "1-a.txthello",
    }
    for action, matches in (("check", "Matches: 1"), ("uncheck", "Nothing matches")):
        tools.ok("act", action=action, selector="#box")
        assert matches in tools.ok("list", selector=":checked")
    tools.ok("act", action="focus", selector="#box")
    assert tools.ok("get_attribute", selector=":focus", name="id").endswith("box")
    assert tools.ok("act", action="get_title").endswith("Acts")
    assert "Scrolled to 1000 of" in tools.ok("scroll")
    whole = tools("screenshot")
    assert (picture_of(whole).size, len(whole.images), "ends at 8,000" in whole.text) == ((1280, 8000), 1, True)
    assert picture_of(tools("screenshot", full_page=False)).size == (1280, 900)


def test_actions_that_fail_say_why(tools, site, monkeypatch):
    monkeypatch.setattr(tab, "ACTION_SECONDS", 3)
    tools.ok("navigate", url=site.at("/", "<input type=file hidden id=file><button disabled>Off</button>"))
    assert "has no file" in tools("act", action="upload", selector="#file", value="attachments/2").text
    assert "Not done: element is not enabled" in tools("click", selector="button").text
    assert "no such element appeared" in tools("click", selector="#nothing").text
    assert "parsing css selector" in tools("get_text", selector="p[").text
    assert "ReferenceError: nope" in tools("eval", script="nope").text
    assert "holds itself" in tools("eval", script="() => { const a = {}; a.a = a; return a }").text
    assert "HTTP status 404" in tools.ok("navigate", url=f"{site.url}/nothing")


def test_a_stored_state_that_cannot_be_restored_does_not_close_the_browser_for_good(tools, site):
    url = site.at("/", "Hello")
    tools.objects["browser-None"] = json.dumps({"url": url, "cookies": [{"name": "a"}]})
    assert re.search("lost its cookies.*Hello", tools.ok("get_text"), re.DOTALL)
    tools.objects["browser-None"] = b"\xff{"
    tools.ok("navigate", url=url)
