import base64
import hashlib
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import Field

from dormouse.credentials.redaction import redact, redact_file
from dormouse.nodes import calls, registry
from dormouse.nodes.protocol import MAX_FILE_BYTES, MAX_SECONDS, Action, NodeCommand
from dormouse.reading import paging
from dormouse.sdk import (
    CallContext,
    Effect,
    Harmless,
    Role,
    Sentence,
    Subject,
    ToolError,
    ToolResult,
    grants,
    tool,
    translatable,
)
from dormouse.storage import bucket, chat_files
from dormouse.text import well_formed
from dormouse.tools.wire import UnopenedFile
from dormouse_tools.nodes import node_client

FOLDER = "nodes"
READING_SECONDS = 45
ARGUMENTS_BY_ACTION = {
    "run": ("command",),
    "list_files": ("path",),
    "read_file": ("path",),
    "write_file": ("path", "content"),
}


@tool(
    sentence=(
        Sentence(text=translatable("List your computers"), when={"action": "list"}),
        Sentence(text=translatable("Run a command on the computer {node}: {command}"), when={"action": "run"}),
        Sentence(text=translatable("List the files on the computer {node}"), when={"action": "list_files"}),
        Sentence(text=translatable("Read the file {path} on the computer {node}"), when={"action": "read_file"}),
        Sentence(text=translatable("Write the file {path} on the computer {node}"), when={"action": "write_file"}),
        Sentence(text=translatable("Take a screenshot on the computer {node}"), when={"action": "screenshot"}),
        Sentence(text=translatable("Take a photo with the camera of the computer {node}"), when={"action": "camera"}),
        Sentence(text=translatable("Get the location of the computer {node}"), when={"action": "location"}),
    ),
    effect=Effect.UNSAFE,
    role=Role.OWNER,
    carries_data_out=True,
    asks="always",
    because=translatable("it acts on one of your computers."),
    unless={"action": ("list",)},
    harmless=Harmless(reason="It lists the paired computers, and reaches none.", when={"action": ("list",)}),
    subjects=(Subject(kind="name", argument="node", followed_by=("action", "command", "path")),),
    grants=node_client.GRANTS + grants.files(f"{chat_files.PREFIX}*/{FOLDER}/", "PutObject"),
    timeout=calls.PICK_UP_SECONDS + calls.BEGIN_SECONDS + MAX_SECONDS + calls.UPLOAD_SECONDS + READING_SECONDS,
    result_chars=paging.RESULT_CHARS,
    icon="💻",
    keywords="screenshot laptop desktop pc mac server raspberry device machine remote webcam photo where gps",
)
def nodes(
    context: CallContext,
    action: Literal["list", Action],
    node: Annotated[str, Field(max_length=32, description="A name from list")] = "",
    command: Annotated[
        str, Field(max_length=8000, description="For run: one program and its arguments. No shell")
    ] = "",
    path: Annotated[str, Field(max_length=1000, description="Relative to the folder that the node shares")] = "",
    content: Annotated[str, Field(max_length=50_000, description="For write_file: the whole text")] = "",
    timeout: Annotated[int, Field(ge=1, le=MAX_SECONDS, description="Seconds")] = 30,
) -> str | ToolResult:
    """Use one of the owner's paired computers: run a command, reach its files, see its screen, camera or location.

    list shows which are online and what each offers. Every other action asks the owner by itself. A file or picture is
    also saved in this chat, ready to be sent.
    """
    if action == "list":
        return node_client.describe(registry.listed())
    given = {"command": command, "path": path, "content": content}
    _check_arguments(action, given)
    node_command = NodeCommand(
        action=action, seconds=timeout, **{name: well_formed(text) for name, text in given.items()}
    )
    result = node_client.run_command(node, node_command)
    if result.data is None:
        return ToolResult(text=redact(result.text), is_error=result.is_error, outside=True)
    return _save_file(context, PurePosixPath(path).name or result.text, base64.b64decode(result.data))


def _check_arguments(action: str, given: dict[str, str]) -> None:
    """Refuses an argument that is missing or that the action does not use, and a path that is not plain.

    Permission rules match the arguments as they were written, so none may be ignored or mean another place.
    """
    if unused := [name for name, text in given.items() if text and name not in ARGUMENTS_BY_ACTION.get(action, ())]:
        raise ToolError(f"{unused[0]}: {action} takes none.")
    if action in ("run", "read_file", "write_file") and not given[ARGUMENTS_BY_ACTION[action][0]].strip():
        raise ToolError(f"{ARGUMENTS_BY_ACTION[action][0]}: {action} needs one.")
    path = given["path"].removesuffix("/")
    if path not in ("", ".") and ({"", ".", ".."} & set(path.split("/")) or "\\" in path):
        raise ToolError("path: give it plainly from the shared folder, such as notes/todo.txt.")


def _save_file(context: CallContext, name: str, data: bytes) -> ToolResult:
    """Saves a file from a node among the chat's files, and returns a result that has it opened."""
    if not 0 < len(data) <= MAX_FILE_BYTES:
        raise ToolError(f"The file is {'too large' if data else 'empty'}.")
    data = redact_file(data)
    path = f"{FOLDER}/{hashlib.sha256(data).hexdigest()[:8]}-{chat_files.safe_name(name)}"
    bucket.put(chat_files.key_of(context.conversation.scope, path), data)
    file = UnopenedFile(path=path)
    text = f"[Saved in this chat as {path}, for telegram_read_attachment or sending]\n{file.marker}"
    return ToolResult(text=text, unopened=(file,), outside=True)
