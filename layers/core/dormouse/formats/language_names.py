"""Finds a language's tag from what people type, and its name from its tag."""

import re
import unicodedata

_TABLE = """
af Afrikaans; am Amharic አማርኛ; ar Arabic العربية; az Azerbaijani azərbaycan; be Belarusian беларуская
bg Bulgarian български; bn Bengali বাংলা bangla; bs Bosnian bosanski; ca Catalan català; cs Czech čeština
cy Welsh cymraeg; da Danish dansk; de German deutsch alemán немецкий 德语; el Greek ελληνικά; eo Esperanto
en English englisch inglés английский 英语 英文; es Spanish español castellano spanisch испанский 西班牙语
et Estonian eesti; eu Basque euskara; fa Persian فارسی farsi; fi Finnish suomi; fil Filipino tagalog
fr French français französisch francés французский 法语; ga Irish gaeilge; gl Galician galego; gu Gujarati ગુજરાતી
ha Hausa; he Hebrew עברית; hi Hindi हिन्दी हिंदी; hr Croatian hrvatski; hu Hungarian magyar; hy Armenian հայերեն
id Indonesian indonesia; is Icelandic íslenska; it Italian italiano italienisch итальянский 意大利语
ja Japanese 日本語 japanisch japonés японский 日语; ka Georgian ქართული; kk Kazakh қазақша; km Khmer ខ្មែរ
kn Kannada ಕನ್ನಡ; ko Korean 한국어; ku Kurdish kurdî; ky Kyrgyz кыргызча; la Latin; lt Lithuanian lietuvių
lv Latvian latviešu; mk Macedonian македонски; ml Malayalam മലയാളം; mn Mongolian монгол; mr Marathi मराठी
ms Malay melayu; mt Maltese malti; my Burmese မြန်မာ; nb Norwegian norsk; ne Nepali नेपाली; nl Dutch nederlands
pa Punjabi ਪੰਜਾਬੀ; pl Polish polski; ps Pashto پښتو; pt Portuguese português portugiesisch португальский 葡萄牙语
ro Romanian română; ru Russian русский russisch ruso 俄语; si Sinhala සිංහල; sk Slovak slovenčina
sl Slovenian slovenščina; so Somali; sq Albanian shqip; sr Serbian српски srpski; sv Swedish svenska
sw Swahili kiswahili; ta Tamil தமிழ்; te Telugu తెలుగు; tg Tajik тоҷикӣ; th Thai ไทย; tr Turkish türkçe
uk Ukrainian українська украинский; ur Urdu اردو; uz Uzbek; vi Vietnamese; yo Yoruba; yue Cantonese 粵語 粤语; zu Zulu
ceb Cebuano; gsw Alemannic schwiizerdütsch; haw Hawaiian; lb Luxembourgish; mi Maori; nn Nynorsk; yi Yiddish
zh Chinese 中文 汉语 简体中文 mandarin chinesisch chino китайский
"""
"""Each language's tag, its English name, and other names for it."""
_NAMES = {tag: names for tag, *names in map(str.split, re.split(r"[;\n]", _TABLE.strip()))}
VARIANTS = {
    "cn": "zh",
    "jp": "ja",
    "ua": "uk",
    "swiss german": "gsw",
    "traditional chinese": "zh-Hant",
    "繁體中文": "zh-Hant",
    "simplified chinese": "zh",
    "brazilian portuguese": "pt-BR",
    "british english": "en-GB",
    "american english": "en-US",
}
TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?")


def find_tag(text: str) -> str | None:
    """Returns the tag for a language's name or tag, or None. Any two-letter code is taken."""
    wanted = _plain(text)
    for tag, names in _NAMES.items():
        if wanted in map(_plain, names):
            return tag
    if wanted in VARIANTS:
        return VARIANTS[wanted]
    if (found := TAG.fullmatch(wanted)) and (len(found[1]) == 2 or found[1] in _NAMES):
        return "-".join(filter(None, (found[1], (found[2] or "").title(), (found[3] or "").upper())))
    return None


def english_name(tag: str) -> str:
    """Returns a name such as `German` or `Portuguese (pt-BR)`, or the tag itself if its language is not listed."""
    base = tag.partition("-")[0]
    if base not in _NAMES:
        return tag
    return _NAMES[base][0] if base == tag else f"{_NAMES[base][0]} ({tag})"


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFD", " ".join(name.casefold().split()))
    return "".join(each for each in letters if not unicodedata.combining(each))
