from tests.support import documents
from tests.support.model import Searched, use


def visit(tour):
    article = f"<article><h1>Dormice</h1><p>{'They sleep for half of the year. ' * 20}</p></article>"
    page = tour.site.at("/dormice", article)
    paper = tour.site.at("/paper", documents.pdf(documents.words("Total 42")), "application/pdf")
    api = tour.site.at("/api", "Завтра встреча в десять часов.".encode("cp1251"), "text/plain")
    found = Searched([(url, "Dormice", "They sleep.") for url in (page, paper, api)])
    tour.call(use("web_search", query="dormice"), "They sleep.", found)
    tour.call(use("web_fetch", url=page), "This is the main content")
    tour.call(use("web_fetch", url=paper, question="How much?"), "42", "42")
    tour.call(use("http_request", url=api), "Завтра встреча")
