"""Starts nanobot, in its own environment: pointed at our Bot API, kept on loopback, and spared its tokenizer."""

import socket
import sys
from typing import Any

import tiktoken
from telegram.ext import ApplicationBuilder


class WordTokenizer:
    """Stands in for tiktoken's encoding. It is quicker than the real one, which favours nanobot."""

    def encode(self, text: str, **_: Any) -> list[str]:
        return text.split(" ")

    def decode(self, tokens: list[str]) -> str:
        return " ".join(tokens)


def loopback_only(event: str, arguments: tuple[Any, ...]) -> None:
    """Refuses any lookup of, or connection to, another host than 127.0.0.1. It is an audit hook."""
    host = arguments[0] if event == "socket.getaddrinfo" else None
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    if host not in (None, "127.0.0.1", b"127.0.0.1"):
        raise socket.gaierror(f"The benchmark keeps to loopback, not {host!r}.")


def main(telegram_url: str, config: str) -> None:
    sys.addaudithook(loopback_only)
    build = ApplicationBuilder.build
    ApplicationBuilder.build = lambda self: build(self.base_url(f"{telegram_url}/bot"))
    tiktoken.get_encoding = lambda name: WordTokenizer()
    from nanobot.cli.commands import app

    app(["gateway", "--foreground", "--config", config])


if __name__ == "__main__":
    main(*sys.argv[1:])
