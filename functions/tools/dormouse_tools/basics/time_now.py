import re
from typing import Annotated

from pydantic import Field

from dormouse import clock
from dormouse.formats import time_zones
from dormouse.formats.local_time import zone_label
from dormouse.sdk import CallContext, Effect, Role, ToolError, tool, translatable


@tool(
    sentence=translatable("Look up the time"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    icon="🕐",
    keywords="clock today weekday hour city",
)
def time_now(
    context: CallContext,
    timezone: Annotated[str | None, Field(description="Zone, city or offset. Default: the person's own.")] = None,
    format: Annotated[str | None, Field(max_length=100, description="strftime pattern, such as %H:%M.")] = None,
) -> str:
    """Get the current date and time in any time zone."""
    try:
        zone = time_zones.find_zone(timezone) if timezone else time_zones.of(context.caller)
    except time_zones.UnknownZoneError as error:
        raise ToolError(f"timezone: {error}") from None
    now = clock.utc_now().astimezone(zone)
    if format and re.search(r"%\D?\d{3}|\x00", format):
        raise ToolError("format: use plain strftime codes such as %Y-%m-%d %H:%M, with no widths.")
    name = zone_label(zone.key)
    text = now.strftime(format) if format else f"{now:%A} {now.isoformat(' ', 'seconds')} ({name})"
    if not timezone and context.caller.is_zone_assumed:
        return f"{text}\nThis is the owner's time zone: the person's is not known."
    return text if timezone or context.caller.timezone else f"{text}\nThis is UTC: the person's time zone is not known."
