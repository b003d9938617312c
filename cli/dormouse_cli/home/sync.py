"""Pushes and pulls: one comparison of the folder, the bot and the sync state, carried out in either direction."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dormouse.tools.wire import ToolError
from dormouse_cli.home import ignored
from dormouse_cli.home.access import AccessPart
from dormouse_cli.home.agents import AgentsPart
from dormouse_cli.home.channels import ChannelsPart
from dormouse_cli.home.document import DocumentPart
from dormouse_cli.home.folder import Folder, HomeError
from dormouse_cli.home.hooks import FILE as HOOKS_FILE
from dormouse_cli.home.hooks import HooksPart
from dormouse_cli.home.library import InstructionsPart, SkillsPart
from dormouse_cli.home.memories import MemoriesPart
from dormouse_cli.home.part import ChangedError, Part, Unit
from dormouse_cli.home.permissions import PermissionsPart
from dormouse_cli.home.plugins import PluginsPart
from dormouse_cli.home.prices import PricesPart
from dormouse_cli.home.reminders import RemindersPart
from dormouse_cli.home.retention import RetentionPart
from dormouse_cli.home.sync_state import SyncState
from dormouse_cli.home.web import WebPart

PARTS: tuple[type[Part], ...] = (
    InstructionsPart,
    SkillsPart,
    MemoriesPart,
    PluginsPart,
    AccessPart,
    PermissionsPart,
    PricesPart,
    WebPart,
    ChannelsPart,
    HooksPart,
    RemindersPart,
    AgentsPart,
    RetentionPart,
)
MAX_NAMED = 20


class ConflictsError(HomeError):
    """The owner must decide: something has changed both in the folder and in the bot, or a push would delete data."""


@dataclass(frozen=True)
class UnitPair:
    """One unit as the folder has it and as the bot has it. None is a side that lacks it."""

    part: Part
    name: str
    local: Unit | None
    stored: Unit | None

    def digest(self, unit: Unit | None) -> str | None:
        """Returns a unit's digest, or None if it is missing or blank."""
        return unit.digest if unit and not self.part.is_blank(unit) else None


@dataclass(frozen=True)
class Sync:
    """One push or pull of a home folder. Run it while attached to a stack."""

    root: Path
    pushes: bool
    force: bool = False
    prune: bool = False
    dry_run: bool = False
    confirm: Callable[[], bool] = lambda: False
    """Asks the owner whether to go on, once they have been told what a push deletes."""

    def run(self) -> Iterator[str]:
        """Makes the changes, and yields lines for the owner as it goes."""
        folder, parts = Folder(self.root), [kind() for kind in PARTS]
        state = SyncState(folder)
        known = {HOOKS_FILE, *(each.file for each in parts if isinstance(each, DocumentPart))}
        about_ignored = ignored.remark(folder, known) if self.pushes else None
        try:
            pairs = [pair for part in parts for pair in _compare(part, folder)]
        except HomeError as error:
            if self.pushes:
                raise HomeError("\n".join(filter(None, (error.message, about_ignored)))) from None
            raise HomeError(f"{error.message}\nMend it, or delete it, and pull again.") from None
        changes, remarks = self._plan(pairs, state)
        if self.pushes:
            for part in parts:
                after = ((p.name, p.local if p.name in changes else p.stored) for p in pairs if p.part is part)
                part.check_can_store({name: unit for name, unit in after if unit})
            yield from self._confirm_losses(changes)
        try:
            # What shrinks goes first, so that there is room for what grows.
            for pair in sorted(changes.values(), key=self._growth):
                yield self._apply(pair, folder, state)
        finally:
            if not self.dry_run:
                state.save()
        if self.pushes and not self.dry_run:
            remarks += [remark for part in parts for remark in part.finish(folder)]
        yield from remarks
        if not changes and not remarks:
            yield f"Nothing to {'push' if self.pushes else 'pull'}."
        yield from filter(None, [*(part.left_out(pushes=self.pushes) for part in parts), about_ignored])

    def _confirm_losses(self, changes: dict[str, UnitPair]) -> Iterator[str]:
        """Yields what these changes would have the bot delete, and raises unless the owner agrees."""
        losses = [loss for pair in changes.values() if (loss := pair.part.loss(pair.local, pair.stored))]
        yield from losses
        if losses and not self.dry_run and not self.confirm():
            raise ConflictsError("Nothing was changed. `dormouse push --yes` agrees to the deletion.")

    def _source_and_target(self, pair: UnitPair) -> tuple[Unit | None, Unit | None]:
        return (pair.local, pair.stored) if self.pushes else (pair.stored, pair.local)

    def _growth(self, pair: UnitPair) -> int:
        """Returns how many bytes a change adds to its target."""
        source, target = (sum(map(len, unit.files.values())) if unit else 0 for unit in self._source_and_target(pair))
        return source - target

    def _plan(self, pairs: list[UnitPair], state: SyncState) -> tuple[dict[str, UnitPair], list[str]]:
        """Returns the changes to make, by name, and remarks on what is left alone. Raises if there are conflicts."""
        here, there, other = ("folder", "bot", "pull") if self.pushes else ("bot", "folder", "push")
        changes, remarks, conflicts = {}, [], []
        for pair in pairs:
            units, last_synced = self._source_and_target(pair), state.digests.get(pair.name)
            source, target = map(pair.digest, units)
            if source == target:
                _record_synced(state, pair.name, source)
            elif units[0] is None and last_synced is None:
                continue
            elif units[0] is None and not self.prune:
                remarks.append(f"{pair.name} is gone from the {here}. --prune removes it from the {there} too.")
            elif target == last_synced or self.force:
                changes[pair.name] = pair
            elif source == last_synced and units[1] is None:
                advice = f"`dormouse {other} --prune` removes it here, and --force brings it back."
                remarks.append(f"{pair.name} was removed from the {there}. {advice}")
            elif source == last_synced:
                advice = f"`dormouse {other}` keeps that change, and --force undoes it."
                remarks.append(f"{pair.name} has changed only in the {there}. {advice}")
            else:
                conflicts.append(pair.name)
        if conflicts:
            named = conflicts[:MAX_NAMED]
            if len(conflicts) > MAX_NAMED:
                named.append(f"and {len(conflicts) - MAX_NAMED:,} more")
            raise ConflictsError(
                "Nothing was changed, since these have changed both in the folder and in the bot:\n  "
                + "\n  ".join(named)
                + f"\nPull into an empty folder to compare. With --force, the {here}'s version wins."
            )
        return changes, remarks

    def _apply(self, pair: UnitPair, folder: Folder, state: SyncState) -> str:
        """Makes one change, unless this is a dry run. Returns a line that says what happened."""
        source, target = self._source_and_target(pair)
        verb = _verb(pair, source, target)
        if not self.pushes and source:
            new = source.files.keys() - (target.files if target else ())
            if reason := next(filter(None, map(folder.reason_not_to_write, new)), None):
                return f"Left out {pair.name}: {reason}. Have the bot rename it."
        if self.dry_run:
            return f"Would {verb} {pair.name}"
        if not self.pushes:
            _write(folder, source, target)
        else:
            try:
                pair.part.put(pair.name, source, target)
            except ChangedError:
                raise ConflictsError(f"The bot has just changed {pair.name}, so the push stopped here.") from None
            except ToolError as error:
                raise HomeError(f"{pair.name}: {error}") from None
        _record_synced(state, pair.name, pair.digest(source))
        return f"{verb.title().removesuffix('e')}ed {pair.name}"


def _compare(part: Part, folder: Folder) -> list[UnitPair]:
    try:
        local = part.in_folder(folder)
    except ToolError as error:
        raise HomeError(str(error)) from None
    stored = part.in_bot()
    return [UnitPair(part, name, local.get(name), stored.get(name)) for name in sorted({*local, *stored})]


def _verb(pair: UnitPair, source: Unit | None, target: Unit | None) -> str:
    """Returns the word for what a change does to its target."""
    if source is None:
        return "remove"
    return "change" if pair.digest(target) else "add"


def _record_synced(state: SyncState, name: str, digest: str | None) -> None:
    """Records the digest that the folder and the bot both have."""
    if digest:
        state.digests[name] = digest
    else:
        state.digests.pop(name, None)


def _write(folder: Folder, new: Unit | None, old: Unit | None) -> None:
    wanted, present = new.files if new else {}, old.files if old else {}
    for path in present.keys() - wanted.keys():
        folder.remove(path)
    for path, data in wanted.items():
        if present.get(path) != data:
            folder.write(path, data)
