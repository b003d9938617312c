"""Model-labelled pairs of words that must and must not match, by language, each with a line of ordinary text."""

TEXT = {
    "english": "what did you think about the thing that they were doing",
    "german": "ich habe das nicht gewusst und wir sind auch noch da",
    "dutch": "ik heb het niet voor een ander gedaan",
    "swedish": "jag har inte sett det och det är bra",
    "danish": "jeg ved ikke hvad det er og hvor",
    "finnish": "minä en tiedä että hän oli siellä mutta",
    "turkish": "bu çok güzel bir şey ama benim için değil",
    "hungarian": "nem tudom hogy ez egy jó dolog",
    "polish": "nie wiem czy to jest tak jak się mówi",
    "czech": "já jsem to nevěděl když není",
    "french": "je ne suis pas dans une salle avec vous",
    "spanish": "pero yo no sé qué está haciendo una vez",
    "portuguese": "eu não sei se você tem uma",
    "italian": "non so che cosa sono gli altri della",
    "romanian": "nu știu dacă este pentru că",
    "indonesian": "saya tidak tahu yang itu",
}

MATCHING = {
    "english": """go went; buy bought; buying bought; child children; run running; city cities; study studied
        bake baking; stop stopped; die dying; adopt adoption; paint paintings; knife knives; cafe cafés; box boxes
        use using; try tried""",
    "german": """Zahnarzt Zahnarzttermin; Ärztin Hausärztin; Rechnung Rechnungen; Rechnungen Stromrechnung
        Haus Häuser; Miete Mietvertrag; Arzt Ärzte; Mueller Müller; Kind Kinder; Kind Kindern; Arzt Zahnarzttermin
        Buch Bücher; Versicherung Krankenversicherungskarte; Termin Arzttermine; kaufen gekauft; Zug Zugticket
        Schule Schulbus; Ärztin Ärztinnen; Aerztin Hausärztin; Straße Strassen; Auto Autowerkstatt
        Steuer Steuererklärung; Tag Tage
        Rad Fahrrad; Garten Kindergarten; Kind Kindergarten""",
    "dutch": """tandarts tandartsafspraak; rekening rekeningen; huis huizen; boom bomen; kat katten
        afspraak afspraken; fiets fietsen; huur huurcontract; brief brieven; werken gewerkt""",
    "swedish": """faktura fakturorna; tandläkare tandläkartid; bil bilen; cykel cyklar; hus huset; möte mötet
        bok böcker""",
    "danish": """Køge Koege; Århus Aarhus; regning regningerne; læge tandlæge; hund hunden; kat katten
        aftale aftaler""",
    "finnish": """lääkäri hammaslääkärille; talo talossa; Helsinki Helsingissä; kauppa kaupassa; koira koirille
        lasku sähkölasku; kokous kokouksessa; Turku Turussa; auto autolla; nainen naisen; huone huoneessa""",
    "turkish": """ev evde; ev evlerimiz; kitap kitabı; İstanbul İstanbul'da; fatura faturaları; doktor doktora
        IŞIK ışık; çocuk çocuğu; araba arabamız; okul okuldan; şehir şehri; gelmek geliyorum; evde evler
        randevu randevusu""",
    "hungarian": "ház házban; orvos orvoshoz; számla számlát; könyv könyvek; Budapest Budapesten; orvos fogorvos",
    "polish": """Kraków Krakowie; lekarz lekarza; książka książce; Warszawa Warszawie; faktura faktury; pies psa
        kot kota; książka książek; miasto mieście; samochód samochodem; spotkanie spotkaniu; Łódź Łodzi; dom domu
        praca pracy""",
    "czech": "schůzka schůzky; Praha Praze; lékař lékaře; dům domu; kniha knihy; lístek lístky; Brno Brně; účet účtu",
    "french": "journal journaux; facture factures; hôtel l'hôtel; manger mangé; chien chienne; bateau bateaux",
    "spanish": "reunión reuniones; luz luces; comprar compré; médico médicos; viajar viajamos; casa casas; pagar pagué",
    "portuguese": "viagem viagens; reunião reuniões; hotel hotéis; pão pães; comprar comprei",
    "italian": "fattura fatture; libro libri; amica amiche; medico medici; mangiare mangiato",
    "romanian": "carte cartea; medic medicului; tren trenuri; factură facturile",
    "indonesian": "beli membeli; tulis menulis; rumah rumahnya; makan makanan; kirim mengirim; bayar pembayaran",
    "russian": """Москва Москве; врач врача; книга книгами; подарок подарки; ёлка елкой; день дня; купить купила
        дом дома""",
    "ukrainian": """лікар лікаря; Київ Києві; квиток квитки; рахунок рахунки; Львів Львові; книжка книжці
        кіт кота; сім'я сімʼї; комп’ютер комп'ютера; зустріч зустрічі""",
    "greek": "γιατρός γιατρού; σπίτι σπίτια; Αθήνα Αθήνας; λογαριασμός λογαριασμοί; μάθημα μαθήματα; ΟΔΟΣ οδός",
    "arabic": """كتاب الكتاب; كتاب والكتاب; مدرسة بالمدرسة; طبيب للطبيب; أحمد احمد; مدرسة مدرسه; سيارة سيارتي
        كتاب الكتب; سيارة السيارات; موعد موعدنا; بيت وبيت; مستشفى المستشفي; إيجار الايجار; الطبيب للطبيب; أم أمي""",
    "persian": "کتاب کتاب‌ها; کتاب کتابها; دوست دوستان; دکتر دكتر; ماشین ماشینم; خانه خانه‌ام",
    "hebrew": """בית הבית; בית בבית; רופא לרופא; ספר ספרים; רופא וכשהרופא; פגישה פגישות; חשבון חשבונות
        ירושלים מירושלים; ילד והילדים; הבית לבית; מכונית מכוניות; בן הבן; גן בגן""",
    "hindi": "किताब किताबें; लड़का लड़के; लड़की लड़कियों; घर घरों; डॉक्टर डॉक्टरों",
}

NOT_MATCHING = {
    "english": """cat category; car career; part party; art start; plan planet; men mental; rest interest
        pain paint; car care; king thinking; Tim time; Sam same; pass passport; ten tent; new news; corn corner
        poet pot; bar bare; 2024 20245678; win wont; Carol Caroline; us use; fun fund; less lesson; bus business
        mom moment""",
    "german": """Rechnung Rechner; Mutter Butter; Eis Preis; Wein Schwein; Ende Kalender; Arm Alarm; Rat Heirat
        Haus Maus; Tee Team; Bank Band; Hund hundert; Kind Kino; Ort Wort; Mai Mail; Bett Betrag""",
    "dutch": "huis muis; boom boot; kat kaart",
    "finnish": "talo talvi; kala kallis; auto aurinko",
    "turkish": "ev evet; ev evrak; kitap kita; el elma; göz gözlem; araba arı",
    "polish": "kot kotlet; dom domena; lekarz lekcja; rak Kraków; las laska",
    "spanish": "casa casamiento; mesa promesa; mano hermano; sol soldado; pan pantalla; cama camarero",
    "french": "chat château; pain peinture; mer merci",
    "indonesian": "beli belum; makan makam",
    "russian": "кот который; дом домен; стол столица; мир мираж",
    "ukrainian": "кіт кит; лікар лікоть; квиток квітка",
    "arabic": "كتاب كباب; بيت زيت; علم قلم; مال جمال; كلب قلب",
    "hebrew": "לב כלב; בית זית; מלון חלון; שלום חלום; ספר ספורט; מורה שורה",
    "hindi": "कम काम; घर घड़ी",
}
