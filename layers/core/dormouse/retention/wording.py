"""Puts periods, counts and sizes into words."""

from dormouse.retention.settings import KINDS, Kind, Retention

NAMES: dict[Kind, str] = {
    "history": "history",
    "attachments": "attachments",
    "workspaces": "workspaces",
    "byproducts": "by-products",
}


def period(retention: Retention, kind: Kind) -> str:
    """Returns how long a kind is kept, such as "for 30 days"."""
    if (days := retention.period(kind)) is None:
        return "for ever"
    return f"for {counted(days, 'day')}" + (" after their last change" if kind == "workspaces" else "")


def periods(retention: Retention, kinds: tuple[Kind, ...] | list[Kind] = KINDS) -> str:
    """Returns several kinds with their periods, such as "history for 30 days, attachments for ever"."""
    return ", ".join(f"{NAMES[kind]} {period(retention, kind)}" for kind in kinds)


def counted(number: int, noun: str) -> str:
    """Returns a number with its noun. A clause that begins with "that" may follow the noun."""
    head, that, clause = noun.partition(" that ")
    return f"{number:,} {head}{'' if number == 1 else 's'}{that}{clause}"


def size(bytes_: int) -> str:
    if bytes_ < 1_000_000:
        return f"{-(-bytes_ // 1000)} kB"
    return f"{bytes_ / 1e6:,.1f} MB"
