"""How languages in the Latin script inflect. English has only its irregular forms here: its stemmer does the rest."""

from dormouse.formats.languages.rules import Language, Pattern, changes, rule, vowel_changes

ENGLISH = Language(
    "english",
    "a-zé",
    irregular="""go goes going went gone, buy bought, bring brought, think thought, teach taught, catch caught,
    fight fought, seek sought, see saw seen, eat ate eaten, drink drank drunk, sing sang sung, swim swam swum, run ran,
    begin began begun, ring rang rung, sink sank sunk, come came, become became, overcome overcame, give gave given,
    forgive forgave forgiven, take took taken, make made, get got gotten, forget forgot forgotten, find found, meet met,
    feel felt, keep kept, sleep slept, sweep swept, leave left, lose lost, win won, sit sat, stand stood, say said,
    understand understood, tell told, sell sold, pay paid, lay laid, send sent, spend spent, lend lent, build built,
    rebuild rebuilt, bend bent, mean meant, hear heard, hold held, lead led, feed fed, bleed bled, flee fled, dig dug,
    write wrote written, ride rode ridden, drive drove driven, rise risen, hide hid hidden, bite bitten, shoot shot,
    speak spoke spoken, break broke broken, wake woke woken, steal stole stolen, choose chose chosen, hang hung,
    freeze froze frozen, wear wore worn, tear tore torn, swear swore sworn, know knew known, grow grew grown,
    throw threw thrown, blow blew blown, fly flew flown, draw drew drawn, withdraw withdrew withdrawn, show shown,
    fall fell fallen, shake shook shaken, stick stuck, strike struck, sting stung, swing swung, spin spun, light lit,
    slide slid, deal dealt, dream dreamt, learn learnt, burn burnt, beat beaten, sew sewn, prove proven,
    undergo underwent undergone, child children, grandchild grandchildren, man men, woman women, person people,
    foot feet, tooth teeth, mouse mice, goose geese, wife wives, knife knives, leaf leaves, half halves, shelf shelves,
    wolf wolves, calf calves, loaf loaves, scarf scarves, thief thieves, bus buses, quiz quizzes, crisis crises,
    analysis analyses, diagnosis diagnoses, cactus cacti, criterion criteria""",
)

_SEPARABLE = "ab an auf aus ein mit nach um vor weg zu zurück"
GERMAN = Language(
    "german",
    "a-zäöüé",
    (
        rule("- e en er ern es s ens"),
        rule("e en em er es ere eren ste sten"),
        rule("- em ste sten", min_stem=4),
        rule("- n", min_stem=4),
        rule("- in innen e en", min_stem=4),
        rule("e en t st te ten est et ete eten", Pattern("t et en ten", prefixes="ge")),
        rule("n t te ten", min_stem=5),
        *(
            rule(Pattern("e en t te ten et", prefixes=each), Pattern("t et en", prefixes=f"{each} + ge zu"))
            for each in _SEPARABLE.split()
        ),
        rule("um en ums", min_stem=4),
        rule("nis nisse nissen"),
    ),
    """gehen ging gegangen, essen ass gegessen, trinken trank getrunken, fahren fuhr, kommen kam, sehen sah sieht,
    sprechen sprach spricht gesprochen, schreiben schrieb geschrieben, fliegen flog geflogen, finden fand gefunden,
    nehmen nahm nimmt genommen, treffen traf trifft getroffen, bringen brachte gebracht, helfen half hilft geholfen,
    ziehen zog gezogen, verlieren verlor verloren, bus busse bussen, ei eier, konto konten, firma firmen,
    thema themen""",
)

DUTCH = Language(
    "dutch",
    "a-zéëïèöü",
    (
        rule("- e en s je jes tje tjes eren"),
        rule("- en t te ten de den", Pattern("t d en", prefixes="ge")),
        *(
            rule(Pattern("en", each[1:]), Pattern("d de den te ten", each), Pattern("d t", each, "ge"), min_stem=1)
            for each in ("aak", "aal", "aar", "eer", "eel", "ook", "oon", "oor", "uur")
        ),
        *changes("s:z f:v", "- je jes t", "e en"),
        *changes(" ".join(f"{c}:{c}{c}" for c in "bdfgklmnprst"), "- t je jes", "e en etje"),
        *changes(
            " ".join(vowel_changes(f"{v}{v}:{v}", "d g k l m n p r t") for v in "aeou"), "- t", "e en", min_stem=1
        ),
        *changes("aas:az oos:oz ees:ez aaf:av oof:ov eef:ev heid:hed", "- t", "e en", min_stem=1),
    ),
    "stad steden, schip schepen, ei eieren, kopen kocht gekocht",
)

SWEDISH = Language(
    "swedish",
    "a-zåäöé",
    (
        rule("- en et ar er arna erna + - s"),
        rule("a an or orna + - s"),
        rule("e en et ar arna ena er erna + - s"),
        rule("a ar ade at er te de t as"),
        rule("are aren arna + - s"),
        *changes(vowel_changes("e:", "l r n"), "- n s", "ar arna er erna et en"),
        *changes("m:mm n:nn", "- s", "en et ar arna er erna"),
        *changes("mmer:mr", "-", "et en"),
    ),
    "bok boken böcker böckerna, bror bröder, dotter döttrar, år året åren, öl ölen ölet",
)

_DANISH = (
    rule("- e en et er ene erne ane + - s"),
    rule("e er ede et te t"),
    *changes(vowel_changes("e:", "l r n"), "- en s", "en et er erne ene"),
    *changes(" ".join(f"{c}:{c}{c}" for c in "bgklmnpst"), "- s", "e en et er ene erne"),
)
DANISH = Language("danish", "a-zæøåé", _DANISH, "barn barnet børn børnene, år året årene")
NORWEGIAN = Language("norwegian", "a-zæøåé", _DANISH, "barn barnet barna, bok boka boken bøker bøkene")

_FI_OWNER = "ni si mme nne nsa"
_FI_WEAK = f"n t, ssa sta lla lta lle + - {_FI_OWNER} kin, ksi"
_FI_STRONG = f"- a ta na an en in on un yn kin, - a na an en in on un + {_FI_OWNER}"
_FI_PLURAL = f"ssa sta lla lta lle na hin den ta + - {_FI_OWNER}, ksi a en n"
_FI_ALL = f"{_FI_WEAK}, {_FI_STRONG}, ja jen hin seen, i + {_FI_PLURAL.replace(', ', ', i + ')}"
_FI_GRADES = "kk:k pp:p tt:t t:d p:v k: nk:ng nt:nn lt:ll rt:rr mp:mm"
FINNISH = Language(
    "finnish",
    "a-zäö",
    (
        *(rule(Pattern(_FI_ALL, vowel), min_stem=2) for vowel in "aeiouy"),
        *changes("a:i a:oi i:ei e:ei", _FI_ALL, _FI_PLURAL, min_stem=3),
        *changes("a:oj i:ej", _FI_ALL, "a en", min_stem=3),
        *changes("i:e nen:se s:kse s:ksi nen:si in:ime e:ee as:aa", "- ta", f"{_FI_WEAK}, en na ni si a seen"),
        *changes("nen:s", "-", "ta ten", min_stem=3),
        *changes("us:ude ys:yde us:ute ys:yte us:uksi", "-", f"{_FI_WEAK}, en na a"),
        *changes("kas:kkaa kas:kkai is:ii", "- ta", f"{_FI_WEAK}, seen na den"),
        *changes("kka:koi ppa:poi tta:toi", _FI_STRONG, _FI_PLURAL),
        rule("a n t mme tte vat maan massa nut neet"),
        *changes("e:ee ke:kkee te:ttee", "- tta", f"{_FI_WEAK}, seen na ni si"),
        *changes(":i", "-", f"{_FI_WEAK}, in a", min_stem=5),
        *(
            rule(Pattern(_FI_STRONG, strong + vowel), Pattern(_FI_WEAK, weak + vowel), min_stem=2 - len(weak[:1]))
            for strong, weak in (grade.split(":") for grade in _FI_GRADES.split())
            for vowel in "aiouy"
        ),
    ),
    "lapsi lapsen lapset lasta lapsia lasten, vesi veden vettä, mies miehen miehet, vuosi vuoden vuotta vuonna",
)


def _turkish(a: str, i: str, *, after_vowel: bool) -> str:
    """Returns the endings of a noun, in the harmony of these two vowels."""
    case = f"d{a} d{a}n d{a}ki l{a} {a} {i} {i}n d{i}r"
    third = f"- n{a} n{i} n{i}n nd{a} nd{a}n nd{a}ki yl{a} d{i}r"
    plural = f"l{a}r + - im in imiz iniz + - {case.replace(i, 'i')}, l{a}ri + {third.replace(i, 'i')}"
    if after_vowel:
        bare = f"- d{a} d{a}n d{a}ki yl{a} y{a} y{i} n{i}n d{i}r yd{i} d{a}y{'i'}m"
        return f"{bare}, m n m{i}z n{i}z + - {case}, s{i} + {third}, {plural}"
    bare = f"- {case} t{a} t{a}n t{a}ki t{i}r d{a}yim t{a}yim d{a}yiz"
    return f"{bare}, {i}m {i}n {i}m{i}z {i}n{i}z + - {case}, {i} + {third}, {plural}"


_HARMONIES = (("a", "i"), ("a", "u"), ("e", "i"), ("e", "u"))
_TR_CLOSED = [_turkish(a, i, after_vowel=False) for a, i in _HARMONIES]
_TR_ANY = ", ".join(_TR_CLOSED)
_TR_VERB = """mek mak meyi mayi meye maya, - me ma + di du + - m n k niz nuz ler lar, ti tu + - m n k niz nuz ler lar,
    mis mus + - im um ler lar ti tu tim tum, - m + iyor uyor + - um sun sunuz uz lar du dum,
    - y + ecek acak eceğim acağım eceğiz acağız, meli mali + - yim, elim alim"""
TURKISH = Language(
    "turkish",
    "a-pr-vyzçğıöşüâî",
    (
        *(rule(endings, min_stem=2) for endings in _TR_CLOSED),
        *(
            rule(Pattern(_turkish(a, i, after_vowel=True), vowel), min_stem=1 if vowel == "u" else 2)
            for a, i in _HARMONIES
            for vowel in (a, i)
        ),
        *changes("p:b t:d k:g", _TR_ANY, _TR_ANY),
        *changes(
            "yif:yf hir:hr sim:sm gul:gl run:rn giz:gz kir:kr kil:kl", "- de da den dan ler lar", _TR_ANY, min_stem=1
        ),
        rule(_TR_VERB, min_stem=2),
        rule(f"- {_TR_VERB}"),
    ),
    "su suyu suya suyun",
)

_HU_CASE = "ban ben ba be ból ből nak nek ra re ról hoz hez tól nál nél ig"
_HU_BOUND = f"{_HU_CASE} at et ot on en"
_HU_OPEN = f"- t n val vel {_HU_CASE}, k m d nk + - {_HU_BOUND}, ja je i im + - t n val vel {_HU_CASE}"
_HU_CLOSED = f"- t {_HU_BOUND}, ak ek ok am em om od ed unk + - {_HU_BOUND}, a e ja je ai ei + - t n val vel {_HU_CASE}"
HUNGARIAN = Language(
    "hungarian",
    "a-záéíóöőúüű",
    (
        rule(_HU_CLOSED),
        rule("- ik ni ok ek unk nak nek, t ott ett + - am em unk ak ek"),
        *(rule(Pattern(_HU_OPEN, vowel)) for vowel in "aeiou"),
        *changes(" ".join(f"{c}:{c}{c}" for c in "bdgklmnprstvz"), "-", "al el"),
        *changes("em:m om:m or:r", "- ben ban", "et ot ek ok e a", min_stem=3),
    ),
)

_PL_NOUN = "a u owi em iem ie y i e owie ów om ami ach o"
_PL_FEMININE = "a i y ę ą o om ami ach"
POLISH = Language(
    "polish",
    "a-pr-uwyząćęłńóśźż",
    (
        rule(f"- {_PL_NOUN}"),
        rule("- ia iu iowi iem ie i ii iom iami iach iów"),
        rule("y i a e ego iego emu ej iej ym im ych ich ymi imi ie"),
        rule("ać am asz a amy ają ał ała ało ali ałem ałam aliśmy", min_stem=2),
        rule("ić yć eć ę ię isz ysz i y imy ymy, ił ył + - a o em am, ili yli + - śmy"),
        rule("ować uję ujesz ujemy ują ował owała owali owałem owałam"),
        *changes("k:c g:dz r:rz t:ci d:dzi st:ści ch:sz", f"- {_PL_FEMININE} u em", "e y"),
        *changes("iast:ieści iad:iedzi ias:iesi iat:ieci as:esi", "- o a u em ów", "e -", min_stem=1),
        *changes(f"{vowel_changes('e:', 'k c ł r n')} {vowel_changes('ie:', 'c k ń r')}", "-", _PL_NOUN),
        *changes("zień:ni ień:ni cień:tni", "-", "a u e em", min_stem=1),
    ),
    """pies psa psu psem psy psów psami, dziecko dziecka dzieci dziećmi dzieciom, człowiek ludzie ludzi,
    oko oczy, rok lata lat,
    tydzień tygodnia tygodniu tygodnie, ojciec ojca ojcu ojcem, ząb zęba zęby zębów, mąż męża mężem mężowi""",
)

_CS_NOUN = "a u e i y o ovi em ou ové ů ům ech ích ám ách ami emi"
CZECH = Language(
    "czech",
    "a-záčďéěíňóřšťúůýž",
    (
        rule(f"- {_CS_NOUN}"),
        rule("ý á é í ého ému ém ým ých ými ou ího ím ích"),
        rule("at ám áš á áme ají al ala ali aly"),
        rule("ovat uji uju uje ujeme ují oval ovala ovali"),
        rule("it et ím íš í íme il ila ili el ela"),
        *changes("k:c h:z ch:š g:z", f"- {_CS_NOUN}", "e i ích"),
        *changes(vowel_changes("e:", "k c l n t v b"), "-", _CS_NOUN),
        *changes(vowel_changes("ů:o", "m l z j r"), "-", _CS_NOUN, min_stem=1),
    ),
    "pes psa psovi psem psi psy, den dne dny dní, dítě dítěte děti dětí dětmi, přítel přátelé, člověk lidé lidí",
)
SLOVAK = Language("slovak", "a-záäčďéíĺľňóôŕšťúýž", (rule("- a u e i y o ovi om ou ov och ách ami"),), "", False)
SERBIAN = Language(
    "serbian",
    "a-pr-vzčćđšž",
    (rule("- a u e i o om em ima ama ovi ova ove"), *changes("k:c g:z", "- a e u om", "i ima")),
)

FRENCH = Language(
    "french",
    "a-zàâçéèêëîïôùûüœ",
    (
        rule("- s x"),
        rule("- e es s", min_stem=4),
        rule("er e es ent ez ons ée ées ais ait aient era erai"),
        rule("ir i is it ie issent issons"),
        *changes("al:au ail:au", "- e es", "x"),
        *changes("n:nn l:ll t:tt f:v eux:eus eur:eus teur:tric", "- s", "e es"),
    ),
    "oeil yeux",
)
SPANISH = Language(
    "spanish",
    "a-záéíñóúü",
    (
        rule("- s es"),
        rule("o a os as", min_stem=4),
        rule("or ora ores oras"),
        rule("ar o a as an amos é aron aba aban ado ada ados adas ando aré ará"),
        rule("er ir o e es en emos imos í ió ieron ía ido ida iendo"),
        *changes("z:c", "-", "es"),
        *changes("g:gu c:qu z:c", "ar o a an amos ado", "e en"),
    ),
)
PORTUGUESE = Language(
    "portuguese",
    "a-záàâãçéêíóôõú",
    (
        rule("- s es"),
        rule("o a os as", min_stem=4),
        rule("ão ões ães ãos", min_stem=1),
        rule("ar o a am amos ei ou aram ava ado ada ando"),
        rule("er ir o e em emos imos i eu iu eram ido ida endo indo"),
        *changes("m:n al:ai el:ei ol:oi il:i", "-", "s"),
    ),
)
ITALIAN = Language(
    "italian",
    "a-zàèéìòù",
    (
        rule("o i"),
        rule("a e"),
        rule("e i"),
        rule("o a i e io ista isti", min_stem=5),
        rule("are o a iamo ano ato ata ati ate ando ava avo"),
        rule("ere ire o e iamo ono uto uta ito ita endo"),
        *changes("c:ch g:gh", "o a", "i e"),
    ),
    "uomo uomini, uovo uova",
)
CATALAN = Language("catalan", "a-zàçèéíïòóúü", (rule("- s ns os"), rule("a es")), has_stemmer=False)
ROMANIAN = Language(
    "romanian",
    "a-zăâîșşțţ",
    (
        rule("- ul ului i ii ilor e ele elor uri urile urilor a"),
        rule("u ul ului i ii ilor"),
        rule("a e ea ei ele elor i ii ile ilor"),
    ),
    "copil copilul copii copiii copiilor",
)

_ID_ENDINGS = "- kan an i + - nya, ku mu lah"
_ID_NASALS = {"t": "men pen", "p": "mem pem", "k": "meng peng", "s": "meny peny"}
INDONESIAN = Language(
    "indonesian",
    "a-z",
    (
        rule(Pattern(_ID_ENDINGS, prefixes="- di ber be ter me mem men meng pe pem pen peng per"), min_stem=4),
        rule("- nya", Pattern("an annya", prefixes="ke"), min_stem=4),
        *(
            rule(Pattern(_ID_ENDINGS, prefixes=f"- di ber ter + {first}"), Pattern(_ID_ENDINGS, prefixes=nasal))
            for first, nasal in _ID_NASALS.items()
        ),
        rule("- nya"),
    ),
    has_stemmer=False,  # It takes prefixes off, so its stems do not show where to look.
)

LANGUAGES = (
    *(GERMAN, DUTCH, SWEDISH, DANISH, NORWEGIAN, FINNISH, TURKISH, HUNGARIAN, POLISH, CZECH, SLOVAK, SERBIAN),
    *(FRENCH, SPANISH, PORTUGUESE, ITALIAN, CATALAN, ROMANIAN, INDONESIAN),
    Language("lithuanian", "a-ząčęėįšųūž"),
    Language("estonian", "a-zäöõüšž"),
)
