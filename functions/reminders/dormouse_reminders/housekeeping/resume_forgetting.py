"""Wakes the eraser for each request to forget that a crash or an outage cut short, or whose preview has expired."""

from dormouse.forgetting import requests


def run() -> None:
    for id_ in requests.overdue():
        requests.wake(id_)
