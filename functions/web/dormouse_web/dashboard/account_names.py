"""Makes the names under which the dashboard shows the chats and jobs that money was spent on."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from dormouse.accounts import holders
from dormouse.reminders import store, wording
from dormouse_web.dashboard.chat_names import ChatNames

TITLE_CHARS = 60
KINDS = {"agent": "Sub-agent", "event": "Events from"}


def account_names(accounts: Sequence[str], owner_id: int) -> dict[str, str]:
    """Returns a readable name for each of the ledger's accounts: a chat, a task, a sub-agent or an event source."""
    chats = {each: tuple(map(int, each.split(":")[1:])) for each in accounts if is_chat(each)}
    jobs = [each for each in accounts if each not in chats]
    names = ChatNames((scope for scope, _ in chats.values()), owner_id)
    with ThreadPoolExecutor(8) as pool:
        titles = pool.map(partial(_job_name, owner_id, holders.closed_to(owner_id)), jobs)
        return {each: names.chat(*place) for each, place in chats.items()} | dict(zip(jobs, titles, strict=True))


def is_chat(account: str) -> bool:
    return account.startswith("chat:")


def _job_name(owner_id: int, closed: Sequence[int], account: str) -> str:
    kind, _, name = account.partition(":")
    task = store.find(int(name)) if kind == "task" else None
    if task and (task.creator.user_id == owner_id or task.conversation.chat_id not in closed):
        return f"Task {name}: {wording.title(task, TITLE_CHARS)}"
    return f"{KINDS.get(kind, kind.title())} {name}"
