"""Runs the `dormouse` command in a process of its own, as a person does."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.harness import wait_until

DORMOUSE = Path(sys.executable).with_name("dormouse")
LATER = "from dormouse import clock; clock.offset = {}; from dormouse_cli.main import main; main()"


def run(folder, *arguments, **environment):
    return subprocess.run(
        [DORMOUSE, *arguments], cwd=folder, env=os.environ | environment, capture_output=True, text=True, timeout=90
    )


class RunningCli:
    """A process of `dormouse local` or `dormouse sam-local`.

    A `with` block begins at its "ready" line. `later_by` moves its clock on by so many seconds.
    """

    def __init__(self, folder, *arguments, later_by=0, program=DORMOUSE, **environment):
        self._output = folder / f"output-{len(list(folder.glob('output-*')))}.txt"
        with self._output.open("w") as output:
            start = [sys.executable, "-c", LATER.format(later_by)] if later_by else [program]
            command = [*start, *(arguments or ("local", "--no-open")), "--port", "0"]
            self.process = subprocess.Popen(
                command, cwd=folder, env=os.environ | environment, stdout=output, stderr=output
            )

    def __enter__(self):
        try:
            wait_until(lambda: self.process.poll() is not None or re.search("(?m)^ready", self.output), "ready")
            assert self.process.poll() is None, self.output
        except BaseException:
            self.process.kill()
            raise
        self.url, self.port = re.search(r"(?m)^ready at (http://127\.0\.0\.1:(\d+))", self.output).groups()
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=40)
        return self

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait(20)
        print(self.output)

    @property
    def output(self):
        return self._output.read_text()

    def say(self, text):
        """Sends a message as the owner, through the chat page's API."""
        act = {"kind": "send", "user_id": 1001, "chat_id": 1001, "text": text, "files": []}
        self.http.post("/chat/act", json=act).raise_for_status()

    def texts(self):
        return [message.get("text", "") for message in self.http.get("/chat/state").json()["chats"][0]["messages"]]

    def wait_for(self, words):
        wait_until(lambda: any(words in text for text in self.texts()), repr(words))
