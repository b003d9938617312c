"""The OAuth callback, to which a provider sends the owner's browser after /connect.

The `mcp_keeper` function does the rest, and reports in Telegram.
"""

from urllib.parse import parse_qs

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import APIGatewayHttpRouter

from dormouse.credentials import tickets
from dormouse.i18n import tr
from dormouse.mcp import management
from dormouse.mcp.management import CALLBACK, ManagementRequest, SignIn
from dormouse_web.pages import page, paragraph

MAX_QUERY = 16_000

router = APIGatewayHttpRouter()  # type: ignore[no-untyped-call]


@router.get(CALLBACK.format(issuer_hash="<issuer_hash>"))
def callback(issuer_hash: str) -> Response[str]:
    query = router.current_event.raw_query_string or ""
    parameters = parse_qs(query) if len(query) <= MAX_QUERY else {}
    state = parameters.get("state", [""])[0]
    if not state or (sign_in := tickets.redeem(SignIn, state)) is None:
        text = tr("It was used, or has expired. Send /connect for a new one.")
        return page(410, tr("This link no longer works"), paragraph(text))
    path = f"{CALLBACK.format(issuer_hash=issuer_hash)}?{query}"
    management.start(ManagementRequest(kind="callback", servers=(sign_in.server,), to=sign_in.to, callback=path))
    if "error" in parameters:
        text = tr("{server} gave no access. You can close this page.", server=sign_in.server)
        return page(200, tr("Not signed in"), paragraph(text))
    text = tr("I will say there when {server} is ready.", server=sign_in.server)
    return page(200, tr("Go back to Telegram"), paragraph(text))
