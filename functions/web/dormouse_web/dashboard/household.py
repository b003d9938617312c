"""The routes that show the owner's own settings, the people and groups that are served, and the owner's lists."""

from dormouse.accounts import holders
from dormouse.configuration import preferences, settings_summary
from dormouse.configuration.access import ACCESS, Access
from dormouse.formats import language_names
from dormouse.household import list_names, people
from dormouse.memory import MemoryLocation, address
from dormouse.memory.paths import PROFILE
from dormouse.money import report
from dormouse.money.budget import BUDGET, Budget, today
from dormouse.money.prices import MILLION
from dormouse.storage import config_table
from dormouse_web.dashboard.chat_names import ChatNames
from dormouse_web.dashboard.route_io import MAX_SCOPES, Json, Request


def profile(request: Request) -> Json:
    """Returns the owner's settings, and the path of their profile among the memory files."""
    owner_id = request.token.owner_id
    own = config_table.read(preferences.PersonPreferences, preferences.person_id(owner_id))
    ends = {name: own.reverts.get(field) for name, field in settings_summary.PERSON_FIELDS.items()}
    return {
        "path": address(MemoryLocation(owner_id, PROFILE), owner_id),
        "name": own.name,
        "timezone": own.zone,
        "language": language_names.english_name(own.language) if own.language else None,
        "answer_length": own.answer_length,
        "quiet_hours": "-".join(settings_summary.clock_times(own.quiet)) if own.quiet else None,
        "until": {name: end[0] for name, end in ends.items() if end},
    }


def served(request: Request) -> Json:
    """Returns the household, with what each member has spent against their caps, and the groups."""
    access, budget = config_table.read(Access, ACCESS), config_table.read(Budget, BUDGET)
    owner_id, day = request.token.owner_id, today(request.owner.timezone)
    spent, closed = report.month(f"{day:%Y-%m}"), holders.closed_to(owner_id)
    groups = [id_ for id_ in access.allowed if id_ < 0 and id_ not in access.denied][:MAX_SCOPES]
    names = ChatNames(groups, owner_id)

    def caps(user_id: int) -> Json:
        return {
            cap.span: {"spent_usd": spent.spent(cap) / MILLION, "cap_usd": cap.limit / MILLION}
            for cap in budget.caps_of(str(user_id), day)
        }

    return {
        "policy": access.policy,
        "people": [
            {
                "id": each.id,
                "name": each.label,
                "role": each.caller.role,
                "is_private": each.id in closed,
                "caps": None if each.id == owner_id else caps(each.id),
            }
            for each in people.everyone(access)
        ],
        "groups": [{"id": id_, "name": names.chat(id_)} for id_ in groups if access.policy != "owner_only"],
    }


def lists(request: Request) -> Json:
    """Returns the lists of the owner's private chat, under the names that the list tools take."""
    owner_id = request.token.owner_id
    found = list_names.labelled(owner_id)
    names = ChatNames((scope for _, each in found for scope in (each.scope, *each.shared_with)), owner_id)
    return {
        "lists": [
            {
                "name": label,
                "shared_with": [names.chat(scope) for scope in (each.scope, *each.shared_with) if scope != owner_id],
                "items": [item.model_dump(include={"text", "is_done"}) for item in each.items],
            }
            for label, each in found
        ]
    }
