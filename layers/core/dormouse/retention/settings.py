"""The periods for which the owner keeps each kind of stored thing, and the times that follow from them."""

from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import Field

from dormouse.identity import Record

RETENTION = "retention"
DAY = 86_400
MAX_DAYS = 36_500
BYPRODUCT_DAYS = 90
MAX_DELETED_CHATS = 200

Kind = Literal["history", "attachments", "workspaces", "byproducts"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Cutoffs:
    """For each kind, the time before which a scope's things are too old. With 0, none is."""

    history: float = 0
    attachments: float = 0
    workspaces: float = 0
    byproducts: float = 0
    byproducts_from: float = 0
    """The time before which by-products are kept all the same."""

    @property
    def has_byproducts(self) -> bool:
        """Whether any by-product can be too old."""
        return self.byproducts > self.byproducts_from

    @property
    def has_files(self) -> bool:
        """Whether any of a chat's files can be too old."""
        return bool(self.attachments) or self.has_byproducts


class Retention(Record):
    """What the owner has chosen. This is a stored format."""

    days: dict[Kind, int | None] = Field(default_factory=dict)
    """The chosen periods, where None is for ever. A kind that is not here has its default."""
    deleted_chats: dict[int, int] = Field(default_factory=dict)
    """For each scope that the owner has had emptied, the time up to which everything goes."""

    def period(self, kind: Kind) -> int | None:
        """Returns the days for which a kind is kept, or None for ever."""
        return self.days.get(kind, BYPRODUCT_DAYS if kind == "byproducts" else None)

    def shortened_since(self, old: "Retention") -> list[Kind]:
        """Returns the kinds of which this deletes something that `old` keeps."""

        def is_shorter(kind: Kind) -> bool:
            if (days := self.period(kind)) is None:
                return False
            # A chosen period, unlike the default, also covers the by-products of earlier releases.
            return days < (old.period(kind) or MAX_DAYS + 1) or (kind in self.days and kind not in old.days)

        return list(filter(is_shorter, KINDS))

    def cutoffs(self, scope: int | None, now: float, defaults_from: float) -> Cutoffs:
        """Returns a scope's cutoffs. With no scope, they are the latest that any scope has.

        The default period covers only the by-products made from `defaults_from` on.
        """
        deleted = max(self.deleted_chats.values(), default=0) if scope is None else self.deleted_chats.get(scope, 0)
        times = {kind: max(now - days * DAY if (days := self.period(kind)) else 0, deleted) for kind in KINDS}
        spares_earlier = "byproducts" not in self.days and times["byproducts"] > deleted
        return Cutoffs(**times, byproducts_from=defaults_from if spares_earlier else 0)
