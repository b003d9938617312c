"""Carries out one request from the bot, if this computer offers its action."""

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


def execute(request: NodeCommand, home: Path) -> NodeResult:
    """Runs a request, and returns its result or its error.

    `node.json` is read each time, so that what is turned off there is off at once.
    """
    try:
        return _dispatch(request, capabilities.read(home), home)
    except (ToolError, HomeError) as error:
        return NodeResult(text=well_formed(str(error)), is_error=True)
    except (OSError, ValueError) as error:
        missing = f" ({Path(error.filename).name})" if isinstance(error, FileNotFoundError) and error.filename else ""
        cause = f"{getattr(error, 'strerror', None) or error}{missing}"
        return NodeResult(text=well_formed(f"{request.action} failed: {cause}."), is_error=True)


def _dispatch(request: NodeCommand, offered: Capabilities, home: Path) -> NodeResult:
    if request.action not in offered.actions:
        rest = ", ".join(offered.actions) or "nothing"
        raise ToolError(f"Not run: this computer offers {rest}. Its owner can turn on more in its {capabilities.FILE}.")
    folder = SharedFolder(offered.root, home)
    match request.action:
        case "run":
            return _run_command(request, offered)
        case "list_files":
            return NodeResult(text=well_formed(folder.listing(request.path)))
        case "read_file":
            return _file_result(folder.read(request.path))
        case "write_file":
            return NodeResult(text=folder.write(request.path, request.content))
        case "screenshot" if isinstance(offered.screen, list):
            return _take_picture(offered.screen, request, offered)
        case "screenshot":
            return _grab_screen()
        case "camera":
            return _take_picture(offered.camera or (), request, offered)
        case "location":
            return _process_result(_run(offered.location or (), request, offered, MAX_OUTPUT), request)


def _run_command(request: NodeCommand, offered: Capabilities) -> NodeResult:
    """Runs the bot's command line, if this computer allows its program."""
    arguments = shlex.split(request.command)
    if isinstance(offered.commands, list) and arguments[0] not in offered.commands:
        raise ToolError(f"Not run: this computer runs only {', '.join(offered.commands)}.")
    return _process_result(_run(arguments, request, offered, MAX_OUTPUT), request)


def _run(
    arguments: Sequence[str], request: NodeCommand, offered: Capabilities, max_bytes: int
) -> subprocesses.ProcessResult:
    return subprocesses.run(arguments, seconds=request.seconds, max_bytes=max_bytes, folder=offered.root)


def _process_result(process: subprocesses.ProcessResult, request: NodeCommand) -> NodeResult:
    """Returns how a process ended, and its output, as a result."""
    heading = f"Stopped after {request.seconds} s." if process.status is None else f"Exit status {process.status}."
    output, errors = (data[:MAX_OUTPUT].decode(errors="replace").rstrip() for data in (process.output, process.errors))
    parts = [heading, output, errors and f"[stderr]\n{errors}"]
    if process.is_cut:
        parts.append(f"[Cut off after {MAX_OUTPUT:,} bytes.]")
    return NodeResult(text="\n".join(filter(None, parts)), is_error=process.status != 0)


def _take_picture(command: Sequence[str], request: NodeCommand, offered: Capabilities) -> NodeResult:
    """Runs a command that takes a picture, and returns the picture."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, f"{request.action}.jpg")
        process = _run([word.replace(PLACEHOLDER, str(file)) for word in command], request, offered, MAX_FILE_BYTES + 1)
        if process.status != 0:
            return _process_result(subprocesses.ProcessResult(process.status, b"", process.errors, False), request)
        data = file.read_bytes() if file.exists() else process.output
    if not data:
        raise ToolError(f"The {request.action} command wrote no picture, to its output or to {PLACEHOLDER}.")
    return _picture_result(data, request.action)


def _grab_screen() -> NodeResult:
    from PIL import ImageGrab

    try:
        picture = ImageGrab.grab(all_screens=True)
    except OSError as error:
        raise ToolError(
            f'The screen cannot be read ({error}). "screen" in {capabilities.FILE} can be a command.'
        ) from None
    picture.save(saved := io.BytesIO(), "PNG")
    return _picture_result(saved.getvalue(), "screenshot")


def _picture_result(picture: bytes, stem: str) -> NodeResult:
    """Returns a picture as a result, with the extension that fits its format."""
    return _file_result(picture, stem + (".png" if picture[1:4] == b"PNG" else ".jpg"))


def _file_result(data: bytes, name: str = "") -> NodeResult:
    if len(data) > MAX_FILE_BYTES:
        raise ToolError(f"It is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
    return NodeResult(text=name, data=base64.b64encode(data).decode())
