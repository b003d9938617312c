"""Carrying out one order, if this computer offers it."""

import base64
import io
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

from dormouse.nodes.protocol import MAX_FILE_BYTES, NodeCommand, NodeResult
from dormouse.runtime import subprocesses
from dormouse.text import well_formed
from dormouse.tools.wire import ToolError
from dormouse_cli.home.folder import HomeError
from dormouse_cli.node import capabilities
from dormouse_cli.node.capabilities import Capabilities
from dormouse_cli.node.shared_folder import SharedFolder

MAX_OUTPUT = 200_000
PLACEHOLDER = "{file}"


def carry_out(order: NodeCommand, home: Path) -> NodeResult:
    """`node.json` is read each time, so that what is turned off there is off at once."""
    try:
        return _do(order, capabilities.read(home), home)
    except (ToolError, HomeError) as error:
        return NodeResult(text=well_formed(str(error)), is_error=True)
    except (OSError, ValueError) as error:
        missing = f" ({Path(error.filename).name})" if isinstance(error, FileNotFoundError) and error.filename else ""
        cause = f"{getattr(error, 'strerror', None) or error}{missing}"
        return NodeResult(text=well_formed(f"{order.action} failed: {cause}."), is_error=True)


def _do(order: NodeCommand, offered: Capabilities, home: Path) -> NodeResult:
    if order.action not in offered.actions:
        rest = ", ".join(offered.actions) or "nothing"
        raise ToolError(f"Not run: this computer offers {rest}. Its owner can turn on more in its {capabilities.FILE}.")
    folder = SharedFolder(offered.root, home)
    match order.action:
        case "run":
            arguments = shlex.split(order.command)
            if isinstance(offered.commands, list) and arguments[0] not in offered.commands:
                raise ToolError(f"Not run: this computer runs only {', '.join(offered.commands)}.")
            return _told(_run(arguments, order, offered, MAX_OUTPUT), order)
        case "list_files":
            return NodeResult(text=well_formed(folder.listing(order.path)))
        case "read_file":
            return _file(folder.read(order.path))
        case "write_file":
            return NodeResult(text=folder.write(order.path, order.content))
        case "screenshot" if isinstance(offered.screen, list):
            return _picture(offered.screen, order, offered)
        case "screenshot":
            return _screen()
        case "camera":
            return _picture(offered.camera or (), order, offered)
        case "location":
            return _told(_run(offered.location or (), order, offered, MAX_OUTPUT), order)


def _run(
    arguments: Sequence[str], order: NodeCommand, offered: Capabilities, max_bytes: int
) -> subprocesses.ProcessResult:
    return subprocesses.run(arguments, seconds=order.seconds, max_bytes=max_bytes, folder=offered.root)


def _told(ended: subprocesses.ProcessResult, order: NodeCommand) -> NodeResult:
    heading = f"Stopped after {order.seconds} s." if ended.status is None else f"Exit status {ended.status}."
    output, errors = (data[:MAX_OUTPUT].decode(errors="replace").rstrip() for data in (ended.output, ended.errors))
    parts = [heading, output, errors and f"[stderr]\n{errors}", f"[Cut off after {MAX_OUTPUT:,} bytes.]" * ended.is_cut]
    return NodeResult(text="\n".join(filter(None, parts)), is_error=ended.status != 0)


def _picture(command: Sequence[str], order: NodeCommand, offered: Capabilities) -> NodeResult:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, f"{order.action}.jpg")
        ended = _run([word.replace(PLACEHOLDER, str(file)) for word in command], order, offered, MAX_FILE_BYTES + 1)
        if ended.status != 0:
            return _told(subprocesses.ProcessResult(ended.status, b"", ended.errors, False), order)
        data = file.read_bytes() if file.exists() else ended.output
    if not data:
        raise ToolError(f"The {order.action} command wrote no picture, to its output or to {PLACEHOLDER}.")
    return _named(data, order.action)


def _screen() -> NodeResult:
    from PIL import ImageGrab

    try:
        picture = ImageGrab.grab(all_screens=True)
    except OSError as error:
        raise ToolError(
            f'The screen cannot be read ({error}). "screen" in {capabilities.FILE} can be a command.'
        ) from None
    picture.save(saved := io.BytesIO(), "PNG")
    return _named(saved.getvalue(), "screenshot")


def _named(picture: bytes, stem: str) -> NodeResult:
    return _file(picture, stem + (".png" if picture[1:4] == b"PNG" else ".jpg"))


def _file(data: bytes, name: str = "") -> NodeResult:
    if len(data) > MAX_FILE_BYTES:
        raise ToolError(f"It is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
    return NodeResult(text=name, data=base64.b64encode(data).decode())
