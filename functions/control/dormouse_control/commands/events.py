"""/events: manages the sources of signed webhook events."""

import re

from dormouse.configuration import event_sources as sources
from dormouse.configuration import group_upgrades
from dormouse.configuration.event_sources import Source, SourceError, SourceForm
from dormouse.credentials import tickets
from dormouse.i18n import tr, translatable
from dormouse.identity import Conversation
from dormouse.money import model_choice
from dormouse.runtime import env_vars
from dormouse.telegram.pieces import Button
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

LINK_MINUTES = 10
MODEL_OPTION = re.compile(r"model=(\S+)\s*", re.IGNORECASE)
USAGE = translatable(
    "/events add NAME INSTRUCTION makes a webhook whose events start a task in this chat, such as: /events add github "
    "Tell me about failed builds. Put model=small before the instruction for a cheaper model. Then /events only NAME "
    "KIND…, /events rate NAME PER_HOUR, /events model NAME MODEL, /events secret NAME and /events rm NAME."
)


def events(request: CommandRequest) -> CommandReply | str:
    verb, name, rest = [*request.argument.split(maxsplit=2), "", "", ""][:3]
    try:
        match verb.lower():
            case "" | "list":
                return _listing(request)
            case "add":
                return _add(request, name, rest)
            case "only":
                return _update(name, only=tuple(rest.replace(",", " ").split()))
            case "rate" if rest.isdecimal() and len(rest) < 9:
                return _update(name, per_hour=int(rest))
            case "model" if rest:
                where = sources.existing(sources.listed().get(name)).conversation
                return _update(name, model=model_choice.checked(rest, where, request.entry.caller.role))
            case "secret":
                return _secret_link(request, name, sources.existing(sources.listed().get(name)))
            case "rm":
                sources.remove(name)
                return tr("I removed {name}.", name=name)
    except (SourceError, model_choice.ModelChoiceError) as error:
        raise UsageError(str(error)) from None
    raise UsageError(tr(USAGE))


def _listing(request: CommandRequest) -> str:
    shown = [
        _describe(name, source)
        for name, source in sources.listed().items()
        if request.conversation.is_private or group_upgrades.current(source.conversation) == request.conversation
    ]
    return "\n\n".join([*shown, tr(USAGE)])


def _add(request: CommandRequest, name: str, instruction: str) -> CommandReply:
    """Makes a source, or replaces its instruction and chat. What is not given stays as it was."""
    caller = request.entry.caller
    fields: dict[str, object] = {"instruction": instruction, "conversation": request.conversation, "creator": caller}
    if option := MODEL_OPTION.match(instruction):
        model = model_choice.checked(option[1], request.conversation, caller.role)
        fields |= {"instruction": instruction[option.end() :], "model": model}
    source = sources.change(name, lambda old: old.model_copy(update=fields) if old else Source.model_validate(fields))
    return _secret_link(request, name, source)


def _update(name: str, **fields: object) -> str:
    return _describe(name, sources.change(name, lambda old: sources.existing(old).model_copy(update=fields)))


def _secret_link(request: CommandRequest, name: str, source: Source) -> CommandReply:
    """Returns a reply with a one-time link that sets the source's signing secret.

    It always goes to the owner's private chat: in a group, anyone could open it.
    """
    url = f"{env_vars.API_URL()}/source/{tickets.issue(SourceForm(name=name), lasts=LINK_MINUTES * 60)}"
    note = tr("The link sets its signing secret, once, within {minutes} minutes.", minutes=LINK_MINUTES)
    text = f"{_describe(name, source)}\n\n{note}"
    to = None if request.conversation.is_private else Conversation(chat_id=request.entry.caller.user_id)
    return CommandReply(text, link=Button(text=tr("Get its secret"), url=url), to=to)


def _describe(name: str, source: Source) -> str:
    return sources.describe(name, source, env_vars.API_URL())
