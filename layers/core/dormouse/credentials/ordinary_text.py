"""Tells words, names in code and placeholders from the secrets whose place or prefix they share."""

import re

SAMPLE = 200
PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
SPEAKABLE = re.compile(r"(?=.*[aeiouy])(?!.*[^aeiouy]{5}).{3,20}", re.IGNORECASE)
SHORT_WORDS = {"a", "as", "at", "by", "db", "id", "in", "is", "it", "my", "no", "of", "on", "or", "to", "v"}
# Three groups of digits among letters, a very long number, or a UUID.
SCRAMBLED = re.compile(r"\d[A-Za-z]+\d+[A-Za-z]+\d|\d{11}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}")
NUMBER = re.compile(r"-?\d+\.\d+(?:e[+-]?\d+)?|\d{4}-\d\d-\d\d(?:T\d\d)?|0x[0-9a-fA-F]{40}")
REFERENCE = re.compile(
    r"^[~.]{0,2}/"  # A path.
    r"|^\w+\.[\w.]*(?:_|pass|pw|secret|token|key)|^(?:self|this|settings|config|args|os|process|var)\."  # Code.
    r"|^(?:see|ask|same|replace|insert|enter)[-_]|example|placeholder"
    r"|your.*(?:pass|secret|token|key)|(?:pass|secret|token|key).*here",
    re.IGNORECASE,
)
SLUG_START = re.compile(r"(?:[a-z]{3,}|[A-Z][a-z]{3,}|[A-Z]{4,}|\d{4}|\w\w?-[a-z]{3,})[-_]")
LABELLED_KEY = re.compile(r"[a-z0-9]{1,10}-(?=[a-z0-9]*[A-Z])(?=[A-Z0-9]*[a-z])[A-Za-z0-9]{32}")
URL_PLACEHOLDER = re.compile(
    r"(?i:(?:(?:your|my|the|db|user|proxy|api|app|auth|access)[_-]?)?(?:pass(?:word|wd)?|pwd?|token|key)(?:[_-]here)?)"
    r"|(?i:(?:api|app|client)[_-]?secret|x{3,})|\$?\{.*\}(?:\?.*)?|\$\(\w+\)|\$[A-Z_]+|<.*>|\[.*\]"
    r"|%s|%\(\w+\)s|%[A-Z_]+%|[*.•…]+"
    r"|\d{1,5}[?#,;|)\"'\]].*"  # A port, and then text with an address in it.
)


def is_words(value: str) -> bool:
    """Returns whether a value is made of words and a few numbers, as a slug or a name in code is."""
    value = value[:SAMPLE]
    parts = PART.findall(value)
    letters = sum(map(len, parts))
    in_words = sum(len(part) for part in parts if SPEAKABLE.fullmatch(part) or part.lower() in SHORT_WORDS)
    if letters <= sum(map(str.isdigit, value)) or SCRAMBLED.search(value):
        return False
    # Random letters are often speakable, but seldom in one case or in long words.
    is_one_case = value.islower() or value.isupper()
    is_divided = len(re.findall(r"[-_./]", value)) >= 2
    if is_one_case:
        return bool(re.search("[-_./]", value)) and in_words >= (0.5 if is_divided else 0.8) * letters
    return in_words >= (0.7 if is_divided else 0.9) * letters and letters >= (3 if is_divided else 4) * len(parts)


def is_slug(value: str) -> bool:
    """Returns whether what follows a key's prefix is a title, which may end in an article's id."""
    rest = value.partition("-")[2][:SAMPLE]
    if LABELLED_KEY.match(rest) and not is_words(rest):
        return False
    return bool(SLUG_START.match(rest)) or is_words(rest) or (rest.islower() and rest.count("-") > 4)


def is_reference(value: str) -> bool:
    """Returns whether a value only says where a secret is, or goes. People make passwords and tokens of words too."""
    return is_words(value) and bool(REFERENCE.search(value[:SAMPLE]))


def is_name(value: str) -> bool:
    """Returns whether a value may be the name of a secret or of a token, or says where one is."""
    return is_reference(value) or (is_words(value) and (value.islower() or value.isupper()))


def is_url_placeholder(password: str) -> bool:
    """Returns whether what stands in a URL's place for a password only shows where one would go."""
    return bool(URL_PLACEHOLDER.fullmatch(password))
