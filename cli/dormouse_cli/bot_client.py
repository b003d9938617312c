"""A small synchronous client of the Bot API, for commands."""

from typing import Any

import httpx


class BotApiError(Exception):
    """Telegram refused a call, or did not answer."""

    def __init__(self, description: str, status: int | None = None) -> None:
        super().__init__(description)
        self.is_bad_token = status in (401, 404)


def http_client(url: str, seconds: float) -> httpx.Client:
    """Returns an HTTP client for a URL. It ignores proxies for this computer's own address, which they cannot reach."""
    return httpx.Client(timeout=seconds, trust_env=httpx.URL(url).host not in ("127.0.0.1", "localhost"))


class BotClient:
    """Calls the Bot API with one bot's token."""

    def __init__(self, api_url: str, token: str, seconds: float = 15) -> None:
        self._base = f"{api_url.rstrip('/')}/bot{token}"
        self._telegram = http_client(api_url, seconds)

    def call(self, method: str, **parameters: Any) -> Any:
        try:
            answer = self._telegram.post(f"{self._base}/{method}", json=parameters).json()
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            # The error's own text has the URL, which holds the token.
            raise BotApiError(f"Telegram did not answer ({type(error).__name__})") from None
        if not answer.get("ok"):
            raise BotApiError(str(answer.get("description")), answer.get("error_code"))
        return answer["result"]
