import base64

from dormouse.formats import pictures
from dormouse.reading import parser_process, reader
from dormouse.sdk import CallContext, Effect, Role, ToolResult, tool
from dormouse_tools.attachments import handed_file


@tool(
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    internal=True,
    isolated=True,
    needs=("file", "converted text"),
    layers=("documents", "heic"),
    timeout=60,
    memory=handed_file.MEMORY,
)
def dormouse_open_file(  # The prefix leaves the plain name free for an owner's own tool.
    context: CallContext,
    path: str = "",
    data: str = "",
    pages: str = "",
    offset: int = 0,
    is_photo: bool = False,
    member: str = "",
    is_audio: bool = False,
    mail_thread: str = "",
) -> ToolResult:
    """Open a photo that was sent, or a file in another tool's result, given by its path or as base64.

    Of audio, it gives the length in seconds. It also parses the mails that `mail_read` has fetched.
    """
    if mail_thread:
        return parser_process.read("mail.thread_text", mail_thread.encode(), "", 0, context.caller.timezone or "")
    content = handed_file.load(context, path) if path else base64.b64decode(data)
    if is_photo:
        return ToolResult(text="", images=(pictures.for_model(content),))
    if is_audio:
        return parser_process.read("audio_length", content, "", 0)
    storage, zone = context.handover.converted_text, context.caller.timezone or ""
    return reader.read(content, pages, offset, storage, member=member, zone=zone)
