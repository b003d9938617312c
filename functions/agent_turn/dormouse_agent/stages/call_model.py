"""The stage that calls the model."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from dormouse import clock
from dormouse.i18n import tr, tr_plural, translatable
from dormouse.messaging.entry import InboxEntry
from dormouse_agent.turn import model_delays, model_outcomes
from dormouse_agent.turn.cache_policy import LONG_MARKER, RENEW_AFTER, SHORT_SECONDS, ending_with
from dormouse_agent.turn.job_output import SERVICE_FAILURE
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.markup import notice
from dormouse_agent.turn.ports import Channel, DelayedError, Model, ModelError, PartialResponse, TurnConfig
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Message, Note, Step, Stretch, Turn

MODEL_SECONDS = 240
MAX_ANSWERS = 40
MAX_FAILED_ROUNDS = 5
MAX_SAVING_ANSWERS = 4
MAX_RESTARTS = 5

TOO_MANY_FAILURES = translatable(
    "My tools failed several times in a row, so I stopped. Ask me what went wrong, or try another way."
)


@dataclass
class CallModel:
    """Calls the model for the open turn, or ends the turn if it has reached a limit."""

    model: Model
    chore_model: Model
    channel: Channel
    config: TurnConfig
    _has_output: bool = False
    _restarts: int = 0

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        turn, stretch = state.turn, state.stretch
        if not turn or not stretch:
            return None
        if turn.is_saving and (turn.answers >= MAX_SAVING_ANSWERS or turn.silenced):
            return Work.record(Note(reason="saved enough", ends_turn=True))
        if turn.silenced:
            return Work.record(Note(reason="stay_silent", ends_turn=True))
        if turn.answers >= ((state.job and state.job.steps) or MAX_ANSWERS):
            return Work.record(model_outcomes.give_up("step limit", _too_many_steps(turn.answers)))
        if turn.failed_rounds >= MAX_FAILED_ROUNDS:
            reason = SERVICE_FAILURE if turn.has_failed_service else "failure limit"
            return Work.record(model_outcomes.give_up(reason, tr(TOO_MANY_FAILURES)))
        if (remaining := turn.retry_at - clock.now()) > 0:
            if turn.delay:
                raise DelayedError(turn.delay, turn.delay_detail, turn.retry_at)
            return Work.pause(remaining)
        if turn.is_saving:
            return Work(partial(self._save, state, stretch), MODEL_SECONDS)
        self._has_output = False
        return Work(partial(self._answer, state, turn, stretch), MODEL_SECONDS, self._restarts_for)

    def _restarts_for(self, entry: InboxEntry) -> bool:
        """Returns whether to drop the model call for this entry.

        A second message that comes before any output gets one answer with the first.
        """
        restarts = entry.kind in ("message", "edit") and not self._has_output and self._restarts < MAX_RESTARTS
        if restarts:
            self._restarts += 1
        return restarts

    async def _answer(self, state: State, turn: Turn, stretch: Stretch) -> AsyncIterator[Step]:
        def watch(so_far: PartialResponse) -> None:
            self._has_output = so_far.has_output
            if any(" ".join(said.split()).startswith(" ".join(so_far.text.split())) for said in turn.said):
                so_far = replace(so_far, text="")  # A repeat is not sent, and its draft would stay for half a minute.
            if turn.awaited or so_far.text:
                self.channel.show_partial(so_far)

        if turn.awaited and not turn.delay:
            self.channel.show_busy(turn.began)
        # The note joins the history only with an answer, so that a day of retries adds nothing to the journal.
        note = model_delays.late_note(turn, now := clock.now())
        asked = self._with_cache_lifetime(state, stretch).model_copy(update={"effort": stretch.effort_in(turn)})
        try:
            response = await self.model.answer(asked, _with_note(state.history.messages, note), watch, MODEL_SECONDS)
            answer = model_outcomes.on_response(response, turn).model_copy(update={"asked_at": now})
        except ModelError as error:
            yield _on_failure(model_outcomes.with_model_named(error, stretch.model, state.job), state, turn, asked)
            return
        self._restarts = 0
        if note:
            yield Note(reason="late", note=note)
        yield answer

    def _with_cache_lifetime(self, state: State, stretch: Stretch) -> Stretch:
        """Returns the stretch for the next request: with the 1-hour cache only if that is expected to pay."""
        short, job = stretch.without("long caching"), state.job
        if job is None:
            policy = self.config.cache_policy(stretch.model, state.rhythm)
            return stretch if policy.prefers_long_cache(state.cache, state.history.size.tokens, clock.now()) else short
        runs_again_soon = job.repeats_in and not job.check and SHORT_SECONDS <= job.repeats_in <= RENEW_AFTER
        if runs_again_soon and {"caching", "long caching"} <= set(stretch.features):
            # The next run begins with the same tools and system prompt, but not with these messages.
            return short.model_copy(update={"system": ending_with(stretch.system, LONG_MARKER)})
        return short

    async def _save(self, state: State, stretch: Stretch) -> AsyncIterator[Step]:
        """Calls the model in the first half of a compaction, in which it saves to memory.

        Within a turn it also writes down its own unfinished work, which is no chore.
        """
        model = self.model if state.compaction and state.compaction.turn else self.chore_model
        try:
            yield model_outcomes.on_compaction_response(
                await model.answer(
                    stretch.without("long caching"), state.history.messages, lambda _: None, MODEL_SECONDS
                )
            )
        except ModelError:
            yield Note(reason="could not save", ends_turn=True)


def _too_many_steps(count: int) -> str:
    return tr_plural(
        'I have taken {count} step without finishing, so I paused. Say "go on" and I will.',
        'I have taken {count} steps without finishing, so I paused. Say "go on" and I will.',
        count,
    )


def _with_note(messages: list[Message], note: str | None) -> list[Message]:
    if note is None:
        return messages
    *earlier, last = messages
    return [*earlier, Message(role="user", content=[*last["content"], notice(note)])]


def _on_failure(error: ModelError, state: State, turn: Turn, stretch: Stretch) -> Step:
    """Returns the step for a failed call. Raises `DelayedError` if the turn only goes on waiting."""
    delayed = model_delays.delay_for(error, turn, state.job, clock.now())
    if delayed and turn.delay:
        raise DelayedError(delayed.cause, delayed.detail, delayed.retry_at)
    return delayed or model_outcomes.on_error(error, turn, stretch, clock.now())
