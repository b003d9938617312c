"""Where speech to text and text to speech are served, and the key of each."""

import json
from dataclasses import dataclass
from urllib.parse import urlsplit

from dormouse import log
from dormouse.credentials import parameter_store
from dormouse.network import addresses
from dormouse.runtime import env_vars

TRANSCRIPTIONS, SPEECH = "/audio/transcriptions", "/audio/speech"
WHISPER_CPP_PATH = "/inference"
LOCAL_DOMAINS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


@dataclass(frozen=True)
class Endpoint:
    """The URL that one kind of request is posted to, and the model and voice that it asks for."""

    url: str
    model: str
    voice: str = ""

    @property
    def origin(self) -> str:
        return origin_of(self.url)

    @property
    def is_local(self) -> bool:
        return is_local(self.url)


@dataclass(frozen=True)
class Service:
    """Speech to text or text to speech: its path, and the names under which it is set up and priced."""

    name: str
    path: str
    parameter: str
    """How the names of its template parameters begin."""
    key_name: str
    """What the owner calls its key: in `.env`, and for `dormouse secret`."""
    secret: str
    price: str
    url: env_vars.Setting[str]
    model: env_vars.Setting[str]
    voice: env_vars.Setting[str] | None = None

    def endpoint(self) -> Endpoint | None:
        """Returns the endpoint that this stack is set to, or None if it uses AWS's service."""
        if (url := self.url.optional()) is None:
            return None
        return Endpoint(self.full_url(url), self.model(), self.voice() if self.voice else "")

    def full_url(self, given: str) -> str:
        """Returns the URL to post to, given a server's address, its base URL or the full URL of either service."""
        url = given.rstrip("/")
        if not (path := urlsplit(url).path):
            return f"{url}/v1{self.path}"
        if path.endswith(WHISPER_CPP_PATH) and self.path == TRANSCRIPTIONS:
            return url
        return url.removesuffix(TRANSCRIPTIONS).removesuffix(SPEECH) + self.path

    def price_at(self, endpoint: Endpoint) -> str:
        """Returns the row of the table of prices that applies. A local server has a row of its own, which is free."""
        return f"local_{self.price}" if endpoint.is_local else self.price

    def key_for(self, endpoint: Endpoint, *, fresh: bool = False) -> str | None:
        """Returns the stored key if it was given for this server. A key never follows the URL to another one."""
        if (text := parameter_store.read(self.secret, fresh=fresh)) is None:
            return None
        stored = json.loads(text)
        log.conceal(stored["value"])
        return stored["value"] if stored["origin"] == endpoint.origin else None


SPEECH_TO_TEXT = Service(
    name="Speech to text",
    path=TRANSCRIPTIONS,
    parameter="SpeechToText",
    key_name="DORMOUSE_STT_API_KEY",
    secret="speech-to-text-key",
    price="speech_to_text_second",
    url=env_vars.STT_URL,
    model=env_vars.STT_MODEL,
)
TEXT_TO_SPEECH = Service(
    name="Text to speech",
    path=SPEECH,
    parameter="TextToSpeech",
    key_name="DORMOUSE_TTS_API_KEY",
    secret="text-to-speech-key",
    price="text_to_speech_character",
    url=env_vars.TTS_URL,
    model=env_vars.TTS_MODEL,
    voice=env_vars.TTS_VOICE,
)
SERVICES = (SPEECH_TO_TEXT, TEXT_TO_SPEECH)
BY_KEY_NAME = {service.key_name: service for service in SERVICES}


def packed_key(key: str, url: str) -> str:
    """Returns the text to store for a key that may go only to the server of this URL."""
    return json.dumps({"v": 1, "value": key, "origin": origin_of(url)})


def origin_of(url: str) -> str:
    """Returns a URL's scheme, host and port."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


def is_local(url: str) -> bool:
    """Returns whether a URL names this computer or a private network. No name is looked up."""
    host = urlsplit(url).hostname or ""
    try:
        return not addresses.is_public(host)
    except ValueError:
        return "." not in host or host.endswith(LOCAL_DOMAINS)
