"""A chat's files and its workspace. Only the isolated function opens them."""

import json
from itertools import islice, takewhile
from typing import Any

from dormouse import clock
from dormouse.forgetting import file_report
from dormouse.forgetting.file_report import FileReport
from dormouse.formats import media_types
from dormouse.runtime import aws
from dormouse.storage import bucket, chat_files
from dormouse.storage.workspace_disk import StoredDisk
from dormouse.text import shorten
from dormouse.tools.handover import Handover
from dormouse.tools.spec import function_name
from dormouse.tools.wire import CallContext, Invocation, ToolResult
from dormouse_eraser.search import MAX_FILES, NAME_CHARS, SLACK_SECONDS, Cursors, Search

BATCH = 100
CALL_SECONDS = 260
URL_SECONDS = 900
MAX_BYTES = 100 * 2**20
LARGE_BYTES = 10 * 2**20
MAX_WORKSPACE_FILES = 100_000
WITHOUT_TEXT = ("audio/", "video/", "image/")


def clean_files(scope: int, search: Search, cursor: str) -> Cursors:
    """Deletes each file that holds the text in its name or its content, or that gave the text when it was read."""
    prefix = chat_files.key_of(scope, "")
    # The preview has opened the older files already.
    since = search.progress.last_began - SLACK_SECONDS if search.removes else 0
    if len(search.progress.files) >= MAX_FILES:
        since = search.since
    while batch := list(islice(bucket.listed(prefix, cursor), BATCH)):
        paths = {file.key.removeprefix(prefix): file for file in batch}
        reached = [path for path in paths if search.reach.covers_words(scope, search.sender_of(scope, path))]
        found = {path for path in reached if search.is_doomed(scope, path) or search.phrases.are_in(_name_of(path))}
        unopened = [path for path in reached if path not in found and clock.now() - paths[path].age >= since]
        unopened = list(filter(_may_have_text, unopened))
        report = _open_first(search, scope, {path: paths[path].size for path in unopened})
        search.remark("unreadable", report.unreadable)
        done = [path for path in paths if report.searched == len(unopened) or path < unopened[report.searched]]
        for path in (path for path in done if path in found or (path in report.found and path in unopened)):
            search.found(scope, "files", shorten(_name_of(path), NAME_CHARS))
            search.discard_file(scope, path)
        yield (cursor := prefix + done[-1])


def clean_workspace(scope: int, search: Search, cursor: str) -> Cursors:
    head = next(bucket.listed(f"workspaces/{scope}/head.json"), None)
    if search.reach.level(scope) != "all" or head is None or clock.now() - head.age < search.since:
        return
    disk = StoredDisk(scope)
    handover = Handover(disk=disk.grant_access(URL_SECONDS, to_write=search.removes))
    result = _call(search, scope, file_report.SEARCH_WORKSPACE, handover)
    if result is None or result.is_error:
        search.remark("workspace")
        return
    report = FileReport.model_validate_json(result.text)
    search.remark("unreadable", report.unreadable)
    search.remark("git", report.has_git)
    for path in (*report.found, *[""] * min(report.unnamed, MAX_WORKSPACE_FILES)):
        search.found(scope, "workspace", shorten(path, NAME_CHARS))
    if search.removes and result.change and not disk.replace_all(result.change):
        search.progress.has_changed = True
    yield cursor


def _name_of(path: str) -> str:
    """Returns the part of a path that a person or the model chose."""
    name = path.rpartition("/")[2]
    return name.partition("-")[2] if path.startswith("attachments/") else name


def _may_have_text(path: str) -> bool:
    return path.lower().endswith((".svg", ".ts")) or not media_types.of_name(path).startswith(WITHOUT_TEXT)


def _open_first(search: Search, scope: int, sizes: dict[str, int]) -> FileReport:
    """Has the first of some files searched. A large one goes alone, since the function may run out of memory on it."""
    paths = list(takewhile(lambda path: sizes[path] <= LARGE_BYTES, sizes)) or list(sizes)[:1]
    if paths and sizes[paths[0]] > MAX_BYTES:
        return FileReport(searched=1, unreadable=1)
    return _open(search, scope, paths)


def _open(search: Search, scope: int, paths: list[str]) -> FileReport:
    """Has files searched, at least the first. If the function dies of one, they are tried one at a time."""
    if not paths:
        return FileReport()
    urls = {path: bucket.download_url(chat_files.key_of(scope, path), URL_SECONDS) for path in paths}
    result = _call(search, scope, file_report.SEARCH_FILES, Handover(), urls=urls)
    if result and not result.is_error:
        report = FileReport.model_validate_json(result.text)
        return report.model_copy(update={"searched": min(max(report.searched, 1), len(paths))})
    return _open(search, scope, paths[:1]) if len(paths) > 1 else FileReport(searched=1, unreadable=1)


def _call(search: Search, scope: int, tool: str, handover: Handover, **arguments: Any) -> ToolResult | None:
    """Calls the isolated function, in an environment in which no command has run. Returns None if it died."""
    search.stored.save_if_due()
    request = search.reach.request
    context = CallContext(
        call_id=request.id, conversation=request.conversation, caller=request.caller, handover=handover
    )
    invocation = Invocation(
        tool=tool,
        arguments={"texts": request.texts, **arguments},
        context=context,
        start_by=clock.now() + URL_SECONDS - CALL_SECONDS,
        overflow_url="",
    )
    reply = aws.invoke_when_active(
        aws.client("lambda", once_within=CALL_SECONDS),
        aws.START_WAIT_SECONDS,
        FunctionName=aws.function_name(function_name("workspace", isolated=True)),
        Payload=json.dumps(invocation.model_dump()).encode(),
        TenantId=f"{scope}:forget",
    )
    payload = reply["Payload"].read()
    return None if reply.get("FunctionError") else ToolResult.model_validate_json(payload)
