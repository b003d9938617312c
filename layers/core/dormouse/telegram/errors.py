"""The two ways in which a request to Telegram fails."""


class RefusedError(Exception):
    """Telegram did nothing, and would refuse the same request again."""

    def __init__(self, reason: str, *, moved_to: int | None = None) -> None:
        super().__init__(reason)
        self.moved_to = moved_to

    def mentions(self, *words: str) -> bool:
        return any(word in str(self).lower() for word in words)


class UnavailableError(Exception):
    """The request failed, but may work later. With `maybe_done`, Telegram may have carried it out."""

    def __init__(self, reason: str, *, retry_in: float = 0, maybe_done: bool = False) -> None:
        super().__init__(reason)
        self.retry_in = retry_in
        self.maybe_done = maybe_done
