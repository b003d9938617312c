"""Decides how long a chat's prompt is cached, and whether to renew that during a pause.

Each decision is what would have been cheapest on the chat's own recent rhythm. docs/money.md has the reasoning.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dormouse.money.prices import Rate, Usage
from dormouse_agent.turn.rhythm import DAY, Rhythm

SHORT_SECONDS, LONG_SECONDS = 300, 3600
RENEW_AFTER = 3000
"""The age from which a cache is renewed. It leaves room for two sweeps."""
TOO_LATE = LONG_SECONDS - 30
LONGEST_PAUSE = 6 * 3600
"""A person who is silent for longer is asleep or away."""
REST_SECONDS = 2 * DAY
"""How long renewals stop after one has failed, so that a server on which they never work costs little."""
TOKENS_ADDED_BY_A_CALL = 400


@dataclass(frozen=True)
class CacheEntry:
    """What the server has cached of a conversation, as far as its answers tell."""

    used_at: float
    seconds: int
    tokens: int

    @classmethod
    def of(cls, usage: Mapping[str, Any], at: float) -> "CacheEntry | None":
        """Returns the entry that a model call at this time left, or None if the server cached nothing."""
        use = Usage.of("", usage)
        tokens = use.cache_read + use.cache_write
        return cls(at, LONG_SECONDS if use.cache_write_1h else SHORT_SECONDS, tokens) if tokens else None

    @property
    def expires_at(self) -> float:
        return self.used_at + self.seconds


@dataclass(frozen=True)
class CachePolicy:
    """Weighs a chat's rhythm by its model's prices."""

    rhythm: Rhythm
    rate: Rate
    is_renewal_on: bool

    def prefers_long_cache(self, tokens: int, now: float) -> bool:
        """Returns whether the 1-hour cache would have been cheaper than the 5-minute one, at this size of prompt."""
        rate = self.rate
        saved = rate.write_price / 2  # A chat of which nothing is known is more likely to go on than not.
        for pause in self.rhythm.pauses:
            if pause <= LONG_SECONDS or (pause <= LONGEST_PAUSE and self._may_renew(now)):
                saved += rate.write_price - rate.read_price * (1 + _renewals_for(pause - RENEW_AFTER))
            else:
                saved += rate.write_price - rate.hour_write_price
        added = TOKENS_ADDED_BY_A_CALL * sum(burst.calls for burst in self.rhythm.bursts)
        return saved * tokens > (rate.hour_write_price - rate.write_price) * added

    def renewal_time(self, entry: CacheEntry) -> float | None:
        """Returns the time from which to renew this entry, or None if it is cheaper to let it expire."""
        at = entry.used_at + RENEW_AFTER
        if entry.seconds < LONG_SECONDS or not self.rhythm.bursts or not self._may_renew(at):
            return None
        # One day more, on which nobody came back, keeps a single late night from counting for much.
        waits = [*self.rhythm.waits_on_earlier_days(at, LONGEST_PAUSE), math.inf]
        most = math.ceil((self.rhythm.bursts[-1].ended + LONGEST_PAUSE - at) / RENEW_AFTER)
        pays = any(sum(self._saving(wait, renewals) for wait in waits) > 0 for renewals in range(1, most + 1))
        return at if pays else None

    def _saving(self, wait: float, renewals: int) -> float:
        """Returns what it saves for each token to renew up to so many times, if the next message comes after `wait`."""
        if math.isinf(wait) or (needed := max(_renewals_for(wait), 1)) > renewals:
            return -renewals * self.rate.read_price
        return self.rate.hour_write_price - (1 + needed) * self.rate.read_price

    def _may_renew(self, now: float) -> bool:
        return self.is_renewal_on and now - self.rhythm.renewal_failed_at > REST_SECONDS


def _renewals_for(seconds: float) -> int:
    """Returns how many renewals keep an entry for this long past the time of its first."""
    return max(math.ceil((seconds - (LONG_SECONDS - RENEW_AFTER)) / RENEW_AFTER), 0)
