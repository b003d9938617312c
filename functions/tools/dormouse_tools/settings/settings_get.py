from dormouse.configuration import features, settings_summary
from dormouse.sdk import CallContext, Effect, Role, grants, tool, translatable


@tool(
    sentence=translatable("Look at the settings"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=grants.table("config", "BatchGetItem"),
    icon="⚙️",
    keywords="preferences options timezone verbose features enabled",
)
def settings_get(context: CallContext) -> str:
    """Show this person's settings: time zone, quiet hours, language, name, model, effort and verbosity.

    It also says which of your features are off, and how to turn them on.
    """
    lines = settings_summary.lines(context.caller, context.conversation.chat_id).values()
    return "\n".join(["settings_set changes these:", *lines, "", features.read(context.caller).report()])
