"""The eraser function's entry point.

A request, a tap, the sweep and the function itself wake it. It acts on what is stored, so a spare wake-up is harmless.
"""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse import clock, i18n
from dormouse.forgetting import requests
from dormouse.log import logger
from dormouse.runtime import aws, env_vars
from dormouse.telegram.errors import UnavailableError
from dormouse_eraser.eraser import Eraser
from dormouse_eraser.stored_request import OutOfTimeError, StoredRequest, TakenOverError

env_vars.require(env_vars.STACK, env_vars.BUCKET, env_vars.TELEGRAM_API_URL, env_vars.LOG_DAYS)

RESERVE_SECONDS = 300
"""No new work is begun with less time left: one call of the isolated function can take most of it."""


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    if "warm" in event:
        return
    id_ = requests.EraserWakeUp.model_validate(event).id
    deadline = clock.now() + context.get_remaining_time_in_millis() / 1000 - RESERVE_SECONDS
    if (stored := StoredRequest.lease(id_, context.aws_request_id, deadline)) is None:
        return
    try:
        with i18n.language(stored.request.caller.language):
            Eraser(stored).advance()
    except OutOfTimeError:
        stored.release()
        requests.wake(id_)
    except TakenOverError:
        logger.warning("Another invocation has this request to forget")
    except Exception as error:
        if not (isinstance(error, UnavailableError) or aws.is_outage(error) or aws.is_not_yet(error)):
            raise
        logger.warning("Forgetting waits for the next sweep", reason=str(error))
        stored.release_unsaved()
