"""/permissions: shows what asks, sets when a connection does, and lists and revokes the standing rules."""

import re

from dormouse import clock
from dormouse.configuration.plugins import PLUGINS, McpServer, Plugins
from dormouse.i18n import tr, translatable
from dormouse.policy import connections, wording
from dormouse.policy.connections import Permission
from dormouse.policy.rules import PERMISSIONS, Level, Modes, Permissions, Rule, modes_id
from dormouse.storage import config_table
from dormouse.text import shorten
from dormouse_control import names, policy_views
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

PAGE_SIZE = 20
BUTTONS_PER_ROW = 4
BUILT_IN_SHOWN = 40
TOOLS_SHOWN = 6
TOOLS_SHOWN_ALONE = 30
LEVELS: dict[Level, str] = {
    "allow": translatable("Allow {what}"),
    "require_approval": translatable("Ask about {what}"),
    "deny": translatable("Deny {what}"),
}


def permissions(request: CommandRequest) -> CommandReply:
    request.require_private()
    match request.argument.split():
        case []:
            return _overview(request)
        case ["page", page] if re.fullmatch(r"[1-9][0-9]?", page):
            return _list_rules(config_table.read(Permissions, PERMISSIONS), int(page) - 1)
        case ["revoke", id_]:
            return _revoke(id_)
        case ["for", name]:
            return _connection(request, _find(config_table.read(Plugins, PLUGINS), name))
        case ["for", name, *words] if choice := _parse_choice(words):
            return _connection(request, _choose(name, choice))
    raise UsageError(
        tr(
            "Send /permissions to see what asks, and the rules, each with a button to revoke it. "
            "/permissions for NAME shows a connection's choices."
        )
    )


def _overview(request: CommandRequest) -> CommandReply:
    modes = modes_id(request.conversation.scope)
    documents = config_table.Snapshot(PERMISSIONS, PLUGINS, modes)
    servers = [each for each in documents.read(Plugins, PLUGINS).mcps if each.enabled]
    parts = [tr("/yolo is on here.")] if documents.read(Modes, modes).yolo_until > clock.now() else []
    if overview := policy_views.overview(request):
        parts += policy_views.lines(overview.built_in, BUILT_IN_SHOWN)
        parts += [
            policy_views.connection(each, overview.connections.get(each.name, {}), TOOLS_SHOWN) for each in servers
        ]
    else:
        parts.append(tr(policy_views.UNAVAILABLE))
    if servers:
        parts.append(connections.explanation())
    rules = _list_rules(documents.read(Permissions, PERMISSIONS), 0)
    choices = connections.choices([each.name for each in servers])
    return CommandReply("\n\n".join([*parts, rules.text]), (*choices, *rules.choices))


def _connection(request: CommandRequest, server: McpServer) -> CommandReply:
    """Shows what becomes of calls of one connection's tools, with its choices."""
    overview = policy_views.overview(request)
    uses = overview.connections.get(server.name, {}) if overview else None
    parts = [policy_views.connection(server, uses, TOOLS_SHOWN_ALONE), connections.explanation()]
    rules = config_table.read(Permissions, PERMISSIONS).rules
    if any((rule.tool or "").split("__")[:2] in (["mcp"], ["mcp", server.name], ["*"]) for rule in rules):
        parts.append(tr("Rules apply to it too. /permissions lists them."))
    return CommandReply("\n\n".join(parts), connections.buttons(server.name))


def _parse_choice(words: list[str]) -> Permission | None:
    """Returns the choice that a button sends or a person types, as in `always_ask` or `always ask`."""
    given = "_".join(words).lower()
    return next((each for each in connections.LABELS if each == given), None)


def _choose(name: str, choice: Permission) -> McpServer:
    def edit(old: Plugins) -> Plugins:
        new = _find(old, name).model_copy(update={"permission": choice})
        return old.model_copy(update={"mcps": tuple(new if each.name == name else each for each in old.mcps)})

    return _find(config_table.change(Plugins, PLUGINS, edit), name)


def _find(plugins: Plugins, name: str) -> McpServer:
    if (server := plugins.server(name)) is None:
        raise UsageError(tr("There is no connection “{name}”. /mcp lists them.", name=shorten(name, 40)))
    return server


def _revoke(id_: str) -> CommandReply:
    revoked = [rule for rule in config_table.read(Permissions, PERMISSIONS).rules if rule.id == id_]

    def without(old: Permissions) -> Permissions:
        return old.model_copy(update={"rules": tuple(rule for rule in old.rules if rule.id != id_)})

    heading = tr("Revoked: {rule}.", rule=_described(revoked)[0]) if revoked else tr("That rule is gone already.")
    return _list_rules(config_table.change(Permissions, PERMISSIONS, without), 0, heading)


def _list_rules(stored: Permissions, page: int, heading: str = "") -> CommandReply:
    first = min(page, max(len(stored.rules) - 1, 0) // PAGE_SIZE) * PAGE_SIZE
    shown = stored.rules[first : first + PAGE_SIZE]
    lines = [f"{n}. {text}" for n, text in enumerate(_described(list(shown)), first + 1)]
    title = tr("Your rules, which come first:") if lines else tr("There are no standing rules.")
    parts = [heading, "\n".join([title, *lines])]
    if not stored.enabled:
        parts.append(tr('permissions.json has "enabled": false, so none of these applies.'))
    elif stored.denied_paths:
        parts.append(tr("Denied in the workspace: {paths}", paths=shorten(", ".join(stored.denied_paths), 300)))
    buttons = [(tr("Revoke {n}", n=n), f"/permissions revoke {rule.id}") for n, rule in enumerate(shown, first + 1)]
    if len(stored.rules) > first + PAGE_SIZE:
        buttons.append((tr("More"), f"/permissions page {first // PAGE_SIZE + 2}"))
    return CommandReply(
        "\n\n".join(filter(None, parts)),
        tuple(dict(buttons[n : n + BUTTONS_PER_ROW]) for n in range(0, len(buttons), BUTTONS_PER_ROW)),
    )


def _described(rules: list[Rule]) -> list[str]:
    known, texts = names.of(wording.ids_in(rules)), []
    for rule in rules:
        text = tr(LEVELS[rule.level], what=shorten(wording.describe(rule, known), 150))
        if rule.approvers:
            people = shorten(", ".join(known[each] for each in rule.approvers), 100)
            text = tr("{rule} (I ask {people})", rule=text, people=people)
        texts.append(text)
    return texts
