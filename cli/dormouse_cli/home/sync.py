"""Pushing and pulling: one comparison of folder, bot and ledger, carried out in either direction."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dormouse.tools.wire import ToolError
from dormouse_cli.home.access import AccessPart
from dormouse_cli.home.agents import AgentsPart
from dormouse_cli.home.channels import ChannelsPart
from dormouse_cli.home.folder import Folder, HomeError
from dormouse_cli.home.hooks import HooksPart
from dormouse_cli.home.library import InstructionsPart, SkillsPart
from dormouse_cli.home.memories import MemoriesPart
from dormouse_cli.home.part import ChangedError, Part, Unit
from dormouse_cli.home.permissions import PermissionsPart
from dormouse_cli.home.plugins import PluginsPart
from dormouse_cli.home.prices import PricesPart
from dormouse_cli.home.reminders import RemindersPart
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
)
MAX_NAMED = 20


class ConflictsError(HomeError):
    pass


@dataclass(frozen=True)
class Pair:
    part: Part
    name: str
    local: Unit | None
    held: Unit | None

    def digest(self, unit: Unit | None) -> str | None:
        return unit.digest if unit and not self.part.is_blank(unit) else None


@dataclass(frozen=True)
class Sync:
    """Call it while attached to a stack. Each method yields lines for the owner as it goes."""

    root: Path
    pushes: bool
    force: bool = False
    prune: bool = False
    dry_run: bool = False

    def run(self) -> Iterator[str]:
        folder, parts = Folder(self.root), [kind() for kind in PARTS]
        ledger = SyncState(folder)
        try:
            pairs = [pair for part in parts for pair in _compare(part, folder)]
        except HomeError as error:
            raise (
                error if self.pushes else HomeError(f"{error.message}\nMend it, or delete it, and pull again.")
            ) from None
        changes, remarks = self._plan(pairs, ledger)
        if self.pushes:
            for part in parts:
                after = ((p.name, p.local if p.name in changes else p.held) for p in pairs if p.part is part)
                part.check_room({name: unit for name, unit in after if unit})
        try:
            # What shrinks goes first, so that there is room for what grows.
            for pair in sorted(changes.values(), key=self._growth):
                yield self._carry(pair, folder, ledger)
        finally:
            if not self.dry_run:
                ledger.save()
        if self.pushes and not self.dry_run:
            remarks += [remark for part in parts for remark in part.finish(folder)]
        yield from remarks
        if not changes and not remarks:
            yield f"Nothing to {'push' if self.pushes else 'pull'}."

    def _ends(self, pair: Pair) -> tuple[Unit | None, Unit | None]:
        return (pair.local, pair.held) if self.pushes else (pair.held, pair.local)

    def _growth(self, pair: Pair) -> int:
        source, target = (sum(map(len, unit.files.values())) if unit else 0 for unit in self._ends(pair))
        return source - target

    def _plan(self, pairs: list[Pair], ledger: SyncState) -> tuple[dict[str, Pair], list[str]]:
        here, there, other = ("folder", "bot", "pull") if self.pushes else ("bot", "folder", "push")
        changes, remarks, conflicts = {}, [], []
        for pair in pairs:
            ends, agreed = self._ends(pair), ledger.digests.get(pair.name)
            source, target = map(pair.digest, ends)
            if source == target:
                _agree(ledger, pair.name, source)
            elif ends[0] is None and agreed is None:
                continue
            elif ends[0] is None and not self.prune:
                remarks.append(f"{pair.name} is gone from the {here}. --prune removes it from the {there} too.")
            elif target == agreed or self.force:
                changes[pair.name] = pair
            elif source == agreed and ends[1] is None:
                way = f"`dormouse {other} --prune` removes it here, and --force brings it back."
                remarks.append(f"{pair.name} was removed from the {there}. {way}")
            elif source == agreed:
                way = f"`dormouse {other}` keeps that change, and --force undoes it."
                remarks.append(f"{pair.name} has changed only in the {there}. {way}")
            else:
                conflicts.append(pair.name)
        if conflicts:
            more = [f"and {len(conflicts) - MAX_NAMED:,} more"] * (len(conflicts) > MAX_NAMED)
            raise ConflictsError(
                "Nothing was changed, since these have changed both in the folder and in the bot:\n  "
                + "\n  ".join([*conflicts[:MAX_NAMED], *more])
                + f"\nPull into an empty folder to compare. With --force, the {here}'s version wins."
            )
        return changes, remarks

    def _carry(self, pair: Pair, folder: Folder, ledger: SyncState) -> str:
        source, target = self._ends(pair)
        verb = "remove" if source is None else "change" if pair.digest(target) else "add"
        if not self.pushes and source:
            new = source.files.keys() - (target.files if target else ())
            if obstacle := next(filter(None, map(folder.obstacle_to, new)), None):
                return f"Left out {pair.name}: {obstacle}. Have the bot rename it."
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
        _agree(ledger, pair.name, pair.digest(source))
        return f"{verb.title().removesuffix('e')}ed {pair.name}"


def _compare(part: Part, folder: Folder) -> list[Pair]:
    try:
        local = part.in_folder(folder)
    except ToolError as error:
        raise HomeError(str(error)) from None
    held = part.in_bot()
    return [Pair(part, name, local.get(name), held.get(name)) for name in sorted({*local, *held})]


def _agree(ledger: SyncState, name: str, digest: str | None) -> None:
    if digest:
        ledger.digests[name] = digest
    else:
        ledger.digests.pop(name, None)


def _write(folder: Folder, new: Unit | None, old: Unit | None) -> None:
    wanted, present = new.files if new else {}, old.files if old else {}
    for path in present.keys() - wanted.keys():
        folder.remove(path)
    for path, data in wanted.items():
        if present.get(path) != data:
            folder.write(path, data)
