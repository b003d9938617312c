"""/events: sources of signed webhooks."""

from dormouse.configuration import event_sources as sources
from dormouse.configuration.event_sources import Source, SourceError, SourceForm
from dormouse.credentials import tickets
from dormouse.identity import Conversation
from dormouse.runtime import env_vars
from dormouse.telegram.pieces import Button
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

MINUTES = 10
HOW = (
    "/events add NAME INSTRUCTION makes a webhook whose events start a task in this chat, such as: /events add github "
    "Tell me about failed builds. Then /events only NAME KIND…, /events rate NAME PER_HOUR, /events secret NAME "
    "and /events rm NAME."
)


def events(order: CommandRequest) -> CommandReply | str:
    verb, name, rest = [*order.argument.split(maxsplit=2), "", "", ""][:3]
    try:
        match verb.lower():
            case "" | "list":
                listed = sources.listed().items()
                shown = [
                    _described(*each) for each in listed if order.here.is_private or each[1].conversation == order.here
                ]
                return "\n\n".join([*shown, HOW])
            case "add":
                return _add(order, name, rest)
            case "only":
                return _set(name, only=tuple(rest.replace(",", " ").split()))
            case "rate" if rest.isdecimal() and len(rest) < 9:
                return _set(name, per_hour=int(rest))
            case "secret":
                return _link(order, name, sources.existing(sources.listed().get(name)))
            case "rm":
                sources.remove(name)
                return f"I removed {name}."
    except SourceError as error:
        raise UsageError(str(error)) from None
    raise UsageError(HOW)


def _add(order: CommandRequest, name: str, instruction: str) -> CommandReply:
    new = Source(instruction=instruction, conversation=order.here, creator=order.entry.caller)
    source = sources.change(
        name, lambda old: new.model_copy(update={"only": old.only, "per_hour": old.per_hour}) if old else new
    )
    return _link(order, name, source)


def _set(name: str, **fields: object) -> str:
    return _described(name, sources.change(name, lambda old: sources.existing(old).model_copy(update=fields)))


def _link(order: CommandRequest, name: str, source: Source) -> CommandReply:
    """Always to the owner's private chat: in a group, anyone could open it."""
    url = f"{env_vars.API_URL()}/source/{tickets.issue(SourceForm(name=name), lasts=MINUTES * 60)}"
    text = f"{_described(name, source)}\n\nThe link sets its signing secret, once, within {MINUTES} minutes."
    to = None if order.here.is_private else Conversation(chat_id=order.entry.caller.user_id)
    return CommandReply(text, link=Button(text="Get its secret", url=url), to=to)


def _described(name: str, source: Source) -> str:
    return sources.describe(name, source, env_vars.API_URL())
