"""One conversation that calls every tool. It runs on the local stack, and on the stack that SAM deployed."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module

from dormouse_cli.local.telegram.people import Person
from tests.support import tool_calls
from tests.support.harness import newest_button
from tests.support.model import Model, say
from tests.support.site import Site


@dataclass
class EveryToolCheck:
    """Has the scripted model call every tool, and checks each result. The calls are in `tool_calls`."""

    model: Model
    owner: Person
    deliver: Callable
    """`deliver(update, until)` delivers an update, and returns once the bot has sent a text that holds `until`."""
    put_object: Callable
    site: Site
    invoke: Callable
    """`invoke(function, event)` returns the answer of one of the stack's functions."""
    called: set = field(default_factory=set)

    def call(self, use, words, *side_replies):
        """Has the model make this call, whose result must hold `words`, and returns the result.

        `side_replies` answer the tool's own requests to the model.
        """
        self.model.will(use, *side_replies, "Next")
        self.deliver(self.owner.say("Go on"), "Next")
        [result] = self.model.requests[-1].results
        assert words in result, f"{use.name}: {result}"
        self.called.add(use.name)
        return result

    def call_in_order(self, *steps):
        """Has the model make several calls in one reply, which is quicker. Each step is a call and its words."""
        self.model.will(say(*(use for use, _ in steps)), "Next")
        self.deliver(self.owner.say("Go on"), "Next")
        for (use, words), result in zip(steps, self.model.requests[-1].results, strict=True):
            assert words in result, f"{use.name}: {result}"
            self.called.add(use.name)

    def put_file(self, path, data):
        """Stores a file among those of the owner's chat."""
        self.put_object(f"chats/{self.owner.id}/{path}", data)

    def approve(self, use, words, card="May I do this?"):
        """Has the model make a call that asks even under /yolo, approves it, and looks for `words`."""
        self.model.will(use)
        self.deliver(self.owner.say("Go on"), card)
        message, key = newest_button(self.owner.telegram_state.messages[self.owner.id].values(), "Approve")
        self.model.will("Next")
        self.deliver(self.owner.press(message, key["callback_data"]), "Next")
        assert words in self.model.requests[-1].text
        self.called.add(use.name)

    def run(self):
        """Makes the calls of every module in `tool_calls`, and fails if a tool was left out."""
        self.deliver(self.owner.say("/yolo on"), "YOLO is on")
        for module in pkgutil.iter_modules(tool_calls.__path__, f"{tool_calls.__name__}."):
            self.deliver(self.owner.say("/new"), "Fresh start")  # Otherwise it would grow into a compaction.
            import_module(module.name).call_tools(self)
        missing = {tool["name"] for each in self.model.requests for tool in each.get("tools", [])} - self.called
        assert not missing, f"Add a call under tests/support/tool_calls/ for {', '.join(sorted(missing))}."
