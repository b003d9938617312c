"""/people and /invite: who is in the household, what they are called, and whom one hears from."""

from dormouse import i18n
from dormouse.accounts import holders
from dormouse.configuration import contacts
from dormouse.configuration.access import ACCESS, Access
from dormouse.household import consent, invitations, list_messages, lists, outbox
from dormouse.household import people as household
from dormouse.household.people import Person
from dormouse.i18n import tr, translatable
from dormouse.reminders import changes
from dormouse.reminders import store as reminders
from dormouse.storage import config_table
from dormouse.telegram.pieces import Piece
from dormouse_control import people_names
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError
from dormouse_control.settings import store, values

USAGE = translatable(
    "/people rename me NAME changes your name. /people block NAME and /people accept NAME say whom you hear from."
)
OWNERS_USAGE = translatable(
    "/invite makes a link for someone new. /people rename Sam Sammy changes a name, and /budget Sam daily 2 a cap."
)


async def people(request: CommandRequest) -> CommandReply | str:
    request.require_private()
    everyone = household.everyone(config_table.read(Access, ACCESS))
    own = next((each for each in everyone if each.id == request.entry.caller.user_id), None)
    if own is None:
        raise UsageError(tr("You are not in the household. My owner can add you with /invite."))
    match request.argument.split():
        case []:
            return _listing(request, own, everyone)
        case [verb, *words] if verb.lower() == "rename" and words:
            return await _rename(request, own, everyone, words)
        case [verb, *words] if verb.lower() in ("accept", "block") and words:
            other = people_names.one([each for each in everyone if each is not own], " ".join(words))
            return _accept(request, own, other) if verb.lower() == "accept" else await _block(own, other)
        case ["withdraw", name]:
            outbox.discard(people_names.one(everyone, name).id, own.id)
            return tr("Your messages that were waiting are dropped.")
        case [verb] if verb.lower() == "private" and not request.is_from_owner:
            holders.add(own.id)
            return tr("This chat is now private: my owner cannot read it through me.")
    raise UsageError(tr(USAGE))


def invite(request: CommandRequest) -> CommandReply | str:
    request.require_private()
    if request.argument.lower() in ("cancel", "stop", "revoke", "off", "remove", "delete"):
        invitations.cancel_all()
        return tr("No link that I made so far works any more.")
    username = config_table.read(config_table.BotIdentity, config_table.BOT).username
    text = tr(
        "Send this link to one person. It works once, within {days} days, and /invite cancel stops it. "
        "Their chat is private to them, and what they spend is on your bill, up to their cap in /budget.",
        days=invitations.DAYS,
    )
    return CommandReply(f"{text}\n\nhttps://t.me/{username}?start={invitations.issue()}", has_code=True)


def _listing(request: CommandRequest, own: Person, everyone: list[Person]) -> CommandReply:
    closed, lines, rows = holders.read().user_ids, [], []
    for each in everyone:
        answer = None if each is own else consent.of(own.id, each.id)
        facts = [
            each is own and tr("you"),
            each is everyone[0] and tr("my owner"),
            request.is_from_owner and each is not own and tr("user {id}", id=each.id),
            request.is_from_owner and each.id in closed and each is not own and tr("private chat"),
            answer == "yes" and tr("can write to you"),
            answer == "no" and tr("cannot write to you"),
        ]
        known = ", ".join(fact for fact in facts if fact)
        lines.append(f"{each.label} – {known}" if known else each.label)
        if answer == "yes":
            rows.append({tr("Stop messages from {name}", name=each.label): f"/people block {each.id}"})
        elif each is not own:
            rows.append({tr("Take messages from {name}", name=each.label): f"/people accept {each.id}"})
        if each is not own and (count := outbox.count_waiting(each.id, own.id)):
            label = tr("Drop what waits for {name} ({count})", name=each.label, count=count)
            rows.append({label: f"/people withdraw {each.id}"})
    hints = [tr(USAGE)]
    if request.is_from_owner:
        hints.append(tr(OWNERS_USAGE))
    elif own.id not in closed:
        hints.append(tr("My owner can read this chat through me. /people private ends that, for good."))
    return CommandReply("\n\n".join(["\n".join(lines), *hints]), tuple(rows))


async def _rename(request: CommandRequest, own: Person, everyone: list[Person], words: list[str]) -> str:
    if words[0].lower() == "me":
        person, rest = own, words[1:]
    else:
        person, rest = people_names.leading(everyone, words)
    if person is not own:
        request.require_owner()
    if rest[:1] == ["to"] and len(rest) > 1:
        rest = rest[1:]
    await store.change_person(person.caller, {"name": values.name(" ".join(rest))})
    now = next(each for each in household.everyone(config_table.read(Access, ACCESS)) if each.id == person.id)
    if person is own and not contacts.real_name(person.label):
        return tr("You are now called {name}.", name=now.label)
    return tr("{old} is now called {name}.", old=person.label, name=now.label)


def _accept(request: CommandRequest, own: Person, other: Person) -> CommandReply:
    """Records that a person hears from another, and has what waited sent. One who had asked is told."""
    was_asked, has_waited = consent.of(own.id, other.id) == "asked", outbox.count_waiting(own.id, other.id) > 0
    consent.record(own.id, other.id, "yes")
    outbox.release(own.id, other.id)
    with i18n.language(other.caller.language):
        if has_waited:
            told = tr("{name} has agreed, so I am passing your messages on.", name=own.label)
        else:
            told = tr("{name} now takes your messages. None is waiting: I keep one for a week.", name=own.label)
    also = ((other.chat, Piece(text=told)),) if was_asked or has_waited or request.entry.by_button else ()
    return CommandReply(tr("{name} can now send you messages and reminders through me.", name=other.label), also=also)


async def _block(own: Person, other: Person) -> CommandReply:
    """Ends all that reaches a person from another: messages, reminders and lists. One who was waiting is told."""
    has_waited = outbox.count_waiting(own.id, other.id) > 0
    consent.record(own.id, other.id, "no")
    outbox.discard(own.id, other.id)
    for each in reminders.live():
        if each.sender and (each.creator.user_id, each.author_id) == (own.id, other.id):
            changes.edit(each.id, changes.cancelled)
    for shared in lists.visible_in(own.id):
        if shared.scope == other.id:
            await list_messages.leave(shared, own.id)
    with i18n.language(other.caller.language):
        told = Piece(text=tr("{name} has declined, so I have passed nothing on.", name=own.label))
    text = tr("I will pass on nothing from {name}. /people changes that.", name=other.label)
    return CommandReply(text, also=((other.chat, told),) if has_waited else ())
