"""The hooks function's entry point: runs the hooks for a batch of events, or checks which commands are installed."""

import shutil
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse.configuration.hooks import CommandCheck, EventBatch, Hook
from dormouse.log import logger
from dormouse_hooks import hook_files, runner

SPARE_MS = 5000


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> list[str]:
    """Runs an `EventBatch` and returns nothing, or returns the commands of a `CommandCheck` that are missing."""
    if "commands" in event:
        return [
            name for name in CommandCheck.model_validate(event).commands if not shutil.which(name, path=runner.PATH)
        ]
    try:
        _run_all(EventBatch.model_validate(event), context)
    except Exception:  # If it were raised, Lambda would run the hooks again.
        logger.exception("Hooks could not run")
    return []


def _run_all(batch: EventBatch, context: LambdaContext) -> None:
    root = hook_files.unpacked(batch.hooks.files, batch.files_url)
    timed_out: set[Hook] = set()
    for event in batch.events:
        for hook in batch.hooks.by_event.get(event["event"], ()):
            log_fields: dict[str, Any] = {
                "hook": hook.name,
                "event": event["event"],
                "conversation": event["conversation"],
            }
            if hook in timed_out:
                logger.warning("Hook skipped, since it has just timed out", **log_fields)
            elif context.get_remaining_time_in_millis() < runner.longest_ms(hook) + SPARE_MS:
                logger.warning("Hook skipped, since earlier ones took all the time", **log_fields)
            else:
                result = runner.run(hook, event, root)
                log = logger.info if result.verdict == "ran" else logger.warning
                log(f"Hook {result.verdict}", **log_fields, status=result.status, output=result.output)
                if result.verdict == "timed out":
                    timed_out.add(hook)
