"""The settings in a function's environment variables. No other module reads the environment.

`template.yaml` sets them, so only a deploy changes them, and `dormouse local` adds a few. Settings that change without
a deploy are documents in `storage.config_table`, such as those of `configuration.preferences`.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class SettingError(RuntimeError):
    """An environment variable is missing, or has a bad value."""


@dataclass(frozen=True)
class Setting(Generic[T]):
    """One environment variable and its parser. Calling it returns the value, and raises if it is not set."""

    name: str
    parse: Callable[[str], T]

    def optional(self) -> T | None:
        """Returns the value, or None if the variable is not set or is empty."""
        text = os.environ.get(self.name, "").strip()
        try:
            return self.parse(text) if text else None
        except ValueError as error:
            raise SettingError(f"The setting {self.name} cannot be {text!r}: {error}") from None

    def __call__(self) -> T:
        value = self.optional()
        if value is None:
            raise SettingError(f"The setting {self.name} is missing.")
        return value


def require(*settings: Setting[Any]) -> None:
    """Raises if a setting is missing, so that start-up fails with its name instead of someone's turn."""
    for setting in settings:
        setting()


def table(kind: str) -> Setting[str]:
    """Returns the setting that holds the name of this table."""
    return Setting(f"DORMOUSE_{kind.upper()}_TABLE", str)


def for_child_process() -> dict[str, str]:
    """Returns the variables that Python needs to start, and none of the function's credentials or settings."""
    needed = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONUTF8", "SYSTEMROOT", "LANG", "TMPDIR", "PYDANTIC_DISABLE_PLUGINS")
    return {name: os.environ[name] for name in (*needed, MEMORY_MB.name) if name in os.environ}


STACK = Setting("DORMOUSE_STACK", str)
BUCKET = Setting("DORMOUSE_BUCKET", str)
TURNS_QUEUE = Setting("DORMOUSE_TURNS_QUEUE", str)
JOBS_QUEUE = Setting("DORMOUSE_JOBS_QUEUE", str)
DEAD_LETTER_QUEUE = Setting("DORMOUSE_DEAD_LETTER_QUEUE", str)
PEOPLE_CONCURRENCY = Setting("DORMOUSE_PEOPLE_CONCURRENCY", int)
JOB_CONCURRENCY = Setting("DORMOUSE_JOB_CONCURRENCY", int)
AWS_ENDPOINT = Setting("DORMOUSE_AWS_ENDPOINT", str)
SHARED_TOOLS = Setting("DORMOUSE_SHARED_TOOLS", str.split)
API_URL = Setting("DORMOUSE_API_URL", lambda url: url.rstrip("/"))
SCHEDULER_ROLE = Setting("DORMOUSE_SCHEDULER_ROLE", str)
SANDBOX = Setting("DORMOUSE_SANDBOX", str)
"""A `handover.Sandbox` as JSON. It is set by a host on which a function is no sandbox in itself."""
OWNER_ID = Setting("DORMOUSE_OWNER_ID", int)
TIMEZONE = Setting("DORMOUSE_TIMEZONE", str)
MODEL = Setting("DORMOUSE_MODEL", str)
CHEAP_MODEL = Setting("DORMOUSE_CHEAP_MODEL", str)
MODEL_PROVIDER = Setting("DORMOUSE_MODEL_PROVIDER", str)
ANTHROPIC_WORKSPACE = Setting("DORMOUSE_ANTHROPIC_WORKSPACE", str)
BEDROCK_REGION = Setting("DORMOUSE_BEDROCK_REGION", str)
FALLBACK_MODEL = Setting("DORMOUSE_FALLBACK_MODEL", str)
FALLBACK_PROVIDER = Setting("DORMOUSE_FALLBACK_PROVIDER", lambda name: None if name == "same" else name)
LOG_GROUP = Setting("DORMOUSE_LOG_GROUP", str)
ISOLATED_LOG_GROUP = Setting("DORMOUSE_ISOLATED_LOG_GROUP", str)
LOG_DAYS = Setting("DORMOUSE_LOG_DAYS", int)
DAILY_BUDGET = Setting("DORMOUSE_DAILY_BUDGET_USD", float)
MONTHLY_BUDGET = Setting("DORMOUSE_MONTHLY_BUDGET_USD", float)
ALLOW_PRIVATE_HOSTS = Setting("DORMOUSE_ALLOW_PRIVATE_HOSTS", lambda text: text.lower().replace(",", " ").split())
CANVAS_URL = Setting("DORMOUSE_CANVAS_URL", str)
STT_URL = Setting("DORMOUSE_STT_URL", str)
STT_MODEL = Setting("DORMOUSE_STT_MODEL", str)
TTS_URL = Setting("DORMOUSE_TTS_URL", str)
TTS_MODEL = Setting("DORMOUSE_TTS_MODEL", str)
TTS_VOICE = Setting("DORMOUSE_TTS_VOICE", str)
MICROSOFT_CLIENT_ID = Setting("DORMOUSE_MICROSOFT_CLIENT_ID", str)
MICROSOFT_LOGIN_URL = Setting("DORMOUSE_MICROSOFT_LOGIN_URL", str)
"""A stand-in for Microsoft's sign-in service. Only tests set it."""
ANTHROPIC_BASE_URL = Setting("ANTHROPIC_BASE_URL", str)
TELEGRAM_API_URL = Setting("TELEGRAM_API_URL", lambda url: url.rstrip("/"))

MEMORY_MB = Setting("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", int)
TRACE_ID = Setting("_X_AMZN_TRACE_ID", str)

# For a function that runs without its layer: the unpacked Chromium bundle, and a browser to use if it has none.
CHROMIUM_KIT = Setting("DORMOUSE_CHROMIUM_KIT", str)
CHROMIUM = Setting("DORMOUSE_CHROMIUM", str)
