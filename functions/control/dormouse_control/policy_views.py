"""Shows what the policy does with the owner's calls. The agent computes that, with the function that decides."""

from botocore.exceptions import BotoCoreError, ClientError

from dormouse.configuration.plugins import McpServer
from dormouse.i18n import tr, tr_plural, translatable
from dormouse.log import logger
from dormouse.policy import connections
from dormouse.policy.overview import Outcome, Overview, OverviewRequest, Uses
from dormouse.runtime import aws
from dormouse_control.command_io import CommandRequest

AGENT_SECONDS = 20
UNAVAILABLE = translatable("I cannot work out what asks just now. Send /permissions again in a minute.")
HEADINGS: dict[Outcome, str] = {
    "runs": translatable("✅ Without asking: {uses}."),
    "asks if marked": translatable("🟡 I ask only after outside text, such as a page or a mail: {uses}."),
    "asks": translatable("🔐 I ask first: {uses}."),
    "only shown if marked": translatable("🧪 Only shown after outside text (/dryrun): {uses}."),
    "only shown": translatable("🧪 Only shown (/dryrun): {uses}."),
    "refused": translatable("⛔ Never: {uses}."),
    "off": translatable("💤 Off (/tools): {uses}."),
}


def overview(request: CommandRequest) -> Overview | None:
    """Asks the agent. Returns None if it does not answer, since rules must be revocable even then."""
    payload = OverviewRequest(overview_of=request.conversation, caller=request.entry.caller).model_dump_json()
    try:
        reply = aws.client("lambda", once_within=AGENT_SECONDS).invoke(
            FunctionName=aws.function_name("agent"), Payload=payload.encode()
        )
        return None if reply.get("FunctionError") else Overview.model_validate_json(reply["Payload"].read())
    except (BotoCoreError, ClientError) as error:
        logger.warning("The agent gave no overview of the permissions", reason=str(error))
        return None


def lines(uses: Uses, most: int) -> list[str]:
    """Returns a line for each outcome, with this many of its uses at most."""
    return [
        tr(heading, uses=_listed(uses[outcome], most)) for outcome, heading in HEADINGS.items() if uses.get(outcome)
    ]


def connection(server: McpServer, uses: Uses | None, most: int) -> str:
    """Returns a connection's name and choice, and what becomes of calls of its tools, if the agent has said."""
    without_choice = tr("trusted") if server.trusted else tr("no choice made")
    choice = tr(connections.LABELS[server.permission]) if server.permission else without_choice
    body = [tr(UNAVAILABLE)] if uses is None else lines(uses, most) or [tr("It has no tools now. See /mcp.")]
    return "\n".join([f"🔌 {server.name}: {choice}", *body])


def _listed(uses: list[str], most: int) -> str:
    shown = " · ".join(uses[:most])
    if len(uses) <= most:
        return shown
    return tr_plural("{uses} and {count} more", "{uses} and {count} more", len(uses) - most, uses=shown)
