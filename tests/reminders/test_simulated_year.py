"""A year of the real reminder scheduler and sweep, over an in-memory table, EventBridge Scheduler and Telegram."""

import heapq
import random
import re
from collections import Counter
from itertools import takewhile

from dormouse import clock
from dormouse.configuration.access import Access
from dormouse.identity import Caller, Conversation, Role
from dormouse.messaging import sent_reminders
from dormouse.reminders import store, times
from dormouse.reminders.record import Reminder
from dormouse.storage import config_table
from dormouse_reminders import occurrence, scheduler, schedules, sending
from dormouse_reminders.housekeeping import arm_reminders

START, YEAR, SWEEP = 1_800_000_000, 365 * 86_400, 300
ZONES = "Europe/Berlin America/New_York Australia/Lord_Howe Asia/Kathmandu UTC America/Santiago Africa/Cairo "
ZONES += "Pacific/Auckland Asia/Tokyo America/Havana"
CRONS = ["30 2 * * *", "0 9 * * 1-5", "0 0 * * 0", "15 2 * * 0", "0 12 1 * *", "45 23 31 * *", "0 8,9 1 * *", None]


class Table:
    """The reminders table, in memory."""

    def __init__(self):
        self.items, self.due = {}, {}

    def get(self, key):
        return self.items.get((key["box"], key["id"]))

    def put(self, item, *condition, **values):
        self.items[item["box"], item["id"]] = item
        if item["box"] == store.BOX:
            self.due[item["id"]] = item.get("due", store.NEVER)

    def query(self, condition, *, index, box, by=None, due=None, limit=None):
        return [self.items[box, id_] for id_, at in self.due.items() if (at == due if due else at <= by)][:limit]


def test_a_year_with_dropped_and_doubled_firings_loses_and_repeats_nothing(monkeypatch):
    rng, table, now, calls, rung = random.Random(6), Table(), [START], [], Counter()
    faults = Counter()

    def create(due, arn):
        copies = rng.choices([0, 1, 2], [5, 90, 5])[0]
        faults[copies] += 1
        for _ in range(copies):
            heapq.heappush(calls, (due - due % 60 + rng.randrange(60), due))
        heapq.heappush(calls, (due - due % SWEEP + SWEEP, 0))  # The other sweeps would find nothing.

    def send(to, piece):
        for id_ in map(int, re.findall(r"⏰ (\d+)", piece.text)):
            assert 0 <= now[0] - table.due[id_] <= SWEEP + 60
            rung[id_, table.due[id_]] += 1

    monkeypatch.setattr(clock, "now", lambda: now[0])
    monkeypatch.setattr(scheduler.time, "sleep", lambda seconds: now.__setitem__(0, now[0] + seconds))
    monkeypatch.setattr(store, "_table", lambda: table)
    monkeypatch.setattr(store, "_mirror", lambda reminder: None)
    monkeypatch.setattr(config_table, "read", lambda *_: Access(claimed_by=1))
    monkeypatch.setattr(occurrence, "_language_of", lambda creator: None)
    monkeypatch.setattr(sent_reminders, "note", lambda *_, **__: None)
    monkeypatch.setattr(schedules, "create", create)
    monkeypatch.setattr(schedules, "delete", lambda due: None)
    monkeypatch.setattr(sending, "send", send)
    ours, expected = scheduler.ReminderScheduler("arn", has_time=lambda: True), Counter()
    owner = {"conversation": Conversation(chat_id=1), "creator": Caller(user_id=1, name="A", role=Role.OWNER)}
    for id_ in range(1, 201):
        cron, zone, due = CRONS[id_ % 8], ZONES.split()[id_ // 20 % 10], START + rng.randrange(60, YEAR)
        reminder = Reminder(id=id_, origin="", created_at=0, text=str(id_), due=due, cron=cron, zone=zone, **owner)
        store._save(reminder.but(until=START + YEAR).after(START) if cron else reminder, 0)
        ours.arm(id_)
        dues = takewhile((START + YEAR).__ge__, times.occurrences(cron, zone, START)) if cron else [due]
        expected.update((id_, each) for each in dues)
    while calls:
        at, due = heapq.heappop(calls)
        now[0] = max(now[0], at)
        ours = scheduler.ReminderScheduler("arn", has_time=lambda: True)
        if due:
            ours.fire_due(due)
        else:
            arm_reminders.run(ours)
        ours.fire_soon()
    assert rung == expected
    assert min(faults.values()) > 250
