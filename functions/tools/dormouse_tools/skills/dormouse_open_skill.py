import re
from urllib.parse import unquote, urlsplit

from dormouse import i18n
from dormouse.i18n import tr
from dormouse.library.prompt_content import SKILL_FILE
from dormouse.network import client
from dormouse.network.guard import Guard
from dormouse.sdk import CallContext, Effect, Role, ToolError, tool
from dormouse.tools import presigned_urls
from dormouse_tools.skills import packages

SECONDS = 18
MAX_DOWNLOAD_BYTES = 50 * 2**20
GITHUB = re.compile(
    r"https://(?:www\.)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/(?:tree|blob)/([^/]+)(?:/(.*?))?)?/?"
)


@tool(
    effect=Effect.READ_ONLY,
    role=Role.OWNER,
    internal=True,
    isolated=True,
    needs=("file", "web"),
    layers=("http", "text"),
    timeout=25,
    memory=1024,
)
async def dormouse_open_skill(context: CallContext, url: str = "", choice: str = "") -> str:
    """Fetch a skill from a link, or open the file that was handed over, for /skills. Returns a `SkillPackage`."""
    with i18n.language(context.caller.language):
        if file := context.handover.chat_file:
            return packages.read(presigned_urls.get(file.url) or b"", file.path, "", choice).model_dump_json()
        address, within = source_of(client.absolute(url))
        reply = await client.send(Guard.handed_over(context), client.Request(address), SECONDS, MAX_DOWNLOAD_BYTES)
        if reply.status >= 300:
            raise ToolError(tr("The link answered {status}.", status=reply.status_line))
        return packages.read(reply.whole(), unquote(urlsplit(reply.url).path), within, choice).model_dump_json()


def source_of(url: str) -> tuple[str, str]:
    """Returns the address to download, and the folder to look in. A page on GitHub stands for its repository's zip."""
    found = GITHUB.fullmatch(re.split("[?#]", url)[0])
    if found is None:
        return url, ""
    repository, branch, path = found[1], found[2] or "HEAD", unquote(found[3] or "")
    if path.lower().endswith((".zip", ".skill")):
        return f"https://github.com/{repository}/raw/{branch}/{found[3]}", ""
    return f"https://github.com/{repository}/archive/{branch}.zip", path.removesuffix(SKILL_FILE).strip("/")
