"""Knows the words that say nothing of what a message is about, and the everyday ones that say little."""

import gzip
from bisect import bisect_left
from functools import cache
from pathlib import Path

from dormouse.formats import search_terms

_BY_LANGUAGE = {
    "English": """
        hi hello hey hiya yo howdy morning afternoon evening night goodnight bye goodbye cheers later soon welcome
        thanks thank thx ty please pls sorry oops ok okay kk yes yeah yep yup nope nah sure alright right exactly indeed
        fine good great nice cool awesome amazing perfect lovely wonderful excellent brilliant super sweet fun funny bad
        better best glad happy wow oh ah aw aww hmm hm ugh lol haha hahaha omg btw anyway actually really totally
        absolutely definitely maybe probably pretty quite bit lot lots little much many still already ever never always
        today tonight tomorrow yesterday day days week weekend time times moment sec minute long last next new
        thing things stuff something anything nothing everything someone one way kind sort idea point sense worries
        problem true well enough else done ready busy tired bored mind care hope wish guess think thought mean know knew
        remember recall forgot forget remind tell told say said ask asked talk talked mention mentioned see saw seen
        look looks sound sounds seem seems feel feeling like love want wanted need let make makes made take get gets got
        getting give go goes going gone went gonna come comes coming came back keep try help helps helped helpful
        appreciate works worked happen happened happening use used name called wait hear friend buddy mate man
    """,
    "German": """
        hallo moin servus guten gute gut morgen tag abend nacht tschüss bald später danke dank vielen bitte ja nein klar
        genau prima toll schön passt stimmt geht gehts heute gestern mal nochmal eigentlich weißt heißt hieß sag gesagt
    """,
    "Dutch": "hoi goedemorgen goedenavond doei dank bedankt dankjewel alsjeblieft nee goed mooi gaat vandaag heet",
    "Spanish": """
        hola buenos buenas días tardes noches adiós luego gracias muchas favor vale sí claro bien bueno genial perfecto
        tal hoy mañana ayer jaja llama sabes recuerdas dime
    """,
    "French": """
        salut bonjour bonsoir bonne nuit revoir bientôt merci beaucoup plaît oui non accord bien bon parfait génial va
        aujourd hui demain hier appelle sais souviens dis
    """,
    "Italian": "ciao buongiorno buonasera buonanotte grazie mille prego bene va perfetto ottimo oggi domani ieri",
    "Portuguese": "olá oi bom boa dia tarde noite tchau obrigado obrigada valeu sim bem tudo ótimo legal hoje amanhã",
    "Polish": "cześć hej dzień dobry dobranoc dzięki dziękuję proszę dobrze świetnie słychać dziś dzisiaj jutro",
    "Turkish": """
        merhaba selam günaydın iyi geceler akşamlar teşekkürler teşekkür ederim sağol lütfen evet hayır tamam harika
        nasılsın bugün yarın dün
    """,
    "Russian": """
        привет здравствуйте доброе добрый утро день вечер спокойной ночи пока спасибо большое пожалуйста ладно хорошо
        отлично понятно ок дела сегодня завтра вчера зовут помнишь напомни скажи
    """,
    "Ukrainian": """
        привіт доброго добрий ранку вечір добраніч бувай дякую ласка гаразд добре чудово справи сьогодні вчора звати
        нагадай
    """,
    "Arabic": "مرحبا أهلا السلام عليكم صباح مساء الخير النور شكرا جزيلا نعم حسنا تمام ممتاز حالك اليوم غدا أمس اسم",
    "Hebrew": "שלום היי בוקר ערב לילה טוב תודה רבה בבקשה בסדר מעולה סבבה נשמע שלומך היום מחר אתמול",
    "Chinese": "你好 谢谢 好的 再见 晚安 早上好 今天",
    "Japanese": "こんにちは おはよう おやすみ ありがとうございます わかりました",
    "Korean": "안녕하세요 감사합니다 고마워",
}
WORDS = frozenset(search_terms.words(" ".join(_BY_LANGUAGE.values())))
"""Greetings, thanks, assent, words for today, and verbs that fit any topic. The lists are model-written."""


def is_everyday(word: str) -> bool:
    """Returns whether a word is among the few thousand commonest of some language. See everyday_words.LICENSE."""
    lines, wanted = _everyday_words(), word.encode()

    def line_after(place: int) -> bytes:
        start = lines.index(b"\n", place) + 1
        return lines[start : lines.find(b"\n", start)]

    # The sorted lines are searched as they are: a set of them would take 15 MB.
    last = lines.rindex(b"\n", 0, -1)
    return line_after(bisect_left(range(last), wanted, key=line_after)) == wanted


@cache
def _everyday_words() -> bytes:
    return gzip.decompress(Path(__file__).with_name("everyday_words.txt.gz").read_bytes())
