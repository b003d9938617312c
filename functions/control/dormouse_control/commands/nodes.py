"""/nodes: lists, pairs and revokes the owner's computers."""

from dormouse.nodes import registry
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

USAGE = "/nodes pair NAME, such as /nodes pair laptop, pairs a computer. /nodes revoke NAME ends that."


def nodes(request: CommandRequest) -> CommandReply | str:
    request.require_private()
    try:
        match request.argument.lower().split():
            case [] | ["list"]:
                known = registry.listed()
                text = "\n".join(map(str, known.values())) or "No computer is paired."
                return CommandReply(
                    f"{text}\n\n{USAGE}", tuple({f"Revoke {name}": f"/nodes revoke {name}"} for name in known)
                )
            case ["pair", name]:
                minutes = registry.CODE_MINUTES
                text = f"Run this on {name}. It works once, within {minutes} minutes.\n\n{registry.invite(name)}"
                return CommandReply(text, has_code=True)
            case ["revoke" | "rm", name]:
                registry.revoke(name)
                return f"I revoked {name}. It gets no more calls."
    except registry.NodeError as error:
        raise UsageError(str(error)) from None
    raise UsageError(USAGE)
