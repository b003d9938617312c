"""Recognises an account's cap on the memory of a function, and says what it means for the bot."""

import re
from collections.abc import Iterable

PARAMETER = "MaxMemory"
SIZES = (512, 1024, 1536, 2048, 3008)
"""The values that the parameter takes."""
UNCAPPED = SIZES[-1]
WHOLE_CORE = 1769
AGENT_MB = 1024
# No API gives the cap. Only this refusal does.
REFUSAL = re.compile(r"'memorySize'.* must have value less than or equal to (\d+)", re.IGNORECASE)


def size_under_cap(failures: Iterable[str], asked: int) -> int | None:
    """Returns the largest size that the account allows, if these failures say that it refused `asked` megabytes."""
    caps = [int(found[1]) for found in map(REFUSAL.search, failures) if found]
    if not caps or min(caps) >= asked:
        return None
    return max((size for size in SIZES if size <= min(caps)), default=None)


def effects(size: int) -> str:
    """Says what is off or slower when no function has more than `size` megabytes."""
    sentences = [f"No function gets more than {size} MB."]
    if size < AGENT_MB:
        sentences.append("Replies take a little longer, and the browser cannot open heavy pages.")
    if size < WHOLE_CORE:
        sentences.append(
            "The browser, drawing, reading files and pages, searching history, commands and stdio MCP servers take "
            f"up to {WHOLE_CORE / size:.1f} times as long, and the largest files and drawings are refused."
        )
    sentences.append("A command that needs more memory is stopped.")
    return " ".join(sentences)


def how_to_lift(stack: str, region: str) -> str:
    return (
        "AWS raises a new account's cap as the account is used. To have it sooner, open a case in the AWS Support "
        f"Center and ask for {UNCAPPED} MB of Lambda function memory in {region}. "
        f"Then run `dormouse deploy --stack {stack} --region {region} --set {PARAMETER}={UNCAPPED}`."
    )
