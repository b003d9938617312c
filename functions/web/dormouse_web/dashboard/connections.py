"""The route that lists the owner's mail and calendar accounts and the MCP servers. It shows no secret and no URL."""

from dormouse.accounts import store
from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse.mcp import server_status
from dormouse.policy import connections, links
from dormouse_web.dashboard.route_io import Json, Request


def listed(request: Request) -> Json:
    return {
        "accounts": [_account_json(each) for each in store.read(request.token.owner_id).all],
        "servers": [_server_json(each) for each in server_status.read()],
    }


def _account_json(account: MailAccount | CalendarAccount) -> Json:
    return {
        "name": account.name,
        "kind": account.kind,
        "host": account.imap.host if isinstance(account, MailAccount) else links.host_of(account.url),
        "is_read_only": isinstance(account, CalendarAccount) and account.is_link,
    }


def _server_json(state: server_status.ServerState) -> Json:
    server = state.server
    return {
        "name": state.name,
        "state": state.state,
        "reason": state.reason,
        "tools": state.check.tools if state.check and state.state == "ready" else 0,
        "checked_at": state.check.at if state.check else None,
        "permission": server.permission,
        "asks": connections.LABELS[server.permission] if server.permission else None,
    }
