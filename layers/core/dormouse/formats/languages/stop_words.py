"""The words of each language that say nothing of a text's subject. They also tell which languages a text is in.

The lists hold only grammar. Those of the libraries also have words such as "bill", "area" and "buy".
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from dormouse.formats.languages import english

LISTS = {
    "english": """a about after again all also am an and any anything are as at be because been before being between
        both but by can could did do does doing during each either ever for from had has have having he her here hers
        herself him himself his how i if in into is it its itself just many me might more most much must my myself no
        nor not of off on once only onto or other our ours ourselves out over own please shall she should so some
        something such than that the their theirs them themselves then there these they this those through to too under
        until up upon us very was we were what when where whether which while who whom whose why will with would you
        your yours yourself arent cant couldnt didnt doesnt dont hadnt hasnt havent im isnt ive shouldnt wasnt werent
        whats wont wouldnt""",
    "german": """aber alle als am an auch auf aus bei beim bin bis bist bitte da damit dann das dass dein deine dem den
        denn der des dich die diese diesem diesen dieser dieses dir doch du durch ein eine einem einen einer eines er es
        etwas euch für gegen gewesen hab habe haben hast hat hatte hatten ich ihm ihn ihnen ihr ihre ihrem ihren ihrer
        im in ins ist kann kannst kein keine können man mein meine meinem meinen meiner meines mich mir mit muss nach
        nicht noch nur ob oder ohne schon sehr sein seine seinem seinen seiner sich sie sind so soll über um und uns
        unser unsere vom von vor wann war waren warum was welche welchem welchen welcher welches wem wen wenn wer werde
        werden wie wieso will wir wird wo woher wohin worüber wurde wurden zu zum zur""",
    "dutch": """aan al als ben bij daar dan dat de deze die dit door een en er geen haar had heb hebben hebt heeft hem
        het hier hij hoe hoeveel hun ik in is je jij jouw jullie kan maar me met mij mijn moet naar niet nog of om ons
        onze ook op over te tot uit van voor waar waarom wanneer waren was wat we wel welk welke werd wie wij wordt ze
        zal zich zij zijn zo zou""",
    "swedish": """är att av blev de dem den denna deras det detta dig din du där efter eller en ett från för ha hade
        han hans har hennes hon honom hos hur här i inte jag kan man med men mig min mina mitt ni när och om oss på sig
        sin ska skulle som så till vad var varför varit vem vi vid vilka vilken vilket vår""",
    "danish": """af at blev de dem den denne der deres det dette dig din du efter eller en er et for fra ham han hans
        har havde hende hendes hos hun hvad hvem hvilke hvilken hvor hvordan hvorfor hvornår i ikke jeg kan man med men
        mig min mine mit når og om os på sig sin skal som så til var ved vi vil vores være været""",
    "norwegian": """å at av ble de deg dem den denne der deres det dette din du eller en er et etter for fra hadde ham
        han hans har henne hennes hos hun hva hvem hvilke hvilken hvor hvordan hvorfor i ikke jeg kan man med meg men
        min mine mitt når og om oss på seg sin skal som så til var ved vi vil vår være vært""",
    "finnish": """ei en että he hän hänen ja jo joka jos kanssa kuin kuinka kuka kun me meidän mihin mikä miksi milloin
        minkä minulla minun minä missä mistä miten mitä mutta myös ne niin olen olet oli olivat olla ollut on onko ovat
        se sen siitä sinun sinä sitä tai te tämä vai""",
    "french": """à a ai as au aux avais avait avec avez avoir avons ce ces cet cette chez combien comme comment dans de
        des donc du elle elles en est et été était être eu il ils je la le les leur leurs lui ma mais me mes moi mon ne
        nos notre nous on ont ou où par pas pour pourquoi quand que quel quelle quelles quels qui quoi sa sans se ses si
        son sont suis sur ta te tes toi ton très tu un une vos votre vous y ça""",
    "spanish": """a al como cómo con cual cuál cuáles cuando cuándo cuánto cuántos de del desde donde dónde el él ella
        ellas ellos en era es esa ese eso esta está estaba están este esto estoy fue ha había han has hasta hay he la
        las le les lo los me mi mí mis muy no nos nosotros nuestra nuestro o para pero por porque que qué quien quién se
        ser si sin sobre son soy su sus también te tengo tiene tu tú tus un una unas unos y ya yo""",
    "portuguese": """a à ao aos as com como da das de dele dela do dos e é ela elas ele eles em era essa esse esta está
        estava este estou eu foi há isso isto já mas me meu meus minha minhas muito na não nas no nos nós nossa nosso o
        onde os ou para pela pelo por porque quais qual quando quanto que quem são se sem ser seu seus sobre sua também
        te tem tenho um uma você""",
    "italian": """a abbiamo ad agli ai al alla alle anche che chi ci come con cosa da dal dalla degli dei del della
        delle di dove e è ed era essere gli ha hai hanno ho i il in io la le lei lo loro lui ma mi mia mie miei mio ne
        nei nel nella noi non nostro o per perché più qual quale quali quando quanto quella quello questa questo se si
        siamo sono su sua sul sulla suo ti tra tu tua tuo un una uno voi""",
    "catalan": """a al als amb aquest aquesta això com de del dels el ell ella els em en és està hi i jo la les meu meva
        no on per perquè però quan que què qui quin quina seu seva són un una va vaig""",
    "romanian": """a acest această ai al am are au că când care ce cine cu cum de despre din e ea ei el este eu fost în
        la lui mai mea meu noi nu o pe pentru să sau se și şi sunt tu un unde""",
    "polish": """a aby ale bardzo bo by był była było były być ci co czy dla dlaczego do gdy gdzie go i ich ile ja jak
        jaka jaki jakie jego jej jest jestem jeszcze już kiedy kto która które który lub ma mam mi mnie moja moje mojego
        mojej mój my na nad nas nie o od on ona oni oraz po pod przez przy są się ta tak te tego tej ten też to ty tym u
        w we z za ze że""",
    "czech": """a aby ale by byl byla bylo byly být co do ho i já jak jaká jaké jaký je jeho její jsem jsi jsme jsou k
        kam kde kdo kdy když kolik která které který má mám mě mi moje můj my na ne nebo není o od on ona oni po pro
        proč před při s se si ta tak také ten to ty u už v ve z za ze že""",
    "slovak": """a aby ako aký ale bol bola bolo byť čo do ja je jeho kde kedy keď kto ktorý mám moja môj na nie o od
        po pre prečo pri s sa si sme som sú to už v vo z za že""",
    "serbian": """a ali bila bilo bio će da do ga gde gdje i ili iz ja je kad kada kako ko koja koje koji li mi moj moja
        na ne nije o od on ona sa sam se si smo su šta što ti tko to u za zašto""",
    "hungarian": """a az azt csak de egy el én és ez ezt ha hogy hogyan hol hova is ki lesz már meg még melyik mennyi
        mert mi miért mikor milyen mit nem nekem ő ők te vagy vagyok van vannak volt""",
    "turkish": """ama bana ben beni benim bir biz bizim bu bunu çok da daha de değil diye en gibi hakkında hangi her
        için idi ile ise kaç kadar ki kim mi mı mu mü nasıl ne neden nedir nerede nereye neydi niye o ona onlar onu onun
        sen senin siz şey şu var ve veya ya yok""",
    "indonesian": """ada adalah akan aku anda apa apakah atau bagaimana belum berapa bisa dalam dan dari dengan di dia
        ini itu juga kami kamu kapan karena ke kenapa kita mana mengapa mereka oleh pada saya siapa sudah telah tentang
        tetapi tidak untuk yang""",
    "vietnamese": "à ạ bị các cho có của cũng đã đang đâu để được gì khi không là mà một nào này những ở sẽ thì tôi và",
    "russian": """а без бы был была были было быть в вам вас ваш во вот все всё вы где да для до его ее её ей ему если
        есть еще ещё же за зачем и из или им их к как какая какие какое какой когда кого который кто куда ли меня мне
        мной мое моё моего моей мои мой моя мы на над нам нас наш не него нее нет ни них но ну о об он она они оно от
        очень по под пожалуйста почему при про с свой себя сколько со так там тебе тебя то тоже только тот ты у уже чем
        что чтобы эта эти это этом этот я""",
    "ukrainian": """а аби або але б без би був була були було бути в вам вас ваш вже ви від він вона вони воно все де
        для до дуже є ж же з за зі і із її їй їх й його йому коли куди мене мені ми мій мого моє моєї мої моя на навіщо
        над нам нас наш не ні по під при про скільки та так там те тебе теж ти тільки то тобі у хто це цей ці ця чи чого
        чому що щоб ще я як яка яке який які якщо""",
    "bulgarian": """аз беше в във да дали до е за защо и или има как каква какво какъв като кога кой колко къде ли ми
        на не ние но от по с са се си сме със съм те ти това този той тя че ще""",
    "greek": """αλλά από αυτά αυτή αυτό αυτόσ για γιατί δεν εγώ είμαι είναι είχα εμείσ ένα ένασ εσύ έχει έχω η ή ήταν
        θα και μασ με μη μια μου να ο οι όταν ότι ποια ποιο ποιοσ πόσο πότε που πού πωσ πώσ σασ σε σου στα στη στην
        στισ στο στον τα τη την τησ τι τισ το τον του τουσ των""",
    "arabic": """أن ان إن أنا انا أنت انت أو او أي أين اين إلى الى التي الذي الذين بعد بين تلك ثم حتى ذلك على عن عند
        عندي في فيه فيها قبل قد كان كانت كل كم كنت كيف لا لدي لقد لكن لم لماذا لن له لها لي ما ماذا متى مع من نحن هذا
        هذه هل هم هنا هناك هو هي و يا يكون""",
    "persian": """آن آنها آیا از است ام اما او ای این با بر برای به بود تا تو چرا چطور چند چه چی چیست در را شد شده شما
        که کجا کجاست کدام کی ما من می نمی نه و ها های هایم هر هست هم یا یک""",
    "hebrew": """אבל או אז אחרי איזה איזו איך אין איפה אל אלה אם אנחנו אני את אתה אתם ב גם ה הוא היא היה היו הייתה היתה
        הם הן ו זאת זה זו יש כי כל כמה כן ל לא לה לו לי לך למה לנו לפני מ מה מי מתי עוד על עם רק של שלה שלו שלי שלך
        שלנו""",
    "hindi": """अपना अपनी अपने आप इस उस उसका उसकी एक और कब कहाँ कहां का कि कितना कितने किस की के कैसे को कौन
        क्या क्यों जो तक तुम तो था थी थे नहीं ने पर भी मुझे में मेरा मेरी मेरे मैं मैंने यह या ये लिए
        वह वे वो से हम हमारा ही हूँ हूं है हैं हो""",
    "korean": """그 그것 그리고 나 나는 나의 내 내가 너 누가 누구 무슨 무엇 뭐 뭐야 뭐였지 어디 어디서 어디에
        어떤 어떻게 언제 언제야 얼마 왜 우리 이 이것 있어 있어요 저 저는 제 제가 좀""",
}
ALSO_CONTENT = """ada ai aku al ale ali ama ana ben bin bio bir da dal dan del dem den dia din dir dos ei eu han hans
    ho ile ins ise ja jak jo jos kan kim ko kun las leo lui mais mam mana mia min mir mit moi mon nad nas nem ni om os
    pod pre los von sa sam sen ses sin som su sur
    tak tem til ton tra u uno var ved vi vil vor vår wen yo כן אם עם على"""
"""Stop words that are also names, or content words in a language other than English."""
ARTICLES = ("die", "den", "dem", "las", "los")
"""They are dropped all the same at the start of a query, before a word that is not English."""
MIN_MARKER = 3
MAX_MARKED_LANGUAGES = 3
MIN_SHARE = 0.005
"""The share of a vocabulary's telling stop words that a language needs, so that a quoted title does not count."""


@cache
def of(language: str) -> frozenset[str]:
    """Returns a language's stop words."""
    return frozenset(LISTS.get(language, "").split())


def in_query(words: Sequence[str]) -> set[str]:
    """Returns the stop words among a query's words. Only the language that has most of them counts.

    A word such as "die" or "son" does not show the language, and is dropped only when other words do.
    """
    found = {language: of(language).intersection(words) for language in LISTS}
    sure = {language: sum(not _is_ambiguous(word, language) for word in hits) for language, hits in found.items()}
    if not (most := max(sure.values())):
        is_article = len(words) > 1 and words[0] in ARTICLES and not english.is_word(words[1])
        return {words[0]} if is_article else set()
    tied = [language for language in LISTS if sure[language] == most]
    marked = count_languages(dict.fromkeys(words, 1))
    ranks = {each: (len(found[each]) if each in marked else 0, each == "english") for each in tied}
    return {word for each in tied if ranks[each] == max(ranks.values()) for word in found[each]}


def count_languages(counts: Mapping[str, int]) -> Counter[str]:
    """Adds up, for each language, the counts of the stop words that point to it."""
    totals = Counter[str]()
    for word in _languages().keys() & counts.keys():
        for language in _marked(word):
            totals[language] += counts[word]
    return totals


def languages_in_use(totals: Mapping[str, int]) -> frozenset[str]:
    """Returns the languages that have a fair share of what `count_languages` found."""
    least = max(sum(totals.values()) * MIN_SHARE, 1)
    return frozenset(language for language, count in totals.items() if count >= least)


def _is_ambiguous(word: str, language: str) -> bool:
    if language == "english" or word in of("english"):
        return False
    return word in ALSO_CONTENT.split() or (len(word) > 2 and english.is_word(word))


def _marked(word: str) -> list[str]:
    """Returns the languages that a stop word points to: none if it is short, or common to many."""
    languages = _languages()[word]
    if (word.isascii() and len(word) < MIN_MARKER) or len(languages) > MAX_MARKED_LANGUAGES:
        return []
    if "english" in languages:
        return languages if len(languages) == 1 else []
    return [] if _is_ambiguous(word, languages[0]) else languages


@cache
def _languages() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for language in LISTS:
        for word in of(language):
            languages.setdefault(word, []).append(language)
    return languages
