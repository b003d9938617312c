"""Prunes each scope's history, files and workspace, and the polls."""

from functools import partial

from dormouse.configuration import group_upgrades
from dormouse.messaging import erasures, history
from dormouse.retention import expired
from dormouse.storage import bucket, scopes
from dormouse.storage.bucket import StoredFile
from dormouse.storage.table import Item, Table
from dormouse_reminders.pruning.run import Run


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
    for files in run.batches(expired.files(scope, cutoffs)):
        # The texts go first, since only the files lead to them. A supergroup's are under the id that it had before.
        for each in {scope, group_upgrades.scope_of(scope)}:
            _erase(run, [item for texts in map(partial(_texts_of, each), files) for item in texts])
        run.delete([file.key for file in files], bucket.delete)
    # The head goes first and alone, so that no head is left that lists a missing archive.
    keys = [file.key for file in expired.workspace(scope, cutoffs.workspaces)]
    run.delete(keys[:1], bucket.delete)
    run.delete(keys[1:], bucket.delete)


def _texts_of(scope: int, file: StoredFile) -> list[Item]:
    prefix = f"{history.FILE_TEXT}{expired.path_of(file)}:"
    return list(Table("messages").query("#scope = :scope AND begins_with(#key, :prefix)", scope=scope, prefix=prefix))


def _erase(run: Run, items: list[Item]) -> None:
    """Deletes items of one scope. It first records that its copies must go, so that no crash leaves them."""
    if items and (scope := items[0]["scope"]) not in run.progress.erased:
        run.advance(erased=(*run.progress.erased, scope))
        run.save()
    run.delete(items, _delete_item)


def _delete_item(item: Item) -> None:
    Table("messages").delete({"scope": item["scope"], "key": item["key"]})
