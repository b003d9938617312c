"""/nodes: pairing and revoking the owner's computers."""

from dormouse.nodes import registry
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

HOW = "/nodes pair NAME, such as /nodes pair laptop, pairs a computer. /nodes revoke NAME ends that."


def nodes(order: CommandRequest) -> CommandReply | str:
    order.require_private()
    try:
        match order.argument.lower().split():
            case [] | ["list"]:
                known = registry.listed()
                text = "\n".join(map(str, known.values())) or "No computer is paired."
                return CommandReply(
                    f"{text}\n\n{HOW}", tuple({f"Revoke {name}": f"/nodes revoke {name}"} for name in known)
                )
            case ["pair", name]:
                minutes = registry.CODE_MINUTES
                return f"Run this on {name}. It works once, within {minutes} minutes.\n\n{registry.invite(name)}"
            case ["revoke" | "rm", name]:
                registry.revoke(name)
                return f"I revoked {name}. It gets no more calls."
    except registry.NodeError as error:
        raise UsageError(str(error)) from None
    raise UsageError(HOW)
