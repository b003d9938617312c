import asyncio
from typing import Annotated

from pydantic import Field

from dormouse.identity import Conversation
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse.telegram import bot, pieces
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.text import well_formed
from dormouse_tools.speech import polly

# Polly's only resources are lexicons, so these cannot be narrowed.
POLLY_GRANTS = (grants.Grant(("polly:DescribeVoices", "polly:SynthesizeSpeech"), "*"),)


@tool(
    sentence=translatable("Send a voice note to this chat: {text}"),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    harmless="It only speaks to the people who would read the reply, within the caps on spending.",
    costs=0.01,
    grants=grants.TELEGRAM + POLLY_GRANTS,
    layers=("telegram",),
    timeout=120,
    icon="🔊",
    keywords="voice message speak say read aloud audio speech pronounce",
)
async def tts(
    context: CallContext,
    text: Annotated[str, Field(max_length=9000, description="Plain words: no Markdown or SSML.")],
    language: Annotated[
        str | None, Field(min_length=2, max_length=20, description="The text's, unless English: de, pt-BR…")
    ] = None,
) -> ToolResult:
    """Send text to this chat as a spoken voice note."""
    text = well_formed(text)
    if not any(character.isalnum() for character in text):
        raise ToolError("text: it has no words to speak.")
    parts = [piece.text for piece in pieces.split(text, limit=polly.MAX_CHARACTERS)]
    # Every part is synthesized before any is sent, so that a failure of Polly leaves nothing half said.
    recordings = await asyncio.to_thread(polly.speak, parts, language or polly.language_of(text))
    sent: list[int] = []
    for part, audio in zip(parts, recordings, strict=True):
        try:
            sent.append(await _send(context.conversation, part, audio))
        except (RefusedError, UnavailableError) as error:
            raise ToolError(f"{len(sent)} of {len(parts)} voice note(s) arrived. {_explain(error)}") from None
    return ToolResult(text=f"Sent as voice message {', '.join(map(str, sent))}.", said=text)


async def _send(to: Conversation, text: str, audio: bytes) -> int:
    message = await bot.deliver(
        to,
        lambda client, destination: client.send_voice(voice=audio, filename="voice.mp3", **destination),
        record=f"[voice note] {text}",
    )
    return message.message_id


def _explain(error: RefusedError | UnavailableError) -> str:
    if isinstance(error, RefusedError) and error.mentions("voice_messages_forbidden"):
        return "This person's Telegram privacy settings refuse voice messages. Say so, and answer in writing."
    unsure = isinstance(error, UnavailableError) and error.maybe_done
    return f"{'Whether the next arrived is unknown.' if unsure else 'The rest were not sent.'} Telegram: {error}"
