from typing import Annotated

from pydantic import Field

from dormouse.configuration.settings_request import SettingsRequest, SettingsResponse, changed_key
from dormouse.runtime import aws
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable

CONTROL_SECONDS = 50  # Longer than that function may run.
BUSY_SECONDS = 10
ATTEMPTS = 2

Text = Annotated[str | None, Field(max_length=200)]


@tool(
    sentence=(
        translatable("Set the time zone to {timezone} until {until}"),
        translatable("Set the time zone to {timezone}"),
        translatable("Change these settings"),
    ),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    for_jobs=False,
    grants=grants.function("control"),
    timeout=BUSY_SECONDS + CONTROL_SECONDS,
    icon="⚙️",
    keywords=(
        "user preferences timezone travel travelling traveling trip abroad moved home mute disturb silent night "
        "reply answer german spanish russian chinese english french nickname called switch opus sonnet haiku "
        "cheaper reasoning thinking harder less verbose progress shorter longer brief concise update"
    ),
)
def settings_set(
    context: CallContext,
    timezone: Annotated[Text, Field(description='A city, country or IANA zone. "home" ends a trip early')] = None,
    quiet_hours: Annotated[Text, Field(description="When tasks make no sound, as 22:00-07:30, or off")] = None,
    language: Annotated[Text, Field(description="To always answer in: any name or tag, or auto")] = None,
    name: Annotated[Text, Field(description="What to call the person")] = None,
    answer_length: Annotated[Text, Field(description="short, normal or detailed")] = None,
    model: Annotated[Text, Field(description="This chat's: haiku, sonnet, opus or an id. Owner only")] = None,
    effort: Annotated[Text, Field(description="How hard you think here: low, medium, high, xhigh or max")] = None,
    verbosity: Annotated[Text | int, Field(description="Progress shown here: 0 none, 1 tools, 2 their inputs")] = None,
    rich_messages: Annotated[Text | bool, Field(description="off sends tables and formulas as plain text")] = None,
    until: Annotated[
        Text,
        Field(
            description='Makes all of this call temporary. As they said it: "the 20th", "Friday", "3 days", or '
            "2027-03-20[T18:00]. A day counts whole, in the new time zone"
        ),
    ] = None,
) -> ToolResult:
    """Change this person's settings: time zone, quiet hours, language, name, model, effort or verbosity.

    Give only what changes; "default" undoes one. With until, it reverts by itself: set no reminder for that. Their
    reminders follow their time zone there and back.
    """
    given = {
        "timezone": timezone,
        "quiet_hours": quiet_hours,
        "language": language,
        "name": name,
        "answer_length": answer_length,
        "model": model,
        "effort": effort,
        "verbosity": verbosity,
        "rich_messages": rich_messages,
    }
    settings = {setting: str(value) for setting, value in given.items() if value is not None and str(value).strip()}
    if not settings:
        raise ToolError(f"Give at least one of: {', '.join(given)}.")
    response = _send(
        SettingsRequest(settings=settings, until=until or "", caller=context.caller, conversation=context.conversation)
    )
    if response.is_error:
        raise ToolError(response.text)
    return ToolResult(text=response.text, seen={changed_key(context.caller.user_id): "changed"})


def _send(request: SettingsRequest) -> SettingsResponse:
    """Has the control function carry out the request. If that dies, a second attempt completes what it began."""
    functions = aws.client("lambda", once_within=CONTROL_SECONDS)
    event = {"FunctionName": aws.function_name("control"), "Payload": request.model_dump_json().encode()}
    for _ in range(ATTEMPTS):
        reply = aws.invoke_when_active(functions, BUSY_SECONDS, **event)
        if not reply.get("FunctionError"):
            return SettingsResponse.model_validate_json(reply["Payload"].read())
    raise ToolError("The change failed, and may be stored in part. It is safe to call again.")
