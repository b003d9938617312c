"""The cache of the secrets that this process has read. It imports no AWS SDK, so any function can clear it cheaply."""

values: dict[str, tuple[str, float]] = {}
"""Each secret's value and the time at which it was read, by name."""
reloaded_at = 0.0
"""The time of the owner's latest reload that this process knows of."""


def reload(at: float) -> None:
    """Clears the cache if `at`, the time of the owner's last reload, is later than the last one seen."""
    global reloaded_at
    if at > reloaded_at:
        reloaded_at = at
        values.clear()
