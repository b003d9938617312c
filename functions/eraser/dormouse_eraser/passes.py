"""Goes through every store, in order, from where the last invocation stopped."""

from collections.abc import Callable
from functools import partial

from dormouse_eraser.reach import Reach
from dormouse_eraser.search import Cursors, Search
from dormouse_eraser.stores import (
    files,
    household,
    journals,
    memory,
    messages,
    names,
    settings,
    waiting_work,
    working_copies,
)

Store = Callable[[Search, str], Cursors]


def run(search: Search, on_item: Callable[[], None]) -> None:
    """Runs one pass to its end, and calls `on_item` whenever the progress could be saved."""
    progress, stores = search.progress, _stores(search.reach)
    while progress.store < len(stores):
        for cursor in stores[progress.store](search, progress.cursor):
            progress.cursor = cursor
            on_item()
        progress.store, progress.cursor = progress.store + 1, ""
    progress.store = 0


def _stores(reach: Reach) -> list[Store]:
    def each(store: Callable[[int, Search, str], Cursors], scopes: list[int] = reach.scopes) -> list[Store]:
        return [partial(store, scope) for scope in scopes]

    with_copies = reach.scopes
    if reach.owner_id and reach.level(reach.owner_id) == "copies":
        with_copies.append(reach.owner_id)
    needs_first_sender = reach.is_members_in_group and reach.progress.phase == "preview"
    return [
        # First, since it decides how far the others reach.
        *(each(messages.find_first_sender) if needs_first_sender else ()),
        # Before the others, since it decides whether they look at senders' names.
        names.clean,
        # What a turn reads comes before the journals, so that a fresh stretch finds it clean.
        *each(memory.clean),
        settings.clean_library,
        settings.check_documents,
        waiting_work.clean_reminders,
        *each(messages.clean, with_copies),
        messages.clean_polls,
        *each(messages.discard_index, with_copies),
        waiting_work.close_other_requests,
        waiting_work.clean_subagents,
        waiting_work.clean_node_calls,
        waiting_work.clean_inbox,
        journals.clean,
        journals.clean_loose_steps,
        # After the journals, since a task goes on as soon as its request has expired.
        waiting_work.clean_approvals,
        # After the history and the journals, which tell whose reading gave the text.
        *each(files.clean_files),
        *each(files.clean_workspace),
        *each(working_copies.clean_pages),
        working_copies.clean_browsers,
        working_copies.clean_results,
        household.clean,
    ]
