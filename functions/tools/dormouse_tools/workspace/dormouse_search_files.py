import time

from dormouse.forgetting.file_report import FileReport
from dormouse.forgetting.phrases import Phrases
from dormouse.sdk import CallContext, ToolError
from dormouse.tools import presigned_urls
from dormouse_tools.workspace import file_search
from dormouse_tools.workspace.declarations import reading_tool

BEGIN_SECONDS = 60
FILE_SECONDS = 100


@reading_tool(internal=True, timeout=240, subjects=())
def dormouse_search_files(context: CallContext, texts: list[str], urls: dict[str, str]) -> str:
    """Tell the eraser which of a chat's files, given by name and URL, hold one of the texts."""
    phrases, last_begin = Phrases(texts), time.monotonic() + BEGIN_SECONDS
    found, searched, unreadable = [], 0, 0
    for name, url in urls.items():
        if time.monotonic() > last_begin:
            break
        data = presigned_urls.get(url) or b""
        searched += 1
        try:
            if file_search.holds(data, phrases, time.monotonic() + FILE_SECONDS):
                found.append(name)
        except ToolError:
            unreadable += 1
    return FileReport(searched=searched, found=tuple(found), unreadable=unreadable).model_dump_json()
