"""When a chat has been in use lately, and what that says of its next pause."""

import math
from itertools import pairwise
from typing import NamedTuple

from pydantic import BaseModel

BURST_GAP = 300
DAY = 86_400
DAYS = 14
MAX_BURSTS = 400


class Burst(NamedTuple):
    """Model calls with no more than `BURST_GAP` between one and the next."""

    began: int
    ended: int
    calls: int


class Rhythm(BaseModel, frozen=True):
    """A chat's bursts of the last two weeks. This is a stored format."""

    bursts: tuple[Burst, ...] = ()
    renewal_failed_at: float = 0
    """When a renewal of its cache was last refused, or found nothing to renew."""

    def with_call(self, at: float) -> "Rhythm":
        """Returns this rhythm with one more model call."""
        now, bursts = int(at), list(self.bursts)
        if bursts and now - bursts[-1].ended <= BURST_GAP:
            bursts[-1] = Burst(bursts[-1].began, max(now, bursts[-1].ended), bursts[-1].calls + 1)
        else:
            bursts.append(Burst(now, now, 1))
        # The newest of the older ones stays, as the start of a pause.
        older = sum(burst.ended < now - DAYS * DAY for burst in bursts)
        return self.model_copy(update={"bursts": tuple(bursts[max(older - 1, 0) :][-MAX_BURSTS:])})

    @property
    def pauses(self) -> list[int]:
        """The seconds between each burst and the next."""
        return [later.began - earlier.ended for earlier, later in pairwise(self.bursts)]

    def waits_on_earlier_days(self, at: float, longest_pause: float) -> list[float]:
        """Returns, for this time of day on each earlier day, how long it was until the chat was next used.

        The wait is infinite on a day when the time fell in a pause of more than `longest_pause`, such as the night.
        """
        waits = []
        for then in (at - day * DAY for day in range(1, DAYS + 1)):
            for earlier, later in pairwise(self.bursts):
                if earlier.began <= then <= earlier.ended:
                    waits.append(0.0)
                elif earlier.ended < then < later.began:
                    waits.append(later.began - then if later.began - earlier.ended <= longest_pause else math.inf)
        return waits
