"""Plays Telegram's half of the webhook: fetches updates, and posts each until the webhook takes it."""

import contextlib
import logging
import threading
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import Any

import urllib3

from dormouse.telegram.menu import ALLOWED_UPDATES, MAX_CONNECTIONS
from dormouse_cli.bot_client import BotApiError, BotClient

LONG_POLL_SECONDS = 25
LONGEST_PAUSE = 30

Update = dict[str, Any]


class Poller(BotClient):
    """Long-polls the Bot API, and posts each update to the local webhook."""

    def __init__(self, api_url: str, token: str, stopping: threading.Event) -> None:
        super().__init__(api_url, token, LONG_POLL_SECONDS + 10)
        self._stopping = stopping

    def start(self, webhook_url: str, secret: str) -> None:
        threading.Thread(target=self._run, args=(webhook_url, secret), daemon=True).start()

    def _run(self, webhook_url: str, secret: str) -> None:
        headers = {"X-Telegram-Bot-Api-Secret-Token": secret}
        webhook = urllib3.PoolManager(maxsize=MAX_CONNECTIONS, timeout=60, retries=False)
        offset, pause, delivered = 0, 0.0, set()

        def post(updates: list[Update]) -> None:
            for update in updates:
                answer = webhook.request("POST", webhook_url, json=update, headers=headers)
                if answer.status != HTTPStatus.OK:
                    raise urllib3.exceptions.HTTPError(f"The webhook answered {answer.status} {answer.reason}")
                self._call_answered_method(answer)
                delivered.add(update["update_id"])

        while not self._stopping.wait(pause):
            try:
                updates = self.call(
                    "getUpdates", offset=offset, timeout=LONG_POLL_SECONDS, allowed_updates=ALLOWED_UPDATES
                )
                with ThreadPoolExecutor(MAX_CONNECTIONS) as pool:
                    list(pool.map(post, _by_chat(each for each in updates if each["update_id"] not in delivered)))
                offset, pause = updates[-1]["update_id"] + 1 if updates else 0, 0  # Ids restart after a quiet week.
                delivered.clear()
            except (BotApiError, urllib3.exceptions.HTTPError) as error:
                pause = min(pause * 2 or 0.25, LONGEST_PAUSE)
                if pause > 1 and not self._stopping.is_set():
                    reason = str(error).partition("\n")[0]
                    logging.getLogger(__name__).warning("Updates are held up, and will be tried again: %s", reason)

    def _call_answered_method(self, answer: urllib3.BaseHTTPResponse) -> None:
        """Makes the call that a webhook's answer holds and discards its outcome, as Telegram does."""
        if answer.data:
            with contextlib.suppress(BotApiError):
                self.call(**answer.json())


def _by_chat(updates: Iterable[Update]) -> Iterable[list[Update]]:
    """Groups updates by chat. Telegram posts one chat's updates in order, and those of different chats side by side."""
    chats: defaultdict[int | None, list[Update]] = defaultdict(list)
    for update in updates:
        content = next((value for value in update.values() if isinstance(value, dict)), {})
        chats[content.get("message", content).get("chat", {}).get("id")].append(update)
    return chats.values()
