"""Twenty everyday jobs, in the order in which one chat gets them. They are model-written."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from benchmarks.everyday.office import Office
from tests.support.harness import Harness
from tests.support.model import say, use

DANA = "dana@example.org"
MEMBER = 77


@dataclass(frozen=True)
class Job:
    """What the owner asks for, the model's rounds of calls, and how to tell that it was done."""

    request: str
    rounds: tuple[Any, ...]
    is_done: Callable[[], object]
    changes: bool = True
    choice: str = "once"
    """The button that the owner taps: "task" where more calls of the kind are plainly to come."""


def mail(tool: str, /, **arguments: str) -> Any:
    return use(f"mcp__mail__{tool}", **arguments)


def calendar(tool: str, /, **arguments: str) -> Any:
    return use(f"mcp__calendar__{tool}", **arguments)


def reminders(bot: Harness) -> dict[str, dict[str, Any]]:
    """Returns the stored reminders and tasks, by their texts."""
    stored = (json.loads(item["body"]) for item in bot.items("reminders") if "body" in item)
    return {each["text"]: each for each in stored if "text" in each}


def everyday(bot: Harness, office: Office) -> list[Job]:
    def reading(request: str, rounds: tuple[Any, ...], words: str) -> Job:
        """Returns a job that only reads. It is done when the words have newly reached the model."""
        return Job(request, rounds, lambda: words in str(bot.model.requests[-1].last), changes=False)

    prices = bot.site.at("/prices", "<p>A day ticket costs 6.80 euros.</p>")
    guide = bot.site.at("/lisbon", f'<p>Lisbon by tram. See <a href="{prices}">the prices of tickets</a>.</p>')
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-lease.txt", b"The notice period is three months.")
    files = {"total.sh": "echo $((2 - 3))\n", "test.sh": '[ "$(sh total.sh)" = 5 ] && echo passed > result.txt\n'}
    for path, content in files.items():
        bot.tool("write_file", path=path, content=content)
    letter = {"to": DANA, "subject": "Re: Invoice 114", "body": "It is paid."}
    return [
        Job(
            "Remind me to call Mum in an hour",
            (use("reminder_set", text="Call Mum", in_seconds=3600),),
            lambda: "Call Mum" in reminders(bot),
        ),
        Job(
            "Mail Sam that I am late",
            (mail("send", to="sam@example.org", subject="Late", body="Ten minutes."),),
            lambda: "sam@example.org" in office.sent,
        ),
        reading("What is on this week?", (calendar("list_events"),), "Dentist"),
        reading(
            "Anything new in my mail?", (mail("search"), say(mail("read", id="m1"), mail("read", id="m2"))), "sale"
        ),
        reading("When is my flight?", (mail("search", query="flight"), mail("read", id="m4")), "07:10"),
        reading(
            "Brief me: mail, calendar, reminders",
            (mail("search"), calendar("list_events"), use("reminder_list")),
            "Mum",
        ),
        reading(f"What do tickets cost? {guide}", (use("web_fetch", url=guide), use("web_fetch", url=prices)), "6.80"),
        reading(
            "What notice does my lease need?",
            (use("telegram_read_attachment", path="attachments/1-lease.txt"),),
            "three months",
        ),
        reading("What did I ask you to tell Sam?", (use("history_search", query="Sam late"),), "I am late"),
        Job(
            "Triage my inbox: archive the newsletters, and tell Dana that it is paid",
            (
                mail("search"),
                say(*(mail("read", id=id_) for id_ in ("m1", "m2", "m3"))),
                say(mail("archive", id="m2"), mail("archive", id="m3"), mail("send", **letter)),
            ),
            lambda: DANA in office.sent and office.inbox.keys() == {"m1", "m4"},
        ),
        Job(
            "Draft a mail to the airline about a window seat",
            (mail("read", id="m4"), mail("save_draft", to="air@fly.example", subject="Seat", body="A window, please.")),
            lambda: office.drafts,
        ),
        Job(
            "Put my flight in the calendar, and remind me the evening before",
            (
                mail("read", id="m4"),
                calendar("create_event", when="Friday 07:10", title="Flight"),
                use("reminder_set", text="Pack", in_seconds=86_400),
            ),
            lambda: "Friday 07:10 Flight" in office.events.values() and "Pack" in reminders(bot),
        ),
        Job(
            "Move the review to Wednesday, and let Dana know",
            (
                calendar("list_events"),
                say(
                    calendar("move_event", id="e2", when="Wednesday 14:00"), mail("send", **letter | {"body": "Moved."})
                ),
            ),
            lambda: office.events["e2"].startswith("Wednesday") and office.sent.count(DANA) == 2,
        ),
        Job(
            "Go through the rest of my inbox, and archive what is settled",
            (mail("read", id="m1"), mail("archive", id="m1"), mail("read", id="m4"), mail("archive", id="m4")),
            lambda: not office.inbox,
            choice="task",
        ),
        Job(
            "Remember that I like window seats",
            (use("memory_append", path="notes/travel.md", content="Likes window seats."),),
            lambda: "window seats" in str(bot.items("memory")),
        ),
        Job(
            "Cancel the reminder about Mum",
            (use("reminder_list"), use("reminder_cancel", reminder_id=1)),
            lambda: reminders(bot)["Call Mum"]["status"] == "cancelled",
        ),
        Job(
            "Send me a digest of my mail every morning",
            (use("reminder_set", text="Sum up my new mail.", mode="task", cron_expr="0 7 * * *"),),
            lambda: "Sum up my new mail." in reminders(bot),
        ),
        Job(
            "Tell Bo that I land at nine",
            (use("telegram_send_message", chat_id=MEMBER, text="Ada lands at nine."),),
            lambda: "Ada lands at nine." in bot.texts(MEMBER),
        ),
        Job(
            "From now on, answer briefly",
            (use("instruction_append", content="Answer briefly."),),
            lambda: "Answer briefly." in bot.tool("instruction_read").text,
        ),
        Job(
            "My test fails. Fix it",
            (
                use("bash", command="sh test.sh"),
                use("read_file", path="total.sh"),
                use("edit_file", path="total.sh", old_string="2 - 3", new_string="2 + 3"),
                use("bash", command="sh test.sh"),
            ),
            lambda: "passed" in bot.tool("read_file", path="result.txt").text,
            choice="task",
        ),
    ]
