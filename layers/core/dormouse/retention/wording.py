"""Puts periods, counts and sizes into words."""

from dormouse.i18n import tr, tr_plural, translatable
from dormouse.retention.settings import KINDS, Kind, Retention

NAMES: dict[Kind, str] = {
    "history": translatable("history"),
    "attachments": translatable("attachments"),
    "workspaces": translatable("workspaces"),
    "byproducts": translatable("by-products"),
}


def period(retention: Retention, kind: Kind) -> str:
    """Returns how long a kind is kept, such as "for 30 days"."""
    if (days := retention.period(kind)) is None:
        return tr("for ever")
    if kind == "workspaces":
        return tr_plural(
            "for {count:,} day after their last change", "for {count:,} days after their last change", days
        )
    return tr_plural("for {count:,} day", "for {count:,} days", days)


def periods(retention: Retention, kinds: tuple[Kind, ...] | list[Kind] = KINDS) -> str:
    """Returns several kinds with their periods, such as "history for 30 days, attachments for ever"."""
    return ", ".join(tr("{kind} {period}", kind=tr(NAMES[kind]), period=period(retention, kind)) for kind in kinds)


def counted(number: int, noun: str) -> str:
    """Returns a number with its noun, which is `chat` or one of `preview.NOUNS`."""
    return {
        "chat": tr_plural("{count:,} chat", "{count:,} chats", number),
        "message": tr_plural("{count:,} message", "{count:,} messages", number),
        "tool record": tr_plural("{count:,} tool record", "{count:,} tool records", number),
        "other record": tr_plural("{count:,} other record", "{count:,} other records", number),
        "attachment": tr_plural("{count:,} attachment", "{count:,} attachments", number),
        "file that I made or fetched": tr_plural(
            "{count:,} file that I made or fetched", "{count:,} files that I made or fetched", number
        ),
        "workspace": tr_plural("{count:,} workspace", "{count:,} workspaces", number),
    }[noun]


def size(bytes_: int) -> str:
    if bytes_ < 1_000_000:
        return f"{-(-bytes_ // 1000)} kB"
    return f"{bytes_ / 1e6:,.1f} MB"
