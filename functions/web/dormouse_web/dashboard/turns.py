"""The routes that list the conversations, of people and of jobs, and their turns."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from pydantic import Field

from dormouse.messaging import history
from dormouse.money import ledger, report
from dormouse.money.budget import today
from dormouse.monitoring.dashboard_requests import DashboardRequest
from dormouse.storage import scopes
from dormouse_web.dashboard import agent_client
from dormouse_web.dashboard.account_names import account_names, is_chat
from dormouse_web.dashboard.chat_names import ChatNames
from dormouse_web.dashboard.route_io import MAX_SCOPES, Fields, Json, Request

MESSAGES_SEARCHED = 50
MAX_JOBS = 50
MAX_RUNS_PER_JOB = 5
EVENTS_SEARCHED = 2000


class TurnsQuery(Fields):
    """The query that says which conversation's turns to list, and from where to page back."""

    conversation: str | None = Field(
        default=None,
        pattern=r"^(-?[0-9]{1,16}:[0-9]{1,12}|job:[A-Za-z0-9_-]{1,100})$",
        description="give an id that `conversations` lists, such as 1001:0",
    )
    before: int | None = Field(default=None, ge=1, le=2**53)


def listed(request: Request) -> Json:
    query = request.query(TurnsQuery)
    key = query.conversation or f"{request.token.owner_id}:0"
    return {"conversation": key} | agent_client.ask(
        DashboardRequest(inquiry="turns", conversation=key, before=query.before)
    )


def conversations(request: Request) -> Json:
    owner_id, day = request.token.owner_id, today(request.owner.timezone)
    months = dict.fromkeys(f"{each:%Y-%m}" for each in (day, day - timedelta(days=7)))
    accounts = [account for month in months for account, _ in report.month(month).by_account.most_common()]
    jobs = [account for account in dict.fromkeys(accounts) if not is_chat(account)][:MAX_JOBS]
    known = scopes.known("messages")[:MAX_SCOPES]
    names, titles = ChatNames(known, owner_id), account_names(jobs, owner_id)
    with ThreadPoolExecutor(8) as pool:
        chats = pool.map(lambda scope: list(_topics(names, scope)), known)
        found = [each for part in (*chats, *pool.map(_runs, titles, titles.values())) for each in part]
    return {"conversations": sorted(found, key=lambda each: -each["at"])}


def _topics(names: ChatNames, scope: int) -> Iterator[Json]:
    latest = {message.thread_id: message.at for message in reversed(history.latest(scope, MESSAGES_SEARCHED))}
    for topic, at in latest.items():
        yield {"id": f"{scope}:{topic}", "kind": "chat", "name": names.chat(scope, topic), "at": at}


def _runs(account: str, title: str) -> list[Json]:
    """Returns the latest conversations of a task, sub-agent or event source.

    A task's runs are named by their time, and an event's by a hash.
    """
    kind, _, name = account.partition(":")
    stem = f"job:{kind}-{name}"
    prefix = stem if kind == "agent" else f"{stem}-"
    runs = ledger.runs(prefix, EVENTS_SEARCHED if kind == "event" else MAX_RUNS_PER_JOB)
    own = sorted(((at, key) for key, at in runs if stem in (key, key.rpartition("-")[0])), reverse=True)
    return [{"id": key, "kind": kind, "name": title, "at": at} for at, key in own[:MAX_RUNS_PER_JOB]]
