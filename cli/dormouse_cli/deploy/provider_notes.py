"""Notes on what is left for the owner to do after a deployment, given who serves the model."""

from collections.abc import Mapping

import click
from botocore.exceptions import BotoCoreError, ClientError

from dormouse.network.rules import WEB, WebSettings
from dormouse.network.search_advice import SWITCH_BACKEND
from dormouse.storage import config_table
from dormouse_cli.connection import Connection
from dormouse_cli.doctor.search import duckduckgo_warning

BEDROCK_FORM = (
    "Bedrock needs Anthropic's use case form, once for each AWS account. If you have not sent it, open a Claude model "
    "in the Bedrock console's model catalog. `dormouse doctor model` says what else the account lacks."
)


def provider_notes(connection: Connection, parameters: Mapping[str, str]) -> list[str]:
    notes = [BEDROCK_FORM] if "bedrock" in (parameters["ModelProvider"], parameters["FallbackProvider"]) else []
    web = _web_settings(connection)
    if warning := duckduckgo_warning(web, parameters["ModelProvider"], parameters["AnthropicBaseUrl"]):
        notes.append(f"{warning} {SWITCH_BACKEND}")
    return notes


def _web_settings(connection: Connection) -> WebSettings:
    """Returns the stored settings, or the defaults for someone who may deploy but not read the stack's tables."""
    try:
        with connection.attached():
            return config_table.read(WebSettings, WEB)
    except (BotoCoreError, ClientError, click.ClickException):
        return WebSettings()
