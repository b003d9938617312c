"""Tells from a person's own words whether they ask for a one-time code or a sign-in link, which mail otherwise hides.

A request that is missed costs one tap on a card, so the patterns take only clear ones. They are compiled at first use.
"""

import re

from dormouse.accounts import masking_words
from dormouse_agent.turn import own_words
from dormouse_agent.turn.state import State

MAX_CHARS = 400
"""A longer message is likely to hold pasted text."""
LINK = (
    r"\b(reset|magic|sign[- ]?in|log[- ]?in|verification|verify|confirmation|activation|password)[- ]link"
    r"|\blink to (reset|verify|confirm my|activate|(sign|log) ?in)|(anmelde|bestätigungs|aktivierungs|passwort)-?link"
    r"|link zum (zurücksetzen|anmelden)|enlace (mágico|(de|para) (restablec|verifica|acceso|inici|confirma|activa))"
    r"|lien (magique|(de|pour) (réinitialis|connexion|vérifi|confirm|activ))"
    r"|ссылк\w (для|на) (сброс|вход|подтвержд|восстановл|активац)|(重置|登录|验证|激活)(密码)?的?链接"
)
NAMED = rf"{masking_words.ONE_TIME_CODE}|{LINK}|\b2fa\b|\bconfirmation code|\b(\d|six|four)[- ]digit code"
ASKS = (
    r"\?|？|\b(what|which|give|get|tell|show|read|find|fetch|grab|need|want|copy|send me|look|check|open|please|pls"
    r"|wie|welche\w?|gib|zeig\w?|sag\w?|such\w?|hol\w?|lies|schick mir"
    r"|brauche|bitte|cuál|dame|dime|busca|muéstrame|necesito|lee"
    r"|quel|quoi|donne\w?|trouve\w?|montre\w?|cherche\w?|besoin|како[йв]|дай|найди|покажи|скажи|пришли|нуж[не]\w{1,2})\b"
    r"|多少|什么|给我|告诉我|查|找|看"
)
PLAIN_CODE = (
    r"\b(what(['’]?s| is| was)|(give|tell|read) me|get( me)?|i need) (the|my|that) ([\w.-]+ ){0,2}(code|pin)\b"
    r"(\W*$|.{0,40}\b(sent|e?mail(ed)?|inbox|got|came|from|received)\b)"
    r"|\bcode\b.{0,30}\b(just (sent|e?mailed|came|got))"
    r"|\b(what|which) code (did|has) .{1,40}\b(sen[dt]|e?mail(ed)?|get|receive)\b"
    r"|\bdid (the|my) code (arrive|come)"
    r"|\bwelchen code .{1,40}(geschickt|gesendet)|\bqué c[oó]digo .{0,40}(envi|mand|lleg)"
    r"|\bquel code .{1,40}(envoy|reçu)"
    r"|\b(wie (lautet|ist)|gib mir|sag mir) (der|den|mein(en)?) ([\w.]+-)?code\b"
    r"|\b(cuál es|dame|dime) (el|mi) c[oó]digo\b|\b(quel est|donne[- ]moi) (le|mon) code\b"
    r"|\b(какой|дай|скажи|пришли)( мне| там)? код\b"
)
"""Requests for "the code" with no closer name."""
OTHER_CODE = (
    r"\b(post(al)?|zip|source|promo|discount|coupon|voucher|door|gate|wi-?fi|dress|area|country|error|status|qr|bar"
    r"|tax|sort|swift|booking|meeting|python|java\w*|script|function|snippet|review|bug|repo|commit|patch|sample"
    r"|example|conduct|locker|lock ?box|alarm"
    r"|tür\w*|rabatt\w*|gutschein\w*|fuente|descuento|puerta|porte|réduction|домофон\w*|двери|ошибки)\b"
)
DECLINES = (
    r"\b((don['’]?t|do not|never|not) (\w+ )?(show|read|tell|reveal|include|give|open|want|need)|without|hide|mask|skip"
    r"|ignore|except|delete|archive|trash|explain|why|phishing|scam|(tell|write to|ask) (?!me\b)\w+"
    r"|what(['’]?s| is| are) an?|how (do|does|to)|nicht|keine?n?|ohne"
    r"|lösch\w*|archivier\w*|no (me )?(muestres|leas|digas)|sin|borra|elimina|archiva|pas|sans"
    r"|supprime\w?|не|без|удали)\b"
    r"|不要|别|删除|归档"
)


def in_turn(state: State) -> bool:
    """Returns whether the person asks for one in the open turn. A job has no person who could."""
    return any(map(is_request, own_words.in_turn(state)))


def is_request(words: str) -> bool:
    words = words.strip().lower()
    if len(words) > MAX_CHARS or re.search(DECLINES, words):
        return False
    if re.search(NAMED, words):
        return bool(re.search(ASKS, words)) or len(words.split()) <= 4
    return bool(re.search(PLAIN_CODE, words)) and not re.search(OTHER_CODE, words)
