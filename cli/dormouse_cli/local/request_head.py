"""Reads the head of an ordinary HTTP/1.1 request, which the standard library gives to its slow e-mail parser."""

import re
from http.client import HTTPMessage
from io import BufferedReader

REQUEST_LINE = re.compile(rb"([A-Z]+) (/(?!/)[!-~]*) HTTP/1\.1\r\n")
HEADERS = re.compile(rb"(?:[A-Za-z0-9-]+: (?:[!-~][ -~]*)?\r\n){1,90}\r\n")


def read(line: bytes, stream: BufferedReader) -> tuple[str, str, HTTPMessage] | None:
    """Returns the method, the path and the headers that follow a request line.

    Returns None, having read nothing, unless the head has arrived whole and needs no special handling.
    """
    if not (start := REQUEST_LINE.fullmatch(line)) or not (found := HEADERS.match(stream.peek())):
        return None
    headers = HTTPMessage()
    for header in found[0][:-4].decode().split("\r\n"):
        name, _, value = header.partition(": ")
        if name.lower() == "expect" or (name.lower() == "connection" and value != "keep-alive"):
            return None
        headers.set_raw(name, value)
    stream.read(found.end())
    return start[1].decode(), start[2].decode(), headers
