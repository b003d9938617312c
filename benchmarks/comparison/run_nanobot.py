"""Starts nanobot, in its own environment: pointed at our Bot API, kept on loopback, and spared its tokenizer.

A line on its input sets its clock to that time. It answers with a line once it has done the work that is then due.
"""

import asyncio
import os
import socket
import sys
import threading
import time
from typing import Any

import tiktoken
import time_machine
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


def follow_clock() -> None:
    """Starts the thread that takes times from the input, and moves nanobot's own output to its log."""
    from nanobot.agent.loop import AgentLoop
    from nanobot.cron.service import CronService

    answers, run = os.fdopen(os.dup(1), "w"), AgentLoop.run
    os.dup2(2, 1)

    async def catch_up(agent: Any) -> None:
        cron: CronService = agent.cron_service
        agent._next_idle_compact_check_at = 0
        agent._check_expired_sessions_if_due()
        await asyncio.gather(*agent._background_tasks)
        await cron._on_timer()

    def serve(agent: Any, loop: asyncio.AbstractEventLoop) -> None:
        traveller = None
        for line in sys.stdin:
            while agent._pending_queues:
                time.sleep(0.005)
            traveller = traveller or time_machine.travel(float(line)).start()
            traveller.move_to(float(line))
            asyncio.run_coroutine_threadsafe(catch_up(agent), loop).result()
            print(file=answers, flush=True)

    async def run_with_clock(agent: Any) -> None:
        threading.Thread(target=serve, args=(agent, asyncio.get_running_loop()), daemon=True).start()
        await run(agent)

    AgentLoop.run = run_with_clock


def main(telegram_url: str, config: str) -> None:
    sys.addaudithook(loopback_only)
    build = ApplicationBuilder.build
    ApplicationBuilder.build = lambda self: build(
        self.base_url(f"{telegram_url}/bot").base_file_url(f"{telegram_url}/file/bot")
    )
    tiktoken.get_encoding = lambda name: WordTokenizer()
    follow_clock()
    from nanobot.cli.commands import app

    app(["gateway", "--foreground", "--config", config])


if __name__ == "__main__":
    main(*sys.argv[1:])
