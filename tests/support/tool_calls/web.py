"""Calls the web tools."""

from tests.support import documents
from tests.support.model import ServerSearch, use


def call_tools(check):
    article = f"<article><h1>Dormice</h1><p>{'They sleep for half of the year. ' * 20}</p></article>"
    page = check.site.at("/dormice", f"<nav><a href=/>Home</a> <a href=/shop>Shop</a></nav>{article}")
    paper = check.site.at("/paper", documents.pdf(documents.pdf_page_text("Total 42")), "application/pdf")
    api = check.site.at("/api", "Завтра встреча в десять часов.".encode("cp1251"), "text/plain")
    found = ServerSearch([(url, "Dormice", "They sleep.") for url in (page, paper, api)])
    check.call(use("web_search", query="dormice"), "They sleep.", found)
    check.call(use("web_fetch", url=page), "This is the main content")
    check.call(use("web_fetch", url=paper, question="How much?"), "42", "42")
    check.call(use("http_request", url=api), "Завтра встреча")
