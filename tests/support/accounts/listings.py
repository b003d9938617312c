"""Reads what `mail_search` lists, and makes a mailbox's proxy behave like other providers' servers."""

import re

from tests.support.accounts.imap_proxy import ImapProxy


def search(bot, **arguments):
    result = bot.tool("mail_search", **arguments)
    assert not result.is_error, result.text
    return result.text


def subjects(text):
    return [line.split(" | ")[3] for line in text.splitlines() if " | " in line]


def pages(bot, **arguments):
    """Returns the text of each page of a search."""
    texts = [search(bot, **arguments)]
    while following := re.search(r'page="(.+)"', texts[-1]):
        texts.append(search(bot, **arguments, page=following[1]))
        assert texts[-1] != texts[-2]
    return texts


def refuse(mailbox, words, answer=b"NO [CANNOT] Not here"):
    """Has the server refuse each command with these words."""
    mailbox.proxy.on_command = lambda line: ImapProxy.Answer(answer) if words in line else line


def like_gmail(mailbox):
    """Makes Dovecot's archive All Mail. Gmail's own search becomes one for everything, and labels are only recorded."""

    def command(line):
        if re.search(rb"STORE .*X-GM-LABELS", line):
            return ImapProxy.Answer(b"OK Success")
        return line.replace(b" X-GM-LABELS", b"").replace(b"X-GM-RAW", b"NOT SUBJECT")

    mailbox.proxy.change_capabilities(without=["SORT"], adding=["X-GM-EXT-1"])
    with_capabilities = mailbox.proxy.on_response
    mailbox.proxy.on_response = lambda line: with_capabilities(line).replace(b"\\Archive", b"\\All")
    mailbox.proxy.on_command = command
