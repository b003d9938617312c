"""Chooses things to say to the bot, among those that work for one person in one chat."""

from dataclasses import dataclass

from dormouse.configuration import features
from dormouse.configuration.features import Features
from dormouse.i18n import tr, translatable


@dataclass(frozen=True)
class Example:
    """Something to say, and the tool that it needs."""

    text: str
    tool: str
    group: str | None = None
    is_for_members: bool = True


EXAMPLES = (
    Example(translatable("“Remind me on Friday at 9 to call the vet.”"), "reminder_set"),
    Example(translatable("“What's on in town this weekend?”"), "web_search"),
    Example(translatable("“Remember that I'm allergic to walnuts.”"), "memory_write"),
    Example(translatable("“What's the notice period?”, with a PDF or a photo"), "telegram_read_attachment"),
    Example(translatable("“Every morning at 7, send me a word to learn.”"), "reminder_set"),
    Example(translatable("“I'm in Tokyo until the 20th.”"), "settings_set"),
    Example(translatable("“Write a script that finds primes, and run it.”"), "bash", "bash", is_for_members=False),
    Example(translatable("“How do I connect my calendar?”"), "skill_read"),
)


def listed(available: Features, most: int = len(EXAMPLES)) -> list[str]:
    """Returns the first examples that work, each as a line of a list."""
    allowed = [each for each in EXAMPLES if each.is_for_members or available.is_for_owner]
    return [f"• {tr(each.text)}" for each in allowed if available.has(each.tool, each.group)][:most]


def greeting() -> str:
    if features.can_hear():
        return tr(
            "I'm Dormouse, your assistant. Write or speak to me as you would to a person, or send a photo or a file."
        )
    return tr("I'm Dormouse, your assistant. Write to me as you would to a person, or send a photo or a file.")
