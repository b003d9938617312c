"""The library, which stores the owner's instructions and skills."""

from dormouse.library.documents import LibraryError, StaleError
from dormouse.library.prompt_content import PromptContent, SkillSummary, for_prompt, invoked_by

__all__ = ["LibraryError", "PromptContent", "SkillSummary", "StaleError", "for_prompt", "invoked_by"]
