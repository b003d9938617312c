"""Text to speech, by Amazon Polly."""

import unicodedata
from collections import Counter
from functools import cache
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from dormouse.money import call_usage
from dormouse.runtime import aws
from dormouse.sdk import ToolError, Usage

MAX_CHARACTERS = 3000
ENGINES = ("neural", "standard")  # The others cost two to six times as much as neural.
CHILD_VOICES = ("Ivy", "Justin", "Kevin")
# Where Polly's code is not the usual one, or a language's main variant is not like de-DE.
LANGUAGE_CODES = {
    "ar": "arb",
    "en": "en-us",
    "no": "nb-no",
    "pt": "pt-br",
    "zh": "cmn-cn",
    "zh-hk": "yue-cn",
}
LANGUAGE_BY_SCRIPT = {
    "ARABIC": "ar",
    "CJK": "zh",
    "CYRILLIC": "ru",
    "DEVANAGARI": "hi",
    "HANGUL": "ko",
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "LATIN": "en",
}


def language_of(text: str) -> str:
    """Guesses a text's language: the most spoken of Polly's languages in its main script."""
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in text if letter.isalpha())
    script = max(scripts, key=scripts.__getitem__, default="LATIN")
    if script not in LANGUAGE_BY_SCRIPT:
        raise ToolError("language: it cannot be told from this text's script. Give it, such as de or pt-BR.")
    return "ja" if script == "CJK" and scripts.keys() & {"HIRAGANA", "KATAKANA"} else LANGUAGE_BY_SCRIPT[script]


def speak(texts: list[str], language: str) -> list[bytes]:
    """Returns one MP3 for each text, and adds their cost to the call's usage."""
    try:
        voice = _choose_voice(language)
        polly = aws.client("polly")
        recordings = []
        for text in texts:
            reply = polly.synthesize_speech(Text=text, TextType="text", OutputFormat="mp3", **voice)
            call_usage.add(Usage(services={f"polly_{voice['Engine']}_character": len(text)}))
            recordings.append(reply["AudioStream"].read())
        return recordings
    except ClientError as error:
        reason = f"{aws.error_code(error)}: {error.response['Error'].get('Message', '')[:300]}"
        raise ToolError(f"Nothing was sent, so answer in writing. Amazon Polly answered {reason}") from None
    except BotoCoreError:
        raise ToolError(
            "Nothing was sent, so answer in writing. Amazon Polly did not answer, and may not exist in this region."
        ) from None


@cache
def _voices() -> list[dict[str, str]]:
    """Returns every usable engine, voice and language in this region, the best first.

    Regions differ in their voices and engines.
    """
    pages = aws.client("polly").get_paginator("describe_voices").paginate()
    found: list[Any] = [voice for page in pages for voice in page.get("Voices", ()) if voice["Id"] not in CHILD_VOICES]
    return [
        {"Engine": engine, "VoiceId": voice["Id"], "LanguageCode": code}
        for engine in ENGINES
        for voice in sorted(found, key=lambda voice: (voice["Gender"], voice["Id"]))
        if engine in voice["SupportedEngines"]
        for code in (voice["LanguageCode"], *voice.get("AdditionalLanguageCodes", ()))
    ]


def _choose_voice(language: str) -> dict[str, str]:
    """Returns a voice of the language's given variant, else of its main one, else of any."""
    tag = language.lower().replace("_", "-")
    base = tag.partition("-")[0]
    for wanted in (LANGUAGE_CODES.get(tag, tag), LANGUAGE_CODES.get(base, f"{base}-{base}")):
        for voice in _voices():
            if voice["LanguageCode"].lower() == wanted:
                return voice
    for voice in _voices():
        if voice["LanguageCode"].partition("-")[0] == base:
            return voice
    offered = ", ".join(sorted({voice["LanguageCode"].partition("-")[0] for voice in _voices()})) or "none"
    raise ToolError(f"language: Amazon Polly has no voice for {language} here. Answer in writing, or in: {offered}.")
