"""Loads the owner's web settings, with the proxy's password."""

from dormouse.credentials import named_secrets
from dormouse.network.rules import PROXY_PASSWORD, WEB, NetworkRules, WebSettings
from dormouse.storage import config_table
from dormouse.tools import grants
from dormouse.tools.wire import ToolError

GRANTS = grants.table("config", "BatchGetItem") + grants.secret(f"{named_secrets.FOLDER}/{PROXY_PASSWORD}")


def load() -> NetworkRules:
    web = config_table.read(WebSettings, WEB)
    if not (web.proxy and web.proxy.user):
        return NetworkRules(web=web)
    if (password := named_secrets.read(PROXY_PASSWORD)) is None:
        raise ToolError(f"The proxy in web.json has a user, so the owner must set the secret {PROXY_PASSWORD}.")
    return NetworkRules(web=web, proxy_password=password.value)
