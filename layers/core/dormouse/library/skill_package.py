"""A skill on its way to being installed, as the function that opens it returns it and the bucket holds it."""

import base64

from pydantic import Field

from dormouse.identity import Record

OPENER = "dormouse_open_skill"
MAX_ARCHIVE_BYTES = 20 * 2**20
"""What Telegram lets a bot fetch."""


class SkillPackage(Record):
    """The files of one skill, or else the names of the several that a link or an archive holds."""

    folder_name: str = ""
    files: dict[str, str] = Field(default_factory=dict, repr=False)
    """Each file in base64, by its path."""
    left_out: tuple[str, ...] = ()
    """The paths of its links and credential files."""
    choices: tuple[str, ...] = ()
    replaces: int = 0
    """The version of the owner's skill that the preview said it would replace."""

    def decoded(self) -> dict[str, bytes]:
        return {path: base64.b64decode(data) for path, data in self.files.items()}
