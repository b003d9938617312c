"""Recognises the taps that nobody meant: one on a button that has only just appeared, and the second of a double tap.

Every delivery of one tap gets the same answer, since it is judged by when it first arrived.
"""

import time

from dormouse import clock
from dormouse.storage.table import ConflictError, Table
from dormouse.telegram.button_times import ShownButtons
from dormouse_webhook.updates import Message

YOUNG_SECONDS = 0.7
REPEAT_SECONDS = 1.5  # Telegram holds a person's second tap until we have answered the first.
REMEMBER_SECONDS = 3600  # Telegram gives up on a tap after 150 s.
RECORD_PAUSES = (0, 0.05, 0.15, 0.3, 0.5)


class Tap:
    """One delivery of a tap on one of a message's buttons."""

    def __init__(self, update_id: int, message: Message, arrived_at: float) -> None:
        self._update_id, self._message, self._at = update_id, message, arrived_at
        data = [button.callback_data for button in message.buttons if button.callback_data]
        self._buttons = ShownButtons(message.chat.id, message.message_id, data)

    @property
    def may_be_too_soon(self) -> bool:
        """Whether the message's dates, which are rounded down to the second, leave it possible."""
        return self._at < (self._message.edit_date or self._message.date) + 1 + YOUNG_SECONDS

    def recall_first_arrival(self) -> None:
        """Stores the time of arrival. If the tap was delivered before, it takes that time instead."""
        item = Table("config").update(
            {"id": f"rate:tap:{self._update_id}"},
            "SET #expires = :expires, #at_ms = if_not_exists(#at_ms, :at_ms)",
            expires=int(clock.now()) + REMEMBER_SECONDS,
            at_ms=int(self._at * 1000),
        )
        self._at = item["at_ms"] / 1000

    def is_too_soon(self) -> bool:
        """Returns whether the button was less than `YOUNG_SECONDS` old.

        A quick tap can be here before the sender has stored the buttons' time, so it waits for that unless the date
        settles it. If none is stored, the tap counts.
        """
        if not self.may_be_too_soon:
            return False
        for pause in RECORD_PAUSES:
            time.sleep(pause)
            if (appeared_at := self._buttons.appeared_at()) is not None:
                return self._at < appeared_at + YOUNG_SECONDS
            if self._at < self._message.date + YOUNG_SECONDS:
                return True
        return False

    def claim(self, user_id: int, data: str) -> bool:
        """Records the tap. Returns False instead if this person's last tap, a moment ago, was on the same button."""
        now = clock.now()
        try:
            Table("config").update(
                {"id": f"rate:button:{self._buttons.digest}:{user_id}"},
                "SET #expires = :expires, #at_ms = :now_ms, #tap = :tap, #button = :button",
                "attribute_not_exists(#tap) OR #tap = :tap OR #button <> :button OR #at_ms < :before_ms",
                expires=int(now) + REMEMBER_SECONDS,
                now_ms=int(now * 1000),
                tap=self._update_id,
                button=self._buttons.data.index(data),
                before_ms=int((self._at - REPEAT_SECONDS) * 1000),
            )
        except ConflictError:
            return False
        return True
