"""Names what a folder holds that `push` does not read, as when it is another assistant's home."""

from dormouse.library import instructions
from dormouse_cli.home.folder import Folder, is_ignored

READ_FOLDERS = ("skills", "memories", "hooks")
MAX_NAMED = 8
ADVICE = "To move in from OpenClaw, Hermes or hamroh, use `dormouse import`."


def remark(folder: Folder, read_files: set[str]) -> str | None:
    """Returns a remark on the files and folders that are not pushed, or None if there are none."""
    prompts = folder.root / "prompts"
    try:
        paths = [*folder.root.iterdir(), *(prompts.iterdir() if prompts.is_dir() else ())]
    except OSError:
        return None
    known = {*READ_FOLDERS, *read_files, "prompts", instructions.FILE}
    relative = {each.relative_to(folder.root).as_posix(): each for each in paths if not is_ignored(each.name)}
    names = sorted(name + ("/" if each.is_dir() else "") for name, each in relative.items() if name not in known)
    if not names:
        return None
    more = f" and {len(names) - MAX_NAMED:,} more" if len(names) > MAX_NAMED else ""
    listed = "".join(each if each.isprintable() else "?" for each in ", ".join(names[:MAX_NAMED]))
    return f"Ignored, since push does not read them: {listed}{more}. {ADVICE}"
