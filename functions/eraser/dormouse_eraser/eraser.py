"""Takes a request through its preview, the tap and the removal."""

import time

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.forgetting import requests
from dormouse.forgetting.phrases import Phrases
from dormouse.i18n import tr
from dormouse.identity import Role
from dormouse.log import logger
from dormouse.runtime import event_loop
from dormouse.storage import config_table, scopes
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError
from dormouse.telegram.pieces import Piece
from dormouse_eraser import chat_messages, passes, stored_request, wording
from dormouse_eraser.reach import Reach
from dormouse_eraser.search import Search
from dormouse_eraser.stored_request import StoredRequest
from dormouse_eraser.stores import journals

MAX_FAILURES = 8
MAX_PASSES = 6
MEMBERS_MAX_A_DAY = 20
SLOW_SECONDS = 8
SETTLE_SECONDS = 45
"""How long it waits for an interrupted turn to be taken over, before it leaves the rest to the sweep."""


class Eraser:
    """One invocation's work on one request."""

    def __init__(self, stored: StoredRequest) -> None:
        self._stored, self._request, self._progress = stored, stored.request, stored.progress
        self._reach = Reach(stored.request, stored.progress, config_table.read(Access, ACCESS).owner_id)
        self._search = Search(stored, self._reach, Phrases(stored.request.texts))

    def advance(self) -> None:
        """Does what the request is ready for, and then closes or releases it."""
        if self._stored.failures >= MAX_FAILURES:
            logger.error("Gave up on a request to forget", request=self._request.id)
            self._end(Piece(text=tr(wording.FAILED)))
        elif self._progress.phase == "preview":
            self._preview()
        elif self._progress.phase == "shown":
            self._act_on_tap()
        else:
            self._remove()

    def _preview(self) -> None:
        progress, caller = self._progress, self._request.caller
        if not progress.began:
            if caller.role is not Role.OWNER and stored_request.count_recent(caller.user_id) > MEMBERS_MAX_A_DAY:
                return self._end(Piece(text=tr(wording.TOO_MANY)))
            known = {*scopes.known("messages"), *scopes.known("memory")} if self._reach.is_owners_chat else set()
            progress.began, progress.groups = clock.now(), sorted(scope for scope in known if scope < 0)
        passes.run(self._search, self._during_preview)
        if not progress.counts and not progress.in_groups:
            return self._end(wording.nothing_found(self._reach))
        progress.message_id = self._send(wording.preview(self._reach))
        progress.phase, progress.samples = "shown", []
        self._stored.open_until = int(clock.now()) + requests.OPEN_SECONDS
        return self._wait_for_tap()

    def _during_preview(self) -> None:
        if not self._progress.has_said_wait and clock.now() - self._progress.began > SLOW_SECONDS:
            self._progress.has_said_wait = True
            chat_messages.if_possible(bot.send(self._request.conversation, Piece(text=tr(wording.LOOKING))))
        self._stored.save_if_due()

    def _wait_for_tap(self) -> None:
        self._stored.release(for_seconds=self._stored.open_until - int(clock.now()))
        if requests.choice_for(self._request.id):  # Its own wake-up may have found the request held.
            requests.wake(self._request.id)

    def _act_on_tap(self) -> None:
        progress, choice = self._progress, requests.choice_for(self._request.id)
        if choice is None and clock.now() < self._stored.open_until:
            return self._wait_for_tap()
        if choice in (None, "cancel"):
            chat_messages.replace_preview(self._request, progress, wording.CLOSED)
            return stored_request.close(self._request.id)
        chat_messages.replace_preview(self._request, progress, wording.WORKING)
        progress.phase, progress.groups = "removal", progress.groups if choice == "groups" else []
        progress.last_began, progress.began = progress.began, clock.now()
        self._stored.save()
        return self._remove()

    def _remove(self) -> None:
        """Makes passes until one finds nothing, since a turn or a task may write the text again during one."""
        progress = self._progress
        progress.has_changed |= self._stored.failures > 0  # What a crashed invocation found was not saved.
        while True:
            if progress.store == 0 and not progress.cursor and not self._have_turns_settled():
                return self._stored.release()
            passes.run(self._search, self._stored.save_if_due)
            is_complete = progress.passes > 0 and not progress.has_changed and not progress.interrupted
            if is_complete or progress.passes >= MAX_PASSES:
                break
            progress.passes, progress.has_changed = progress.passes + 1, False
            progress.last_began, progress.began = progress.began, clock.now()
            self._stored.save()
        chat_messages.delete_command(self._request)
        return self._end(wording.done(self._reach, is_complete=is_complete))

    def _have_turns_settled(self) -> bool:
        give_up_at = clock.now() + SETTLE_SECONDS
        while not journals.have_settled(self._search):
            if clock.now() > give_up_at:
                return False
            time.sleep(journals.POLL_SECONDS)
        return True

    def _end(self, last_word: Piece) -> None:
        self._send(last_word)
        stored_request.close(self._request.id)

    def _send(self, piece: Piece) -> int | None:
        try:
            return event_loop.run(bot.send(self._request.conversation, piece))
        except RefusedError as error:
            logger.warning("Telegram refused a message of the eraser's", reason=str(error))
            return None
