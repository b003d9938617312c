"""A local stack's settings, from the environment and `.env`."""

import os
from pathlib import Path

import click

from dormouse.formats.time_zones import UnknownZoneError, find_zone
from dormouse_cli import env_file

PARAMETERS = {
    "TELEGRAM_BOT_TOKEN": "BotToken",
    "TELEGRAM_API_URL": "TelegramApiUrl",
    "ANTHROPIC_API_KEY": "AnthropicApiKey",
    "ANTHROPIC_BASE_URL": "AnthropicBaseUrl",
    "DORMOUSE_OWNER_ID": "OwnerId",
    "DORMOUSE_TIMEZONE": "Timezone",
    "DORMOUSE_MODEL": "Model",
    "DORMOUSE_CHEAP_MODEL": "CheapModel",
    "DORMOUSE_FALLBACK_MODEL": "FallbackModel",
    "DORMOUSE_DAILY_BUDGET_USD": "DailyBudgetUsd",
    "DORMOUSE_MONTHLY_BUDGET_USD": "MonthlyBudgetUsd",
    "DORMOUSE_ALLOW_PRIVATE_HOSTS": "AllowPrivateHosts",
    "DORMOUSE_STT_URL": "SpeechToTextUrl",
    "DORMOUSE_STT_MODEL": "SpeechToTextModel",
    "DORMOUSE_TTS_URL": "TextToSpeechUrl",
    "DORMOUSE_TTS_MODEL": "TextToSpeechModel",
    "DORMOUSE_TTS_VOICE": "TextToSpeechVoice",
    "DORMOUSE_MICROSOFT_CLIENT_ID": "MicrosoftClientId",
}
"""The template parameter that each variable sets."""


def parameters(file: Path = Path(".env")) -> dict[str, str]:
    """Returns the template parameters that are set.

    The environment wins over the file. An empty value counts as none.
    """
    given = [env_file.read(file), dict[str, str | None](os.environ)]
    return {
        parameter: value
        for source in given
        for variable, parameter in PARAMETERS.items()
        if (value := (source.get(variable) or "").strip())
    }


def with_iana_zone(given: dict[str, str]) -> dict[str, str]:
    """Returns the parameters with the time zone under its IANA name, which is all that the template takes."""
    try:
        return given | {"Timezone": find_zone(given["Timezone"]).key} if given.get("Timezone") else given
    except UnknownZoneError as error:
        raise click.ClickException(f"Timezone: {error}") from None


def variable_for(parameter: str) -> str:
    return next(variable for variable, name in PARAMETERS.items() if name == parameter)
