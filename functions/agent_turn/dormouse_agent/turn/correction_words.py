"""Tells from a person's words whether they correct a draft or ask for something more.

The patterns cover the bot's languages, and the commonest words of French, Italian and Portuguese. They are compiled at
first use, which an ordinary turn never reaches.
"""

import re

OPENING_CHARS = 30
CORRECTS = (
    r"^\W*(no(?! (rush|hurry|problem|worries|need))|nope|too|more|less|nein|zu|нет|non)\b|^\W*不|改|短一?点|错了"
    r"|\b(actually|rather|wrong|i meant?|oops|scratch that|make (it|that|this)|shorte[nr]|longer"
    r"|(change|fix) (it|that|the)|re(write|phrase|word|do)|lieber|doch|kürzer|länger|falsch|änder\w*|mejor"
    r"|más (cort|larg)\w|cambia\w*|hazlo|лучше|короче|длиннее|измени|исправь|перепиши|plutôt|plus court|invece)\b"
)
INSTEAD = r"\b(instead(?! of)|stattdessen|en (su )?lugar|en vez|вместо|à la place)\b|换成"
PARTS = (
    r"address|subject|title|word|version|draft|try|go\b|line|sentence|paragraph|thing|tone|way|time|day|date"
    r"|satz|zeile|absatz|vez|asunto|direcci|frase|línea|строк|фраз|тем"
)
"""What "another" may be followed by when it is about the same draft."""
ANOTHER = (
    rf"\b(another|separate(ly)?|a second|one more|a new (e?mail|message)|noch eine?n?|weitere[ns]?|zweite|otr[oa]"
    rf"|ещ[её] одн\w*|отдельн\w*|une? autre)\b(?! (e?mail )?({PARTS}))|另(?!一个(地址|邮箱|主题))|再[发写]"
)
ALSO = (
    r"^\W*(and|now|then|next|plus|und|jetzt|dann|y|ahora|и|теперь|et)\b|也|还要|\btoo\W*$|\btoo[,.]"
    r"|\b(also|as well|the same|while you|auch|außerdem|también|además|тоже|также|aussi|anche|também)\b"
)
NEW_REQUEST = (
    r"(^|[,.!?:] )\W*((please|can you|could you|ok|okay|but|bitte) )*"
    r"(send|e?mail|write|tell|ask|message|text|remind|invite|reply|answer|thank|let|forward|schreibe?|schicke?|sende"
    r"|frage?|escr[ií]be(le)?|env[ií]a(le)?|m[aá]nda(le)?|pregunta|напиши|отправь|спроси|écris|envoie|scrivi)\b"
    r"(?! (it|that|this|es|das|его|это)\b)|^\W*请?(给|告诉|问)"
)
BOTH = (
    r"\W*((no|i|want|wanted|need|send|keep|do|please|nein|ich|will|bitte|quiero|нет|хочу|нужны)\W+)*"
    r"(both|beides?|amb[oa]s|l[oa]s dos|об[ае]|两[个封]?都要?|都要|两者)(\W+(of them|e?mails|please|bitte))*\W*"
)


def opens_as_correction(words: str) -> bool:
    return bool(re.search(CORRECTS, words[:OPENING_CHARS]))


def says_instead(words: str) -> bool:
    return bool(re.search(INSTEAD, words))


def says_also(words: str) -> bool:
    return bool(re.search(ALSO, words))


def asks_for_another(words: str) -> bool:
    return bool(re.search(ANOTHER, words))


def is_new_request(words: str) -> bool:
    return bool(re.search(NEW_REQUEST, words))


def wants_both(words: str) -> bool:
    """Returns whether this is the answer that a card suggests when it has replaced another."""
    return bool(re.fullmatch(BOTH, words))
