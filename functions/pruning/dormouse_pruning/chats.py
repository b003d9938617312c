"""Prunes each scope's history, files and workspace, and the polls."""

import json
from functools import partial

from dormouse import clock
from dormouse.configuration import group_upgrades
from dormouse.messaging import erasures, history
from dormouse.monitoring import audit
from dormouse.retention import expired
from dormouse.storage import bucket, scopes
from dormouse.storage.bucket import StoredFile
from dormouse.storage.table import Item, Table
from dormouse_pruning.run import Run


def prune_scopes(run: Run) -> None:
    for scope in expired.known_scopes():
        if not run.progress.place or scope >= int(run.progress.place):
            run.advance(place=str(scope))
            run.check_time()
            _prune_scope(run, scope)


def prune_polls(run: Run) -> None:
    def is_old(item: Item) -> bool:
        scope = history.Poll.model_validate_json(item["body"]).conversation.scope
        return bool(item["written"] < run.cutoffs(scope).history * 1000)

    items = expired.written_before(scopes.NO_SCOPE, run.cutoffs(None).history)
    for batch in run.batches(item for item in items if item["key"].startswith(history.POLL) and is_old(item)):
        run.delete(batch, _delete_item)


def discard_copies(run: Run) -> None:
    """Has the searchable copies built again, of the scopes in which something went."""
    for scope in run.progress.erased:
        erasures.note(scope)
    run.advance(erased=())


def _prune_scope(run: Run, scope: int) -> None:
    cutoffs = run.cutoffs(scope)
    for items in run.batches(expired.history_items(scope, cutoffs.history)):
        _erase(run, items)
    if files := list(expired.files(scope, cutoffs)):
        _prune_files(run, scope, files)
    # The head goes first and alone, so that no head is left that lists a missing archive.
    keys = [file.key for file in expired.workspace(scope, cutoffs.workspaces)]
    run.delete(keys[:1], bucket.delete)
    run.delete(keys[1:], bucket.delete)


def _prune_files(run: Run, scope: int, old: list[StoredFile]) -> None:
    """Deletes files with what was read from them. That goes first, since only the files lead to it."""
    # A supergroup's history is under the id that it had before, and its first files may not be.
    histories = {scope, group_upgrades.scope_of(scope)}
    if attachments := [file for file in old if not expired.is_byproduct(file)]:
        for each in histories:
            _blank_reads(run, each, attachments)
    for files in run.batches(old):
        for each in histories:
            _erase(run, [item for texts in map(partial(_texts_of, each), files) for item in texts])
        run.delete([file.key for file in files], bucket.delete)


def _blank_reads(run: Run, scope: int, files: list[StoredFile]) -> None:
    """Takes the files' text out of the records of the calls that read them, from which a search would find it."""
    paths, first = set(map(expired.path_of, files)), min(file.at for file in files)
    start = first - 1 if first > run.progress.defaults_from else 0  # A restored file is newer than its reads.
    reads = (event for event in audit.between(scope, start, clock.now() + 1) if _path_read_by(event) in paths)
    for events in run.batches(reads):
        _record_erasure(run, scope)
        run.delete(events, lambda event: audit.record(scope, event.model_copy(update={"result": ""})))


def _path_read_by(event: audit.Event) -> str | None:
    """Returns the path of the file whose text a call's record holds, if it holds any."""
    if event.tool != history.FileText.TOOL or event.outcome != "ok" or not event.result:
        return None
    try:
        arguments = json.loads(event.arguments)
    except ValueError:  # They were cut short.
        return None
    read = history.FileText.of_read(event.chat_id, arguments, event.result, int(event.at))
    return read.path if read else None


def _texts_of(scope: int, file: StoredFile) -> list[Item]:
    prefix = f"{history.FILE_TEXT}{expired.path_of(file)}:"
    return list(Table("messages").query("#scope = :scope AND begins_with(#key, :prefix)", scope=scope, prefix=prefix))


def _erase(run: Run, items: list[Item]) -> None:
    """Deletes items of one scope."""
    if items:
        _record_erasure(run, items[0]["scope"])
        run.delete(items, _delete_item)


def _record_erasure(run: Run, scope: int) -> None:
    """Stores that a scope's copies must go. It comes before the erasure, so that no crash leaves them."""
    if scope not in run.progress.erased:
        run.advance(erased=(*run.progress.erased, scope))
        run.save()


def _delete_item(item: Item) -> None:
    Table("messages").delete({"scope": item["scope"], "key": item["key"]})
