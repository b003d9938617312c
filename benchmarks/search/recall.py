"""Measures how much of the evidence for questions about old conversations `history_search` finds.

It takes a folder of JSON files, or one file. Each has `messages` (id, speaker, date in Unix seconds, text) and
`questions` (question, and `evidence`, the ids of the messages that answer it).
"""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

from benchmarks.search import unasked
from benchmarks.search.stand_in import TableAndBucket, call
from dormouse.messaging.entry import HistoryMessage
from dormouse_tools.history.history_search import history_search

SHOWN_CHARS = 4000
TARGET = 0.8


def load(services: TableAndBucket, chat_id: int, messages: list[dict[str, Any]]) -> dict[str, str]:
    """Stores a conversation as a group's history. Returns each message's id in the file by its id in the chat."""
    users = list(dict.fromkeys(message["speaker"] for message in messages))
    for number, message in enumerate(messages, 1):
        sender = {"user_id": 1 + users.index(message["speaker"]), "name": message["speaker"], "direction": "in"}
        place = {"chat_id": chat_id, "message_id": number, "at": message["date"]}
        services.add(HistoryMessage(**place, **sender, text=message["text"]))
    return {str(number): message["id"] for number, message in enumerate(messages, 1)}


def found(question: str, chat_id: int) -> list[str]:
    """Returns the ids of the messages whose lines lie whole within the start of the result."""
    text = call(history_search, {"query": question}, chat_id)[1]
    header, *lines = (f"{text}\n"[: SHOWN_CHARS + 1].rpartition("\n")[0]).splitlines()
    return [line.split("\t")[header.split("\t").index("message_id")] for line in lines if "\t" in line]


def report(label: str, counts: list[tuple[int, int]]) -> float:
    """Prints and returns the mean share of a question's evidence that was found."""
    mean = statistics.mean(hit / wanted for hit, wanted in counts)
    pooled = sum(hit for hit, _ in counts) / sum(wanted for _, wanted in counts)
    print(f"{label:20} {len(counts):5} questions: {mean:.1%} of a question's evidence, {pooled:.1%} of all evidence")
    return mean


def main(data: Path) -> bool:
    services, everything = TableAndBucket(), []
    unasked_hits: list[bool] = []
    small_talk: list[bool] = []
    for place, path in enumerate(sorted(data.glob("*.json")) if data.is_dir() else [data], 1):
        conversation = json.loads(path.read_text(encoding="utf-8"))
        ids = load(services, -place, conversation["messages"])
        asked = [(each["question"], set(each["evidence"])) for each in conversation["questions"] if each["evidence"]]
        counts = [(len(wanted & {ids[id_] for id_ in found(text, -place)}), len(wanted)) for text, wanted in asked]
        report(path.name, counts)
        everything += counts
        hits = unasked.recalled(-place, [text for text, _ in asked] + unasked.SMALL_TALK)
        for (_, wanted), some in zip(asked, hits, strict=False):
            unasked_hits += [any(ids[id_] in wanted for id_ in some)] if some else []
        small_talk += map(bool, hits[len(asked) :])
    mean = report("All", everything)
    print(
        f"Recall without being asked fires on {len(unasked_hits) / len(everything):.1%} of the questions, and "
        f"{sum(unasked_hits) / max(len(unasked_hits), 1):.1%} of those get evidence.\n"
        f"It fires on {statistics.mean(small_talk):.1%} of small talk: {len(unasked.SMALL_TALK)} lines in each chat."
    )
    return mean >= TARGET


if __name__ == "__main__":
    given = Path(sys.argv[1]) if len(sys.argv) == 2 and sys.argv[1] else None
    if not given or not (given.is_file() or any(given.glob("*.json"))):
        sys.exit("Give a folder of conversations as JSON files: make benchmark-recall DATA=FOLDER")
    sys.exit(not main(given) and f"Less than {TARGET:.0%} of the evidence was found.")
