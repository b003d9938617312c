"""`prompts/project.md` and `skills/`: the owner's instructions and skills."""

from collections.abc import Mapping

from dormouse.library import StaleError, instructions, skill_format, skills
from dormouse_cli.home.folder import Folder, HomeError
from dormouse_cli.home.part import ChangedError, Part, Unit, digest_of


class InstructionsPart(Part):
    """Syncs `prompts/project.md` with the stored instructions."""

    def in_folder(self, folder: Folder) -> dict[str, Unit]:
        if (data := folder.read(instructions.FILE, instructions.MAX_BYTES)) is None:
            return {}
        instructions.check(data)
        return {instructions.FILE: Unit(digest_of(data), {instructions.FILE: data}, data)}

    def in_bot(self) -> dict[str, Unit]:
        stored = instructions.read()
        return {
            instructions.FILE: Unit(
                digest_of(stored.data), {instructions.FILE: stored.data}, stored.data, stored.version
            )
        }

    def is_blank(self, unit: Unit) -> bool:
        return not unit.value

    def put(self, name: str, new: Unit | None, old: Unit | None) -> None:
        try:
            instructions.write(new.value if new else b"", old.version if old else 0)
        except StaleError:
            raise ChangedError from None


class SkillsPart(Part):
    """Syncs `skills/`, with one unit for each skill's folder."""

    def __init__(self) -> None:
        self._warnings: list[str] = []

    def finish(self, folder: Folder) -> list[str]:
        return self._warnings

    def in_folder(self, folder: Folder) -> dict[str, Unit]:
        found: dict[str, dict[str, bytes]] = {}
        for path in folder.walk("skills"):
            name, _, inner = path.removeprefix("skills/").partition("/")
            if inner:  # A file beside the folders, such as a README, is no skill.
                found.setdefault(name, {})[inner] = folder.read(path, skill_format.MAX_FOLDER_BYTES) or b""
                if sum(map(len, found[name].values())) > skill_format.MAX_FOLDER_BYTES:
                    break  # Read no more: the check below refuses it as too large.
        return {
            f"skills/{name}": _skill_unit(name, files, value=skill_format.check(name, files))
            for name, files in found.items()
        }

    def in_bot(self) -> dict[str, Unit]:
        stored = {name: skill for name in skills.versions() if (skill := skills.read(name))}
        return {
            f"skills/{name}": _skill_unit(name, skill.files(), version=skill.version) for name, skill in stored.items()
        }

    def check_can_store(self, units: Mapping[str, Unit]) -> None:
        if len(units) > skills.MAX_SKILLS:
            raise HomeError(f"skills: the bot would have {len(units):,}, over the limit of {skills.MAX_SKILLS}.")

    def put(self, name: str, new: Unit | None, old: Unit | None) -> None:
        expected = old.version if old else 0
        try:
            if new:
                skills.write(new.value, expected)
                self._warnings += [f"{name}: {warning}" for warning in new.value.warnings]
            else:
                skills.remove(name.removeprefix("skills/"), expected)
        except StaleError:
            raise ChangedError from None


def _skill_unit(name: str, files: Mapping[str, bytes], value: skills.Folder | None = None, version: int = 0) -> Unit:
    return Unit(digest_of(files), {f"skills/{name}/{path}": data for path, data in files.items()}, value, version)
