"""Records which scopes have something in a table, so that all of them can be reached with no scan.

Each has a marker item under scope 0, which no chat has.
"""

from functools import cache

from dormouse.storage.table import Table

NO_SCOPE = 0
PREFIX = "scope:"


def register(kind: str, scope: int) -> None:
    """Records that a scope has something in a table. Call it before the scope's first write. Needs `UpdateItem`."""
    Table(kind).update({"scope": NO_SCOPE, "key": f"{PREFIX}{scope}"}, "SET #known = :known", known=scope)


register_once = cache(register)
"""`register` with one request for each scope and process, for a writer that cannot tell which write is the first."""


def known(kind: str) -> list[int]:
    """Returns the scopes that are registered in a table, also those that have been emptied since. Needs `Query`."""
    markers = Table(kind).query("#scope = :scope AND begins_with(#key, :prefix)", scope=NO_SCOPE, prefix=PREFIX)
    return sorted(marker["known"] for marker in markers)
