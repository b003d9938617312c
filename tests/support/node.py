"""Runs `dormouse node` in a process of its own, paired as a person pairs it."""

import json
import os
import subprocess

from click.testing import CliRunner

from dormouse_cli.main import main
from tests.support.harness import wait_until
from tests.support.terminal import DORMOUSE


class PairedNode:
    """A node that is paired with the bot as "laptop". It is online inside a `with` block."""

    def __init__(self, bot, folder, **environment):
        self.home, self.shared, self._output = folder / "node", folder / "shared", folder / "output.txt"
        self.shared.mkdir()
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith("AWS_")} | environment
        [invitation] = bot.after(lambda: bot.owner.say("/nodes pair laptop"))
        self.link = invitation.split()[-1]
        assert "Paired as laptop" in self.pair()

    def pair(self):
        return CliRunner().invoke(main, ["node", "pair", self.link, "--dir", str(self.home)]).output

    def offer(self, **offers):
        """Writes node.json, which says what the node lets the bot do."""
        (self.home / "node.json").write_text(json.dumps(offers))

    @property
    def token(self):
        return json.loads((self.home / "pairing.json").read_text())["token"]

    @property
    def output(self):
        return self._output.read_text()

    def __enter__(self):
        with self._output.open("w") as output:
            command = [DORMOUSE, "node", "run", "--dir", self.home]
            self.process = subprocess.Popen(command, env=self._environment, stdout=output, stderr=output)
        try:
            wait_until(lambda: self.output, "the node's first line")
            assert "is online" in self.output, self.output
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        print(self.output)
