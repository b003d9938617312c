"""/start, /help and /new."""

from dormouse.configuration import features
from dormouse.i18n import tr
from dormouse.telegram.menu import FOR_EVERYONE, FOR_OWNER
from dormouse_control import examples, first_contact
from dormouse_control.command_io import CommandReply, CommandRequest

NOT_LISTED = ("help", "start")


async def start(request: CommandRequest) -> CommandReply:
    if not request.conversation.is_private:
        return help(CommandRequest(request.entry, ""))
    return await first_contact.on_start(request.entry, request.argument)


def help(request: CommandRequest) -> CommandReply:
    """Gives things to say and the commands' names, or with an argument, what that command or every command does."""
    if request.argument:
        groups = [FOR_EVERYONE, FOR_OWNER] if request.is_from_owner else [FOR_EVERYONE]
        asked = request.argument.lower().removeprefix("/")
        groups = [{asked: group[asked]} for group in groups if asked in group] or groups
        lists = ("\n".join(f"/{name} – {tr(text)}" for name, text in group.items()) for group in groups)
        return CommandReply("\n\n".join(lists), keeps_buttons=True)
    heading = (
        tr("Just tell me what you need, or ask me how I work. For example:")
        if request.conversation.is_private
        else tr("Mention me or reply to me, and say what you need. For example:")
    )
    lines = "\n".join([heading, *examples.listed(features.read(request.entry.caller))])
    names = " ".join(f"/{name}" for name in FOR_EVERYONE if name not in NOT_LISTED)
    commands = tr("Commands: {names}\n/help commands explains them all.", names=names)
    mistakes = tr("A poor answer? Send /retry, or say how: /retry shorter. /undo takes back our last exchange.")
    return CommandReply(f"{lines}\n\n{mistakes}\n\n{commands}", ({tr("All commands"): "/help commands"},))


def new(request: CommandRequest) -> str:
    """Confirms /new. The agent gets this command too, and does the work."""
    return tr("Fresh start. I have set our conversation aside. My memory and our history stay; /forget removes things.")
