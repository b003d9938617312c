"""Leaves the long tracking links out of a mail that has many, since each costs as much as a paragraph."""

import re

LINK = re.compile(r"https?://[^\s<>\"()]++")
TRACKING_PARAMETER = re.compile(r"(?<=[?&])(?:utm_\w+|mc_[ce]id|fbclid|gclid|_hs(?:enc|mi))=[^&#]*&?")
MATTERS = re.compile(
    r"(?i)unsubscribe|track|invoice|receipt|\bpay|\bjoin|download|ticket|order|booking|in (your )?browser|online"
    r"|abmelden|abbestell|rechnung|sendung|factur|pedido|baja|désabonn|commande|отписа|заказ|退订|订单"
)
LONG_CHARS = 100
MAX_CHARS = 2000
"""How many characters of long links one mail may show."""
LEFT_OUT = "long link"


def shortened(text: str) -> tuple[str, int]:
    """Returns the text, and how many links it has lost. Those whose words say that they matter are the last to go."""
    if sum(len(url) for url in LINK.findall(text) if len(url) > LONG_CHARS) <= MAX_CHARS:
        return text, 0
    text = LINK.sub(lambda found: TRACKING_PARAMETER.sub("", found[0]).rstrip("?&"), text)
    long = [found for found in LINK.finditer(text) if len(found[0]) > LONG_CHARS]
    room, dropped = MAX_CHARS, set()
    for found in sorted(long, key=lambda found: not MATTERS.search(_label(text, found.start()))):
        if len(found[0]) <= room:
            room -= len(found[0])
        else:
            dropped.add(found.start())
    return LINK.sub(lambda found: LEFT_OUT if found.start() in dropped else found[0], text), len(dropped)


def _label(text: str, start: int) -> str:
    """Returns the words just before a link, without the end of an earlier one."""
    return re.split(r"[\[)]|\n\n|\S{30}", text[max(start - 80, 0) : start])[-1]
