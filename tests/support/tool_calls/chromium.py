"""Calls the browser, render and canvas tools."""

import re

from PIL import Image

from tests.support import documents
from tests.support.model import use

FORM = """<title>Form</title><input id=name><select><option>Red<option>Blue</select><img src=dot.png>
<button onclick="this.textContent = 'Pressed'">Press</button>"""


def call_tools(check):
    picture = check.site.at("/dot.png", documents.picture_bytes(Image.new("RGB", (64, 48), "red"), "PNG"), "image/png")
    check.call_in_order(
        (use("browser_navigate", url=check.site.at("/first", "<title>First</title>")), "First"),
        (use("browser_navigate", url=check.site.at("/form", FORM)), "Form"),
        (use("browser_reload"), "Reloaded"),
        (use("browser_snapshot"), 'button "Press"'),
        (use("browser_fill", selector="#name", value="Ad"), "Filled"),
        (use("browser_press_key", key="a"), "Pressed"),
        (use("browser_act", action="get_value", selector="#name"), "Ada"),
        (use("browser_select_option", selector="select", value="Blue"), "Selected"),
        (use("browser_click", selector="button"), "Clicked"),
        (use("browser_wait_for", selector="text=Pressed"), "It is there"),
        (use("browser_scroll"), "Scrolled"),
        (use("browser_get_text", selector="button"), "Pressed"),
        (use("browser_get_html"), "<select>"),
        (use("browser_list", selector="option"), "1. Blue"),
        (use("browser_get_attribute", selector="img", name="src"), picture),
        (use("browser_eval", script="document.querySelector('select').value"), '"Blue"'),
        (use("browser_screenshot"), "1280 x 900"),
        (use("browser_download", url=picture), "64 x 48"),
        (use("browser_back"), "First"),
        (use("browser_reset"), "Closed"),
        (use("render_html", html="<h1>Sleep 眠 نوم</h1>"), "1600 x 1200"),
        (use("canvas", action="publish", name="plan", html="<h1>Plan</h1>"), "Published"),
        (use("canvas", action="snapshot", name="plan"), "Saved as"),
    )
    path = re.search(r"renders/\S+", check.call(use("render_latex", latex="e^x"), "Saved as"))[0]
    check.call(use("telegram_send_photo", path=path), "Sent as")
