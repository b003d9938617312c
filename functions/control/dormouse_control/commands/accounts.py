"""/connect and /disconnect: a person's mail and calendar accounts and, for the owner, MCP servers."""

from collections.abc import Sequence
from dataclasses import replace

from dormouse.accounts import connect_words, store
from dormouse.accounts.connect_words import NEW
from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.credentials.redaction import MARK
from dormouse.i18n import tr
from dormouse.storage import config_table
from dormouse_control import new_accounts
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError
from dormouse_control.commands import mcp_servers

AnyAccount = MailAccount | CalendarAccount


def connect(request: CommandRequest) -> CommandReply:
    request.require_private()
    if not request.argument:
        return _overview(request)
    if request.argument == MARK:
        return new_accounts.password_warning()
    if (words := connect_words.parse(request.argument)) is None:
        if not request.is_from_owner:
            raise UsageError(tr("Send /connect mail or /connect calendar. Only my owner can connect anything else."))
        return mcp_servers.sign_in(request, {})
    if not _plugins(request).server(request.argument):
        return new_accounts.begin(request, words)
    return mcp_servers.sign_in(request, {tr("Connect without MCP"): f"/connect {words.kind} {NEW}"})


def disconnect(request: CommandRequest) -> CommandReply:
    request.require_private()
    accounts, plugins = store.read(request.entry.caller.user_id).all, _plugins(request)
    found = [each for each in accounts if _is_named(each, request.argument)]
    if plugins.server(request.argument):
        reply = mcp_servers.sign_out(request)
        text = tr("“{name}” is your MCP server. These accounts stay connected:", name=request.argument)
        return replace(reply, text=text, choices=_removal_choices(found)) if found else reply
    if len(found) == 1 or (found and request.argument.startswith("#")):
        return _remove(request.entry.caller.user_id, found)
    if found:
        both = {tr("Both"): f"/disconnect #{found[0].id} #{found[1].id}"} if len(found) == 2 else {}
        return CommandReply(tr("Which one shall I disconnect?"), (*_removal_choices(found), both))
    servers = [each.name for each in plugins.mcps if each.signs_in]
    choices = (*_removal_choices(accounts), *({name: f"/disconnect {name}"} for name in servers))
    if not choices:
        return CommandReply(tr("You have connected no mail or calendar."))
    unknown = tr("That is not connected.") if request.argument else ""
    return CommandReply(f"{unknown} {tr('Which one shall I disconnect?')}".strip(), choices)


def _overview(request: CommandRequest) -> CommandReply:
    accounts = store.read(request.entry.caller.user_id).all
    lines = [tr("Connected:"), *(f"• {_label(each)}" for each in accounts)]
    text = "\n".join(lines) if accounts else tr("You have connected no mail or calendar.")
    choices = [{tr("Connect mail"): f"/connect mail {NEW}", tr("Connect a calendar"): f"/connect calendar {NEW}"}]
    if accounts:
        choices.append({tr("Disconnect…"): "/disconnect"})
    if request.is_from_owner:
        text += "\n\n" + tr("For an MCP server, send /connect NAME, or choose:")
        choices += mcp_servers.sign_in_choices(_plugins(request))
    return CommandReply(text, tuple(choices))


def _plugins(request: CommandRequest) -> Plugins:
    """Returns the MCP servers that this person may manage: for a member, none."""
    return config_table.read(Plugins, PLUGINS) if request.is_from_owner else Plugins()


def _is_named(account: AnyAccount, argument: str) -> bool:
    """Returns whether an argument is an account's kind, name or both, or holds its id, as a button's does."""
    words, name = argument.casefold().split(), account.name.casefold()
    return f"#{account.id}" in words or " ".join(words) in (account.kind, name, f"{account.kind} {name}")


def _remove(user_id: int, accounts: list[AnyAccount]) -> CommandReply:
    for account in accounts:
        store.remove(user_id, account)
    removed = [tr("Disconnected: {account}.", account=_label(each)) for each in accounts]
    left = store.read(user_id).all
    shared = [each for each in left if any(each.name == gone.name and each.provider for gone in accounts)]
    lines = [*removed, *dict.fromkeys(map(_advice, accounts))]
    if shared:
        lines.append(tr("Still connected, perhaps with the same password: {account}.", account=_label(shared[0])))
    return CommandReply("\n".join(lines), _removal_choices(shared))


def _advice(account: AnyAccount) -> str:
    if isinstance(account, CalendarAccount) and account.is_link:
        return tr("I have deleted the link. It works for anyone who has it, until you reset it at the provider.")
    if isinstance(account, MailAccount) and account.login == "microsoft":
        return tr("I have deleted my sign-in. You can also remove the app's access in your Microsoft account.")
    return tr("I have deleted the password. Revoke the app password at the provider too.")


def _removal_choices(accounts: Sequence[AnyAccount]) -> tuple[dict[str, str], ...]:
    return tuple({_label(each): f"/disconnect #{each.id}"} for each in accounts)


def _label(account: AnyAccount) -> str:
    if isinstance(account, MailAccount):
        return tr("{name} (mail)", name=account.name)
    if account.is_link:
        return tr("{name} (calendar, read-only)", name=account.name)
    return tr("{name} (calendar)", name=account.name)
