"""A stand-in for OpenAI's audio API. It refuses what OpenAI or Groq refuses, and returns only what a test has set."""

import re

from werkzeug import Response

from dormouse_cli.local.server import Server, json_response

KEY = "sk-speech-dummy-key"
MP3 = b"ID3\4\0" + bytes(40)
MAX_FILE_BYTES = 25_000_000
MAX_CHARACTERS = 4096
MAX_TOKENS = 2000
CONTENT = {
    "flac": rb"fLaC",
    "m4a": rb".{4}ftyp",
    "mp3": rb"ID3|\xff",
    "mp4": rb".{4}ftyp",
    "ogg": rb"OggS",
    "wav": rb"RIFF",
    "webm": rb"\x1a\x45\xdf\xa3",
}
"""How a file of each extension starts. Groq does not take `oga`."""


def error(status, message, code=None, headers=None):
    body = {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": code}}
    return json_response(body, status, headers)


class SpeechServer:
    """Serves both routes under `/v1`. The responses in `script`, or functions that give one, are served first."""

    def __init__(self, key=None):
        self.reset(key)
        self.server = Server(self._serve)
        self.url = self.server.url

    def reset(self, key):
        self.key, self.transcript, self.audio = key, "Buy milk", {"mp3": MP3}
        self.script, self.requests, self.heard, self.spoken = [], [], [], []

    def close(self):
        self.server.close()

    def _serve(self, request):
        self.requests.append(request)
        if self.script:
            scripted = self.script.pop(0)
            return scripted if isinstance(scripted, Response) else scripted()
        route = {"/v1/audio/transcriptions": self._transcribe, "/v1/audio/speech": self._speak}.get(request.path)
        if route is None or request.method != "POST":
            return error(404, f"Invalid URL ({request.method} {request.path})")
        given = request.headers.get("Authorization", "")
        if self.key and given != f"Bearer {self.key}":
            return error(401, f"Incorrect API key provided: {given[7:15]}***{given[-4:]}.", "invalid_api_key")
        return route(request)

    def _transcribe(self, request):
        file = request.files.get("file")
        if not file or request.form.get("model") != "whisper-1":
            return error(400, "A file and a model that exists are required.")
        if request.form.get("response_format", "json") != "json":
            return error(400, "response_format is not compatible with this model.")
        data, extension = file.read(), file.filename.rpartition(".")[2]
        if len(data) > MAX_FILE_BYTES:
            return error(413, "Maximum content size limit exceeded")
        if extension not in CONTENT or not re.match(CONTENT[extension], data, re.DOTALL):
            return error(400, f"file must be one of the following types: [{' '.join(CONTENT)}]")
        self.heard.append(data)
        return json_response({"text": self.transcript})

    def _speak(self, request):
        body = request.get_json(silent=True) or {}
        if body.keys() - {"model", "voice", "input", "response_format", "speed"} or body.get("model") != "tts-1":
            return error(400, "An unknown argument or model was supplied.")
        if body.get("voice") not in ("alloy", "nova"):
            return error(400, "voice: Input should be 'alloy' or 'nova'")
        text = body.get("input", "")
        tokens = sum(0.25 if character.isascii() else 1 for character in text)  # A Chinese character is about one.
        if not 0 < len(text) <= MAX_CHARACTERS or tokens > MAX_TOKENS:
            return error(400, "The input is empty, or over the maximum input limit.")
        if (kind := body.get("response_format", "mp3")) not in self.audio:
            return error(400, f"response_format must be one of [{' '.join(self.audio)}]")
        self.spoken.append(body)
        return Response(iter([self.audio[kind]]), content_type=f"audio/{kind}")
