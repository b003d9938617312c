"""Plans the scheduled jobs, which arrive as paused tasks, each with its next run and an estimate of its cost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import islice, takewhile

from dormouse import clock
from dormouse.configuration import group_upgrades, owner, preferences
from dormouse.formats.time_zones import UnknownZoneError, find_zone
from dormouse.identity import Caller, Conversation, Role
from dormouse.library import foreign_skills, instructions
from dormouse.llm import choices
from dormouse.memory.paths import MemoryLocation
from dormouse.money.budget import ALL, BUDGET, Budget
from dormouse.money.prices import MILLION, PRICES, Prices, Usage
from dormouse.reminders import changes, imported_names, store, times
from dormouse.reminders.record import IMPORTED, IMPORTED_OFF, Reminder
from dormouse.storage import config_table
from dormouse.tools.wire import ToolError
from dormouse_cli.home.reminders import MAX_TEXT
from dormouse_cli.moving.found import Job
from dormouse_cli.moving.planning import memories, schedules
from dormouse_cli.moving.planning.steps import KEY_REMOVED, Planner, Step, digest, left
from dormouse_cli.moving.reading.values import LAST_SECOND

PROMPT_CHARS = 12_000
CHARS_A_TOKEN = 3.5
RESULT_TOKENS = 2000
OUTPUT_TOKENS = 500
DAYS = 366
MONTH_DAYS = 30.5
SAMPLED_RUNS = 2016  # A week of runs every five minutes.
MAX_RUNS = 20_000
NOTABLE_DOLLARS = 2


@dataclass
class Jobs:
    """Plans one home's jobs. A text that is too long for a task is kept in memory."""

    planner: Planner
    memory: memories.Memories
    prices: Prices = field(default_factory=lambda: config_table.read(Prices, PRICES))

    def plan(self) -> list[Step]:
        steps = list(self._steps())
        if total := sum(step.dollars for step in steps):
            cap = config_table.read(Budget, BUDGET).usual(ALL, "month")
            advice = "Stop the old assistant, and send /reminders resume imported. "
            advice += f"Those jobs cost about {_money(total)} a month"
            advice += (
                f", which is over your cap of {_money(cap)}: resume only some, or see /budget." if total > cap else "."
            )
            self.planner.advice[:0] = [advice, *self._about_dearest(steps, total)]
        return steps

    def _about_dearest(self, steps: list[Step], total: float) -> Iterator[str]:
        """Yields advice on the job that makes most of the cost, if one does."""
        step = max(steps, key=lambda each: each.dollars)
        if step.dollars > max(total / 2, NOTABLE_DOLLARS):
            name = self.planner.without_secrets(step.what)[:100]
            yield f"Of that, {_money(step.dollars)} is for “{name}”. {step.saving}"

    def _saving(self, task: Reminder, cost: float, rules_chars: int) -> str:
        """Returns how the owner can make a job cheaper."""
        if task.creator.role is not Role.OWNER:
            return f"User {task.creator.user_id} can ask the bot to run it less often, and you can pause it."
        small = self._monthly_cost(task.but(model=choices.SMALL), rules_chars)
        or_small = f", or on the small model, which would cost about {_money(small)}" if small < cost else ""
        return f"Ask the bot to run it less often{or_small}."

    def _steps(self) -> Iterator[Step]:
        planner, live = self.planner, store.live()
        rules = len(instructions.read().data) + sum(len(each.text) for each in planner.found.instructions)
        origins, room = {each.origin.partition(":")[2] for each in live}, changes.MOST - len(live)
        misplaced = {each.origin.partition(":")[2]: each for each in live if self._is_under_old_id(each)}
        for job in planner.found.jobs:
            # By its name too, since two homes can number their jobs alike.
            name, content = (job.id, job.name), (job.text, job.schedule.cron, job.schedule.every_seconds)
            if task := misplaced.get(origin := digest(planner.found.system, name)):
                reason = f"An earlier import gave it to user {planner.old_id}, and it stays theirs. "
                yield left(
                    "Jobs", job.name, f"{reason}Send /reminders cancel {task.id}, and ask the bot for a new one."
                )
            elif step := planner.earlier("Jobs", job.name, name, content):
                yield step
            elif origin in origins:
                yield Step("Jobs", job.name, "there", record=planner.record("Jobs", name, content))
            elif room <= 0:
                yield left("Jobs", job.name, f"The bot holds {changes.MOST:,} reminders and tasks at most.")
            else:
                try:
                    yield self._step(
                        job, origin, rules, planner.bring("Jobs", job.name, name, content, list(job.notes))
                    )
                    room -= 1
                except ToolError as error:
                    yield left("Jobs", job.name, str(error).replace("cron_expr:", "Its schedule is not valid:"))

    def _is_under_old_id(self, task: Reminder) -> bool:
        """Returns whether an import without `--me` took one of the owner's jobs for another person's."""
        old_id = self.planner.old_id
        return old_id != self.planner.owner.user_id and old_id in (task.creator.user_id, task.conversation.chat_id)

    def _step(self, job: Job, origin: str, rules_chars: int, step: Step) -> Step:
        notes, planner = step.notes, self.planner
        creator, chat = self._people(job, notes)
        zone = self._zone(job, creator, notes)
        text = planner.without_secrets(job.text)
        if text != job.text:
            notes.append(KEY_REMOVED)
        task = Reminder(
            origin=(IMPORTED if job.is_on else IMPORTED_OFF) + origin,
            conversation=chat,
            creator=creator,
            created_at=int(clock.now()),
            text=text,
            mode="task",
            status="paused",
            due=0,
            zone=zone or creator.timezone or "UTC",
            is_pinned=bool(zone),
            model=self._model(job, notes),
        )
        task = _scheduled(task, job, notes)
        cost = self._monthly_cost(task, rules_chars)
        task, files = self._with_short_text(task, job, notes)
        if len(named := imported_names.with_name(planner.without_secrets(job.title), task.text)) <= MAX_TEXT:
            task = task.but(text=named)
        if not job.is_on:
            notes.append("It was off, so only /reminders resumes it.")
        repeats = f"{times.in_words(task.cron)}, " if task.cron else ""
        where = "" if chat.chat_id == planner.owner.user_id else f", in chat {chat.chat_id}"
        price = f"{_money(cost)} a month" if task.cron else _money(cost)
        step.detail = f"paused; {repeats}next on {times.format_time(task.due, task.zone)}{where}; about {price}"
        step.outcome, step.dollars = "changed" if notes else "brought", cost if job.is_on else 0
        step.saving = self._saving(task, cost, rules_chars) if step.dollars > NOTABLE_DOLLARS else ""
        step.apply = partial(_add, task, files)
        return step

    def _people(self, job: Job, notes: list[str]) -> tuple[Caller, Conversation]:
        """Returns whose rights a job has, and its chat. A member's job never gets the owner's."""
        planner = self.planner
        user_id, chat_id = planner.here(job.user_id), planner.here(job.chat_id)
        chat = group_upgrades.current(Conversation(chat_id=chat_id, thread_id=job.thread_id))
        if user_id != planner.owner.user_id:
            if planner.access.role_of(user_id, chat) is Role.STRANGER:
                raise ToolError(
                    f"It is for user {user_id}, whom the bot does not serve. "
                    "Allow them and import again, or if that is you, add --me."
                )
            member = owner.refreshed(Caller(user_id=user_id, name=str(user_id), role=Role.MEMBER))
            # What a member wrote must not run in the owner's chat, with that chat's memory.
            if chat_id == planner.owner.user_id:
                notes.append(f"User {user_id} set it, so it runs in their chat.")
                chat = Conversation(chat_id=user_id)
            return member, chat
        if not planner.access.serves(chat):
            notes.append(f"It wrote to chat {chat_id}, which the bot does not serve. Here it writes to yours.")
            chat = Conversation(chat_id=user_id)
        return planner.owner, chat

    def _zone(self, job: Job, creator: Caller, notes: list[str]) -> str | None:
        """Returns the zone that a job is pinned to, or None if it follows its creator's."""
        if name := job.schedule.zone or self.planner.found.zone:
            try:
                return find_zone(name).key
            except UnknownZoneError:
                notes.append(f"There is no zone {name}.")
        if job.schedule.cron or job.schedule.local_time:
            notes.append(f"It follows its person's zone, now {creator.timezone or 'UTC'}.")
        return None

    def _model(self, job: Job, notes: list[str]) -> str | None:
        model = choices.parse(re.sub(r"(?<=\d)\.(?=\d)", "-", job.model.rpartition("/")[2]))
        if model and not self.prices.rate(choices.model_id(model)):
            notes.append(f"It runs on the chat's model, and not on {job.model}.")
            return None
        return model

    def _with_short_text(
        self, task: Reminder, job: Job, notes: list[str]
    ) -> tuple[Reminder, dict[MemoryLocation, str]]:
        if len(task.text) <= MAX_TEXT:
            return task, {}
        path = f"{self.planner.found.folder}/jobs/{foreign_skills.slug(job.name) or 'job'}.md"
        if (files := self.memory.reserve(MemoryLocation(task.conversation.scope, path), task.text)) is None:
            raise ToolError(f"Its text is too long for a task. {memories.FULL}")
        paths = ", ".join(each.path for each in files)
        notes.append(f"Its text is too long for a task, and is kept in {paths}.")
        pointer = f"Read {paths} with memory_read, and do what it says."
        text = imported_names.with_name(self.planner.without_secrets(job.name), pointer)
        return task.but(text=text[:MAX_TEXT]), files

    def _monthly_cost(self, task: Reminder, rules_chars: int) -> float:
        """Returns the dollars for a run of two model calls with one tool result, times the runs in an average month."""
        bot, chat = preferences.of_chat(task.conversation.chat_id)
        prompt = int((PROMPT_CHARS + rules_chars + len(task.text)) / CHARS_A_TOKEN)
        model = choices.model_id(task.model) if task.model else chat.model(bot)
        usage = Usage(model=model, cache_write=prompt + RESULT_TOKENS, cache_read=prompt, output=OUTPUT_TOKENS)
        return min(self.prices.cost(usage) / MILLION, task.budget) * _runs_a_month(task)


def _scheduled(task: Reminder, job: Job, notes: list[str]) -> Reminder:
    schedule, now = job.schedule, clock.now()
    if not (schedule.cron or schedule.every_seconds):
        due = (
            times.to_timestamp(datetime.fromisoformat(schedule.local_time), task.zone)
            if schedule.local_time
            else int(schedule.at or 0)
        )
        if due <= now:
            raise ToolError(f"Its time, {times.format_time(due, task.zone)}, has passed.")
        return task.but(due=due)
    cron, differences = schedules.cron_of(schedule, task.zone)
    notes += differences
    if schedule.runs_left and schedule.runs_left < MAX_RUNS:
        runs = takewhile(lambda at: at < LAST_SECOND, times.occurrences(cron, task.zone, now))
        last = max(islice(runs, schedule.runs_left), default=LAST_SECOND)
        notes.append(
            f"Its count of runs left, {schedule.runs_left:,}, becomes an end on {times.format_time(last, task.zone)}."
        )
        task = task.but(until=last)
    return task.but(cron=cron).after(now)


def _runs_a_month(task: Reminder) -> float:
    if not task.cron:
        return 1
    now = clock.now()
    runs = list(
        islice(
            takewhile(lambda at: at < now + DAYS * 86_400, times.occurrences(task.cron, task.zone, now)), SAMPLED_RUNS
        )
    )
    days = (runs[-1] - now) / 86_400 if len(runs) == SAMPLED_RUNS else DAYS
    monthly = max(len(runs), 1) / days * MONTH_DAYS
    return monthly * min((task.until - now) / 86_400 / MONTH_DAYS, 1) if task.until else monthly


def _add(task: Reminder, files: dict[MemoryLocation, str]) -> None:
    memories.save(files)
    store.add(task)


def _money(amount: float) -> str:
    return f"${max(amount, 0.01):,.2f}"
