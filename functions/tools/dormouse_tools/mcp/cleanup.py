"""Revokes and deletes the tokens and secrets that MCP servers no longer need.

It compares what is stored with what is configured. So it does not matter how a server was removed or changed, and a run
that was cut short is finished by the next.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from dormouse.configuration.plugins import PLUGINS, McpServer, Plugins
from dormouse.credentials import parameter_store
from dormouse.i18n import tr
from dormouse.mcp import token_parameters
from dormouse.mcp.server_status import CHECKS, UNCHECKED, ServerCheck, ServerChecks
from dormouse.storage import config_table
from dormouse_tools.mcp import oauth, revocation, tool_refresh, variables
from dormouse_tools.mcp.tokens import NOTICE, SavedTokens, TokenStore
from dormouse_tools.mcp.wire import UnsetVariableError

Notify = Callable[[str], Awaitable[None]]
"""A callback that sends the owner a notice. It is called as soon as the notice is true."""


async def after_changes(notify: Notify) -> None:
    """Cleans up after every server that was removed or changed."""
    checks = config_table.read(ServerChecks, CHECKS).servers
    stored = token_parameters.by_server()
    # Read last, so that a server which is being added is not taken for removed.
    plugins = config_table.read(Plugins, PLUGINS)
    versions = {server.name: server.version for server in plugins.mcps}
    outdated = {name: check for name, check in checks.items() if check.version != versions.get(name)}
    await _finish_all(_clean_server(name, plugins.server(name), stored[name], notify) for name in stored)
    # The checks are updated last: while one is outdated, the sweep starts this cleanup again.
    for name, check in outdated.items():
        if (server := plugins.server(name)) is None:
            _delete_server_data(name, check)
        elif not server.enabled:
            tool_refresh.update_check(server, lambda blank: blank.model_copy(update={"at": 0, "reason": UNCHECKED}))


async def sign_out_of_all(notify: Notify) -> None:
    """Revokes and deletes every server's tokens, for a bot that is being deleted."""
    stored = token_parameters.by_server()
    await _finish_all(_erase(name, stored[name], notify, tr("The bot is being deleted.") + " ") for name in stored)


async def sign_out(name: str, notify: Notify) -> None:
    """Revokes and deletes one server's tokens. A sign-in link that was sent stops working too."""
    await _erase(name, token_parameters.by_server().get(name, []), notify, "")


async def _clean_server(name: str, server: McpServer | None, parameters: list[str], notify: Notify) -> None:
    if server is None:
        await _erase(name, parameters, notify, tr("{name} was removed.", name=name) + " ")
    elif not server.signs_in:
        await _erase(name, parameters, notify, tr("{name} no longer uses a sign-in.", name=name) + " ")
    else:
        await _keep_only_current(server, parameters, notify)


async def _erase(name: str, parameters: list[str], notify: Notify, prefix: str) -> None:
    store = TokenStore(name)
    await _revoke(name, store.saved_tokens(), notify, prefix)
    store.erase(parameters)


async def _keep_only_current(server: McpServer, parameters: list[str], notify: Notify) -> None:
    """Revokes the tokens that were issued for an earlier address or OAuth client of the server."""
    store = TokenStore(server.name)
    store.delete_orphans(parameters)
    await _send_pending_notice(store, notify)
    if not (saved := store.saved_tokens()):
        return
    try:
        server = variables.filled(server)
        client = oauth.client_of(server)
    except UnsetVariableError:
        if server.sign_in_variables:
            return  # Its address or client is not known, and may be the same.
        client = None
    outdated = [each for each in saved if not _belongs_to(server, each)]
    why = tr("The address or OAuth client of {name} has changed.", name=server.name)
    await _revoke(server.name, outdated, notify, f"{why} ")
    if len(outdated) == len(saved):
        store.erase(parameters)
    elif client:
        await store.save_client(client)


def _belongs_to(server: McpServer, saved: SavedTokens) -> bool:
    """Returns whether the tokens were issued for the server's present address, issuer and client."""
    issuer, client_id = (server.oauth.issuer, server.oauth.client_id) if server.oauth else (None, None)
    if issuer and issuer.rstrip("/") != saved.tokens.authorization_server.issuer.rstrip("/"):
        return False
    if (client := saved.tokens.client) and client.kind == "pre_registered" and client.client_id != client_id:
        return False
    return saved.url == server.url


async def _revoke(name: str, saved: list[SavedTokens], notify: Notify, prefix: str) -> None:
    for each in saved:
        await revocation.revoke_and_delete(name, each, prefix)
    await _send_pending_notice(TokenStore(name), notify)


async def _send_pending_notice(store: TokenStore, notify: Notify) -> None:
    if notice := await store.get(NOTICE):
        await notify(notice)
        await store.compare_and_set(NOTICE, notice, None, None)


async def _finish_all(jobs: Iterable[Awaitable[None]]) -> None:
    """Runs the jobs concurrently. One server's failure is raised only once the others are done."""
    for outcome in await asyncio.gather(*jobs, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome


def _delete_server_data(name: str, check: ServerCheck) -> None:
    """Deletes a removed server's secrets and its last check."""
    if config_table.read(Plugins, PLUGINS).server(name):  # It was added again while a provider took its time.
        return
    for variable in check.variables:
        parameter_store.delete(parameter_store.of_server(name, variable))
    config_table.change(
        ServerChecks, CHECKS, lambda old: ServerChecks(servers={k: v for k, v in old.servers.items() if k != name})
    )
