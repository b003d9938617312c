"""Text to speech, by an OpenAI-compatible endpoint."""

import asyncio

from dormouse.money import call_usage
from dormouse.sdk import ToolError, Usage
from dormouse.speech.client import Recording, SpeechClient, SpeechError
from dormouse.speech.endpoints import TEXT_TO_SPEECH, Endpoint

PART_BYTES = 3000
SECONDS = 90  # The rest of the tool's time is for sending.


def part_length(text: str) -> int:
    """Returns how many of this text's characters go in one request.

    OpenAI takes 4,096, but its newer models only 2,000 tokens, and a text's tokens grow with its bytes.
    """
    return PART_BYTES * len(text) // len(text.encode())


async def speak(endpoint: Endpoint, texts: list[str]) -> list[Recording]:
    """Returns one recording for each text, and adds their cost to the call's usage."""
    client = SpeechClient(endpoint, lambda fresh: TEXT_TO_SPEECH.key_for(endpoint, fresh=fresh), SECONDS)

    async def speak_part(text: str) -> Recording:
        call_usage.add(use := Usage(services={TEXT_TO_SPEECH.price_at(endpoint): len(text)}))
        try:
            return await client.speak(text)
        except SpeechError as error:
            if not error.may_be_billed:
                call_usage.correct(use, None)
            raise

    # Every request is waited for, so that the charge for each is right.
    parts = [asyncio.ensure_future(speak_part(text)) for text in texts]
    await asyncio.gather(*parts, return_exceptions=True)
    try:
        return [part.result() for part in parts]
    except SpeechError as error:
        raise ToolError(f"Nothing was sent, so answer in writing. Text to speech failed: {error}.") from None
