"""Times the first page of `mail_search` in a mailbox of 50,000, on Dovecot with no text index and the local stack."""

import os
import random
import re
import statistics
import sys
import time
from datetime import UTC, datetime
from email.utils import formatdate
from pathlib import Path

from dormouse.accounts.record import Server
from tests.support.accounts import tls
from tests.support.accounts.dovecot import FOLDERS, Dovecot
from tests.support.accounts.servers import Servers, TestMailbox
from tests.support.harness import Harness

MAILS = {"": 44_000, FOLDERS["Archive"]: 4_000, FOLDERS["Sent"]: 2_000}
"""How many mails each folder has. The first is the inbox."""
YEARS, RUNS, TARGET_SECONDS = 5, 7, 1
RNG = random.Random(1)
WORDS = ["".join(RNG.choices("etaoinshrdlucm", k=RNG.randint(3, 9))) for _ in range(5000)]
LINES = [" ".join(RNG.choices(WORDS, k=10)) for _ in range(2000)]
MONTH_AGO = f"{datetime.fromtimestamp(time.time() - 30 * 86_400, UTC):%Y-%m-%d}"
SEARCHES = {
    "the inbox": {},
    "unread": {"unread": True},
    "a sender": {"sender": "person7@"},
    "since a month ago": {"since": MONTH_AGO},
    "a word in 2% of the bodies": {"query": "invoice"},
    "a word in one old subject": {"query": "zeppelin"},
}
WHOLE_TEXT = {"a word in one old body": {"query": "marzipan"}}
"""Reported without a target: the server has to read nearly every mail before there is anything to show."""
HEADERS_ONLY = re.compile(r"BODY\.PEEK\[HEADER\.FIELDS [^]]*\]|BODYSTRUCTURE")


def mail(number: int, arrived: float, subject: str = "", word: str = "") -> bytes:
    """Returns a mail: half are newsletters of 12 kB, a twentieth have a file of 40 kB, and the rest are short."""
    kind, person = RNG.random(), RNG.randrange(400)
    head = [
        *(f"Received: from mx{hop}.example.org by mail.example.org; {formatdate(arrived)}" for hop in range(3)),
        f"From: Person {person} <person{person}@example.org>\nTo: ada@example.org\nDate: {formatdate(arrived)}",
        f"Subject: {subject or ' '.join(RNG.choices(WORDS, k=5))}\nMessage-ID: <{number}@example.org>",
        "MIME-Version: 1.0",
    ]
    body = "\n".join([*RNG.choices(LINES, k=15), word or ("invoice" if RNG.random() < 0.02 else "")])
    if kind < 0.5:
        head.append("List-Unsubscribe: <mailto:leave@example.org>\nContent-Type: multipart/alternative; boundary=b")
        html = "</p>\n<p>".join(RNG.choices(LINES, k=140))
        body = f"--b\n\n{body}\n--b\nContent-Type: text/html\n\n<p>{html}</p>\n--b--"
    elif kind < 0.55:
        head.append("Content-Type: multipart/mixed; boundary=b")
        file = "Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n" + ("QUJD" * 19 + "\n") * 520
        body = f"--b\n\n{body}\n--b\n{file}--b--"
    return "\n".join([*head, "", body, ""]).encode()


def fill(dovecot: Dovecot, address: str) -> None:
    """Writes the maildir. One mail in a hundred is out of order, as if it had been moved in later."""
    home, now = Path(dovecot.root, "mail", address), time.time()
    for name, count in MAILS.items():
        folder = home / f".{name}" if name else home
        for part in ("cur", "new", "tmp"):
            (folder / part).mkdir(parents=True)
        for number in range(count):
            age = 1 - number / count
            arrived = now - YEARS * 365 * 86_400 * (RNG.uniform(age, 1) if number % 100 == 99 else age)
            rare = {} if name else {10: {"subject": "The zeppelin"}, 20: {"word": "marzipan"}}.get(number, {})
            data, flags = mail(number, arrived, **rare), "S" if RNG.random() < 0.9 else ""
            sizes = f"S={len(data)},W={len(data) + data.count(10)}"
            (path := folder / "cur" / f"{1_600_000_000 + number}.M{number}.bench,{sizes}:2,{flags}").write_bytes(data)
            os.utime(path, (arrived, arrived))
    for path in (home, *home.rglob("*")):
        os.chown(path, dovecot.owner.pw_uid, dovecot.owner.pw_gid)


def timed(bot: Harness, arguments: dict[str, object]) -> tuple[float, str]:
    began = time.perf_counter()
    result = bot.tool("mail_search", **arguments)
    while " | " not in result.text and (following := re.search(r'page="(.+)"', result.text)):
        result = bot.tool("mail_search", **arguments, page=following[1])
    assert not result.is_error and " | " in result.text, result.text
    return time.perf_counter() - began, result.text.partition(".")[0]


def fetches_bodies(bot: Harness, mailbox: TestMailbox) -> bool:
    """Makes each search through the proxy, which records the commands."""
    mailbox.connect(bot)
    for arguments in SEARCHES.values():
        timed(bot, arguments)
    fetches = [HEADERS_ONLY.sub("", each) for each in mailbox.proxy.commands if " FETCH " in each]
    assert fetches
    return any(re.search("BODY|BINARY|RFC822", each) for each in fetches)


def main() -> bool:
    bot, is_met = Harness(), True
    bot.reset()
    with bot.stack, Servers(Dovecot) as servers:
        mailbox = servers.new_mailbox()
        fill(servers.imap, mailbox.address)
        mailbox.connect(bot, imap=Server(host=tls.HOST, port=servers.imap.port))
        for label, arguments in (SEARCHES | WHOLE_TEXT).items():
            # In the first run Dovecot indexes the files and caches the headers, as it otherwise does on delivery.
            (first, _), *runs = [timed(bot, arguments) for _ in range(1 + (RUNS if label in SEARCHES else 1))]
            median, most = statistics.median(each for each, _ in runs), max(each for each, _ in runs)
            print(f"{label}: median {median:.2f} s, at most {most:.2f} s, at first {first:.2f} s. {runs[-1][1]}")
            is_met &= median < TARGET_SECONDS or label in WHOLE_TEXT
        has_bodies = fetches_bodies(bot, mailbox)
        print(f"Bodies fetched: {'some' if has_bodies else 'none'}")
    return is_met and not has_bodies


if __name__ == "__main__":
    sys.exit(not main() and f"A first page took over {TARGET_SECONDS} s, or a body was fetched.")
