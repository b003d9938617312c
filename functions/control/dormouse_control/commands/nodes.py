"""/nodes: lists, pairs and revokes the owner's computers."""

from dormouse.i18n import tr, translatable
from dormouse.nodes import registry
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

USAGE = translatable("/nodes pair NAME, such as /nodes pair laptop, pairs a computer. /nodes revoke NAME ends that.")


def nodes(request: CommandRequest) -> CommandReply | str:
    request.require_private()
    try:
        match request.argument.lower().split():
            case [] | ["list"]:
                known = registry.listed()
                text = "\n".join(map(str, known.values())) or tr("No computer is paired.")
                rows = tuple({tr("Revoke {name}", name=name): f"/nodes revoke {name}"} for name in known)
                return CommandReply(f"{text}\n\n{tr(USAGE)}", rows)
            case ["pair", name]:
                text = tr(
                    "Run this on {name}. It works once, within {minutes} minutes.",
                    name=name,
                    minutes=registry.CODE_MINUTES,
                )
                return CommandReply(f"{text}\n\n{registry.invite(name)}", has_code=True)
            case ["revoke" | "rm", name]:
                registry.revoke(name)
                text = tr("I revoked {name}. It gets no more calls.", name=name)
                return CommandReply(text, spends=(f"/nodes revoke {name}",))
    except registry.NodeError as error:
        raise UsageError(str(error)) from None
    raise UsageError(tr(USAGE))
