"""Calls the reminder tools."""

import re

from tests.support.model import use


def call_tools(check):
    result = check.call(use("reminder_set", text="Water the plants", cron_expr="0 9 1 1 *"), "at 09:00")
    id_ = int(re.search(r"Reminder (\d+)", result)[1])
    check.call(use("reminder_update", reminder_id=id_, cron_expr="30 9 1 1 *"), "at 09:30")
    check.call(use("reminder_list"), "Water the plants")
    check.call(use("reminder_runs", reminder_id=id_), "not run yet")
    check.call(use("reminder_run", reminder_id=id_), "Started")
    check.call(use("reminder_cancel", reminder_id=id_), "cancelled")
