"""How languages in scripts other than the Latin inflect."""

from dormouse.formats.languages.rules import Language, Pattern, changes, rule, vowel_changes

_RU_NOUN = "а у ом е ы и ов ам ами ах ой о ей ем"
_RU_SOFT = "ь й я ю е и ем ей ью ям ями ях ев"
RUSSIAN = Language(
    "russian",
    "а-яё",
    (
        rule(f"- {_RU_NOUN} ью ь"),
        rule(_RU_SOFT),
        rule("ый ий ой ая яя ое ее ые ие ого его ому ым им ых их ую ыми ими ом"),
        rule("ить ять еть ю у ишь ит им ят ат ил ила или ел ела ели"),
        rule("ать аю аешь ает аем ают ал ала али + - ся сь"),
        rule("овать ую уешь ует уем уют овал овала овали"),
        *changes(f"{vowel_changes('о:', 'к л н')} {vowel_changes('е:', 'к ц л н')}", "-", _RU_NOUN),
        *changes("ек:ьк ец:ьц ем:ьм ек:йк", "-", _RU_NOUN),
        *changes("ень:н", "-", _RU_SOFT, min_stem=1),
    ),
    """ребенок ребенка ребенку дети детей детям детьми, человек люди людей, мать матери матерью, год года лет,
    дочь дочери дочерью, друг друга друзья друзей друзьями, сын сына сыновья, время времени, имя имени, пес пса псу""",
)

_UK_NOUN = "а у ом і и ів ам ами ах ою о е ові ем еві ей ею"
_UK_SOFT = "ь й я ю і е ем еві ею ей ів ям ями ях"
_UK_CONSONANTS = "б в д ж з к л м н п р с т ч ст"
UKRAINIAN = Language(
    "ukrainian",
    "а-щьюяєіїґ",
    (
        rule(f"- {_UK_NOUN} {_UK_SOFT}"),
        rule("ий ій а я е і ого ому им их ої ою у ими"),
        rule("ити ю у иш ить имо ять ив ила или + - ся"),
        rule("ати аю аєш ає аємо аєте ають ав ала али + - ся"),
        rule("у ю + вати ю єш є ємо ють вав вала вали"),
        *changes("к:ц г:з х:с", f"- {_UK_NOUN}", "і"),
        *changes(vowel_changes("і:о", _UK_CONSONANTS), "- ь", _UK_NOUN, min_stem=1),
        *changes(vowel_changes("і:е", _UK_CONSONANTS), "- ь", _UK_NOUN),
        *changes(f"{vowel_changes('о:', 'к л н')} {vowel_changes('е:', 'к л н р')} ок:ц", "-", _UK_NOUN),
        *changes("ець:ц ень:н ець:ьц", "-", _UK_SOFT, min_stem=1),
    ),
    """дитина дитини діти дітей дітям дітьми, людина люди людей, тиждень тижня тижні тижнів, рік року році роки років,
    друг друга друзі друзів друзями, мати матері, пес пса псу""",
    has_stemmer=False,
)
BULGARIAN = Language(
    "bulgarian",
    "а-ъьюя",
    (rule("- а ът ят я и ите ове овете"), rule("а ата и ите"), rule("о ото а ата е ето ета")),
    has_stemmer=False,
)

GREEK = Language(
    "greek",
    "α-ωά-ώΐ",
    (
        rule("ος ο ου ε οι ους ων α η"),
        rule("ος ο ου οι ους ων", min_stem=2),
        rule("α ας η ης ες ων εις εων"),
        rule("ι ιου ια ιων"),
        rule("μα ματος ματα ματων", min_stem=2),
        rule("ω εις ει ουμε ετε ουν α ες ε αμε αν"),
    ),
)

_AR_PREFIXES = "- و ف + - ب ل, ال وال فال بال كال لل ولل وبال"
_AR_OWNER = "ي ك ه ها نا كم هم"
_AR_ENDINGS = f"- ة ا ان ين ون, - ات ت + {_AR_OWNER}, ات تان تين"
ARABIC = Language(
    "arabic",
    "\u0621-\u064a\u0671",
    (
        rule(Pattern(_AR_ENDINGS, prefixes=_AR_PREFIXES)),
        rule(Pattern(f"- {_AR_OWNER}", prefixes="- ال وال بال لل"), min_stem=2),
        rule(Pattern("ى يات اه", prefixes=_AR_PREFIXES)),
        rule(Pattern("- ت نا وا", prefixes="- و"), Pattern("- ون وا", prefixes="ي ت سي ست سن سأ")),
    ),
    """كتاب كتب, بيت بيوت, طبيب أطباء, ولد أولاد, طفل أطفال, صديق أصدقاء, يوم أيام, شهر أشهر شهور, موعد مواعيد,
    مدرسة مدارس, فاتورة فواتير, مدينة مدن, رسالة رسائل, تذكرة تذاكر, مفتاح مفاتيح, فندق فنادق, مطعم مطاعم, دواء أدوية,
    سعر أسعار, رقم أرقام, صورة صور, غرفة غرف, طالب طلاب, رجل رجال, امرأة نساء, بنت بنات, اسم أسماء, عمل أعمال,
    مكتب مكاتب, مشروع مشاريع, أسبوع أسابيع, سنة سنوات, هدية هدايا, عنوان عناوين, بنك بنوك, درس دروس, شارع شوارع""",
    has_stemmer=False,
    templates="""123:ا12ا3 123:12و3 1234:12ا34 123و4:12ا3ي4 123ا4:12ا3ي4 12ي3:123ا 12ي3:12اي3 1ا23:1وا23""",
)
PERSIAN = Language(
    "persian",
    "\u0621-\u064aپچژکگیۀ",
    (
        rule("- ی ان ات تر ترین, ها + - ی یی, - های + م ت ش مان تان شان"),
        rule(Pattern("ن م ی یم ید ند ه -", prefixes="- می نمی")),
    ),
    has_stemmer=False,
)

_HE_PREFIXES = "- ו ש וש כש וכש + - ה ב ל מ מה, כ וכ"
HEBREW = Language(
    "hebrew",
    "א-ת",
    (
        rule(Pattern("- ה ת ים ות י ו ך נו יים תי תו תה תנו יו יה ינו", prefixes=_HE_PREFIXES)),
        rule(Pattern("ית יות", prefixes=_HE_PREFIXES)),
        rule(Pattern("ות ויות", prefixes=_HE_PREFIXES), min_stem=2),
        rule(Pattern("ה ות ים", prefixes="- ה ב ל ו וה"), min_stem=2),
        rule(Pattern("-", prefixes="- ה וה שה מה ב ל"), min_stem=2),
    ),
    "בית בתים, איש אנשים, אישה נשים, יום ימים, עיר ערים",
    has_stemmer=False,
)

HINDI = Language(
    "hindi",
    "\u0900-\u097f",
    (
        rule("- ें ों", min_stem=2),
        rule("ा े ों ाएं ाओं", min_stem=2),
        rule("ी ि ियां ियों", min_stem=2),
        rule("ई इयां इयों", min_stem=2),
        rule("ु ू + - ओं एं", min_stem=2),
        rule("ना ने ता ती ते ा ी े ेगा ेगी ेंगे ूंगा कर", min_stem=2),
    ),
)

LANGUAGES = (
    *(RUSSIAN, UKRAINIAN, BULGARIAN, GREEK, ARABIC, PERSIAN, HEBREW, HINDI),
    Language("armenian", "ա-և"),
    Language("tamil", "\u0b80-\u0bff"),
)
