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
from dormouse_control import chat_names, connection_choices, paging, policy_views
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
        case ["page", page] if re.fullmatch(r"[1-9][0-9]{0,17}", page):
            return _list_rules(config_table.read(Permissions, PERMISSIONS), int(page))
        case ["revoke", id_]:
            return _revoke(id_)
        case ["for", name]:
            return _connection(request, connection_choices.find(name))
        case ["for", name, *words] if choice := _parse_choice(words):
            return _choose(request, name, choice)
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
    rules = _list_rules(documents.read(Permissions, PERMISSIONS), 1)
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
    return CommandReply("\n\n".join(parts), connections.buttons(server.name), keeps_buttons=True)


def _choose(request: CommandRequest, name: str, choice: Permission) -> CommandReply:
    """Stores a choice. After a press the other buttons stay where they are, since more connections may wait for one."""
    reply = _connection(request, connection_choices.store(name, choice))
    if not request.entry.by_button:
        return reply
    return CommandReply(reply.text, spends=(request.entry.said.text,))


def _parse_choice(words: list[str]) -> Permission | None:
    """Returns the choice that a button sends or a person types, as in `always_ask` or `always ask`."""
    given = "_".join(words).lower()
    return next((each for each in connections.LABELS if each == given), None)


def _revoke(id_: str) -> CommandReply:
    revoked = [rule for rule in config_table.read(Permissions, PERMISSIONS).rules if rule.id == id_]

    def without(old: Permissions) -> Permissions:
        return old.model_copy(update={"rules": tuple(rule for rule in old.rules if rule.id != id_)})

    heading = tr("Revoked: {rule}.", rule=_described(revoked)[0]) if revoked else tr("That rule is gone already.")
    left = config_table.change(Permissions, PERMISSIONS, without).rules
    text = heading if left else f"{heading}\n\n{tr('There are no standing rules.')}"
    return CommandReply(text, spends=(f"/permissions revoke {id_}",))


def _list_rules(stored: Permissions, number: int) -> CommandReply:
    page = paging.page_of(stored.rules, number, PAGE_SIZE)
    first, shown = (page.number - 1) * PAGE_SIZE, page.items
    lines = [f"{n}. {text}" for n, text in enumerate(_described(list(shown)), first + 1)]
    title = tr("Your rules, which come first:") if lines else tr("There are no standing rules.")
    parts = ["\n".join([title, *lines])]
    if not stored.enabled:
        parts.append(tr('permissions.json has "enabled": false, so none of these applies.'))
    elif stored.denied_paths:
        parts.append(tr("Denied in the workspace: {paths}", paths=shorten(", ".join(stored.denied_paths), 300)))
    buttons = [(tr("Revoke {n}", n=n), f"/permissions revoke {rule.id}") for n, rule in enumerate(shown, first + 1)]
    if page.has_next:
        buttons.append((tr("More"), f"/permissions page {page.number + 1}"))
    return CommandReply(
        "\n\n".join(parts),
        tuple(dict(buttons[n : n + BUTTONS_PER_ROW]) for n in range(0, len(buttons), BUTTONS_PER_ROW)),
        keeps_buttons=True,
    )


def _described(rules: list[Rule]) -> list[str]:
    known, texts = chat_names.labels(wording.ids_in(rules)), []
    for rule in rules:
        text = tr(LEVELS[rule.level], what=shorten(wording.describe(rule, known), 150))
        if rule.approvers:
            people = shorten(", ".join(known[each] for each in rule.approvers), 100)
            text = tr("{rule} (I ask {people})", rule=text, people=people)
        texts.append(text)
    return texts
