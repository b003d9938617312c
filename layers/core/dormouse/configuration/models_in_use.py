"""Lists the models that the bot is set to use."""

from dormouse.agents.profiles import PROFILES, Profiles
from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.event_sources import SOURCES, Sources
from dormouse.configuration.preferences import GENERAL, BotPreferences, ChatPreferences
from dormouse.llm import choices
from dormouse.storage import config_table


def listed() -> list[str]:
    """Returns the ids of the bot's model, the cheap one, and those of allowed chats, event sources and profiles."""
    documents = config_table.Snapshot(ACCESS, GENERAL, SOURCES, PROFILES)
    access = documents.read(Access, ACCESS)
    chats = _chats([access.owner_id or 0, *access.allowed])
    chats += _chats([chat.upgraded_to for chat in chats if chat.upgraded_to])
    names = [
        documents.read(BotPreferences, GENERAL).model,
        choices.SMALL,
        *(chat.chosen_model for chat in chats if not chat.upgraded_to),
        *(source.model for source in documents.read(Sources, SOURCES).by_name.values()),
        *(choices.parse(each.model or "") for each in documents.read(Profiles, PROFILES).by_name.values()),
    ]
    return list(dict.fromkeys(choices.model_id(name) for name in names if name))


def _chats(ids: list[int]) -> list[ChatPreferences]:
    documents = config_table.Snapshot(*map(preferences.chat_id, ids))
    return [documents.read(ChatPreferences, preferences.chat_id(id_)) for id_ in ids]
