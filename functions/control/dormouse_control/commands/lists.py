"""/lists and the buttons of a list, which show it, tick its items and leave it."""

import re

from dormouse.household import list_messages
from dormouse.household import lists as store
from dormouse.household.lists import SharedList
from dormouse.i18n import tr
from dormouse.tools.wire import ToolError
from dormouse_control import chat_names
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

ACTION = re.compile(r"(show|leave|clear|tick|untick) (-?[0-9]{1,18}) ([0-9]{1,6})(?: (\w+))?")
MAX_LISTED = 50  # With two buttons each, the 100 that Telegram takes for one message.


async def lists(request: CommandRequest) -> CommandReply | str:
    if (action := ACTION.fullmatch(request.argument)) is None:
        return _listing(request)
    verb, home, id_, item = action[1], int(action[2]), int(action[3]), action[4] or ""
    here = request.conversation

    def edit(old: SharedList) -> SharedList:
        if verb in ("tick", "untick"):  # Not a switch, so two who tap the same item do not undo each other.
            return old.ticked({item}, is_done=verb == "tick")
        return old.cleared() if verb == "clear" else old

    try:
        found = store.change(home, id_, here.scope, edit)
        if verb == "leave":
            return await _leave(request, found)
        if verb == "show":
            await list_messages.send(found, here)
        else:
            message_id = request.entry.said.message_id if request.entry.by_button else None
            await list_messages.refresh(found, (here.scope, here.chat_id, message_id) if message_id else None)
    except ToolError as error:
        raise UsageError(str(error)) from None
    return CommandReply("", keeps_buttons=True)


def _listing(request: CommandRequest) -> CommandReply | str:
    here = request.conversation.scope
    found = store.visible_in(here)[:MAX_LISTED]
    if not found:
        return tr("There are no lists here. To start one, tell me: “Put milk on the shopping list.”")
    owners = chat_names.labels(each.scope for each in found if each.scope != here)
    lines, rows = [], []
    for each in found:
        name = each.name if each.scope == here else f"{each.name} ({owners[each.scope]})"
        done = sum(item.is_done for item in each.items)
        lines.append(f"{'👥' if each.shared_with else '📝'} {name}: {done}/{len(each.items)}")
        row = {name: f"/lists show {each.scope} {each.id}"}
        rows.append(row | ({tr("Leave it"): f"/lists leave {each.scope} {each.id}"} if each.scope != here else {}))
    return CommandReply("\n".join(lines), tuple(rows), keeps_buttons=True)


async def _leave(request: CommandRequest, found: SharedList) -> str:
    here = request.conversation.scope
    if found.scope == here:
        raise UsageError(tr("That list is this chat's own. To be rid of it, ask me to delete it."))
    await list_messages.leave(found, here)
    return tr("This chat no longer has the list “{list}”.", list=found.name)
