"""Copies the files of skills into the workspace, before a command that names them."""

import io
import zipfile

from dormouse.sdk import CallContext, ToolError
from dormouse.tools.handover import SKILL_FOLDERS
from dormouse_tools.workspace import text_files
from dormouse_tools.workspace.disk import transfer
from dormouse_tools.workspace.disk.paths import WorkspaceFiles

MAX_BYTES = 10 * 2**20


def copy_in(context: CallContext, files: WorkspaceFiles) -> None:
    """Writes each file that is missing or differs. What a script has added beside them stays."""
    for skill in context.handover.skills:
        if not transfer.download(skill.url, packed := io.BytesIO(), MAX_BYTES):
            raise ToolError(f"The files of the skill {skill.path} could not be read. It is safe to call again.")
        with zipfile.ZipFile(packed) as archive:
            for name in archive.namelist():
                path, data = (
                    files.resolve_to_change(f"{SKILL_FOLDERS}{skill.path}/{name}", "command"),
                    archive.read(name),
                )
                if is_program := data.startswith(b"#!"):
                    data = data.replace(b"\r\n", b"\n")  # No shell runs a script that was saved on Windows.
                if path.is_dir():
                    raise ToolError(f"command: {files.name(path)} is a folder, where the skill has a file. Delete it.")
                if not path.is_file() or path.read_bytes() != data:
                    text_files.save(path, data)
                    path.chmod(0o755 if is_program else 0o644)
