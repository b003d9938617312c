"""The web function's entry point: routes a request to the secret form, the source form or the OAuth callback."""

from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver
from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse import i18n
from dormouse.log import logger
from dormouse.runtime import env_vars
from dormouse_web import secret_form, sign_in, source_form

env_vars.require(env_vars.STACK, env_vars.table("config"))

app = APIGatewayHttpResolver()
app.include_router(secret_form.router)
app.include_router(sign_in.router)
app.include_router(source_form.router)


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    # The browser's language, since a request with no valid link must not cost a look-up of the owner's.
    with i18n.language(i18n.preferred((event.get("headers") or {}).get("accept-language", ""))):
        return app.resolve(event, context)
