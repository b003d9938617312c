from dormouse.sdk import CallContext, Effect, Role, Subject, ToolResult, tool, translatable
from dormouse_tools.channels import delivery, recipients


@tool(
    sentence=translatable("Send a message to {recipient} on {channel}: {content}"),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    for_members=False,
    carries_data_out=True,
    layers=("apprise",),
    function="channels",
    subjects=(Subject(kind="name", argument="recipient"),),
    grants=recipients.GRANTS,
    timeout=delivery.SECONDS + 15,
    icon="📨",
    keywords="notify notification push alert slack email mail sms ntfy lark",
)
def message_send(
    context: CallContext,
    channel: recipients.Channel,
    recipient: recipients.Name,
    content: recipients.Content,
    format: delivery.Format = "text",
) -> ToolResult:
    """Send a message on another service, such as Discord, Feishu, Matrix or Pushover, to a recipient the owner named.

    A wrong name sends nothing and lists the right ones. For this bot's own chats, use telegram_send_message.
    """
    outcome = recipients.send(recipients.secrets_of(channel, [recipient])[recipient], content, format)
    return ToolResult(text=f"{recipient}: {outcome}", is_error=outcome.fate != "sent")
