"""Keeps what SAM prints in a file, without secrets."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import click

END_LINES = 30
MASK = "*****"
URL_LOGIN = re.compile(r"(?<=://)[^/@\s]+(?=@)")
OUTPUTS_START, OUTPUTS_END = "CloudFormation outputs from deployed stack", ("Successfully ", "Error")
MISLEADING = ("requirements.txt file not found", "sam deploy --guided")
"""What SAM says in a run that works too, and what could be taken for the cause of a failure."""


class SamLog:
    """The log of one deployment, which replaces the last one's. With `verbose`, each line is printed too."""

    def __init__(self, path: Path, secrets: Collection[str], verbose: bool) -> None:
        self.path, self.verbose = path, verbose
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)
        self._end: deque[str] = deque(maxlen=END_LINES)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.touch(mode=0o600)

    def record(self, output: Iterable[str]) -> None:
        """Adds the output of one run of SAM, line by line as it comes."""
        self._end.clear()
        with self.path.open("a", encoding="utf-8", buffering=1) as file:
            for line in map(self._masked, _without_outputs(click.unstyle(each).rstrip() for each in output)):
                file.write(f"{line}\n")
                if self.verbose:
                    click.echo(line, err=True)
                if line.strip("-= \t") and not any(words in line for words in MISLEADING):
                    self._end.append(line)

    def failure(self, summary: str, reasons: Collection[str] = ()) -> click.ClickException:
        """Returns the error for a failed run: with the reasons, or else with the end of what SAM printed."""
        end = [] if self.verbose else [f"  {line}" for line in self._end]
        return click.ClickException("\n".join([summary, *(reasons or end), f"SAM's whole output is in {self.path}"]))

    def _masked(self, line: str) -> str:
        for secret in self._secrets:
            line = line.replace(secret, MASK)
        return URL_LOGIN.sub(MASK, line)


def _without_outputs(lines: Iterable[str]) -> Iterator[str]:
    """Leaves out the table of the stack's outputs.

    It has the link that makes its reader the owner, and SAM may break that over lines, where no mask would find it.
    """
    is_in_table = False
    for line in lines:
        if OUTPUTS_START in line:
            is_in_table = True
            yield "The stack's outputs are left out, since the link to claim the bot is among them."
        elif not is_in_table or line.startswith(OUTPUTS_END):
            is_in_table = False
            yield line
