"""The words by which a mail's one-time codes and sign-in links are told from its other numbers and links.

The patterns cover English, German, Spanish, French, Russian and Chinese, and the commonest words of a few more
languages. They are matched against lower case. Every repeat in them has a bound, so that matching takes linear time.
"""

ONE_TIME_CODE = (
    r"\b(verification|verify|security|authentication|authori[sz]ation|activation|validation|log[- ]?[io]n|sign[- ]?in"
    r"|sign[- ]?up|one[- ]?time|single[- ]use|temporary|two[- ](factor|step)|2fa|mfa|reset|recovery|backup|guard"
    r"|launch|secure|approval) (\w{1,15} )?(pass ?code|code|pin|password|token)s?\b"
    r"|\b(otp|m?tan(?=[: ]{1,3}(für|ist|lautet|\d))|(\d|four|six|eight)[- ]digit (code|number|pin))\b"
    r"|\b(bestätigungs|sicherheits|verifizierungs|verifikations|anmelde|einmal|aktivierungs|authentifizierungs"
    r"|freischalt|freigabe|wiederherstellungs|login)-?(code|passwort|kennwort|pin)s?\b"
    r"|\b(c[oó]digo|clave|contraseña|senha|codice) (de |di )?(verifica\w{0,4}|seguridad|segurança|sicurezza"
    r"|autentica\w{1,5}|activación|inicio de sesión|un solo uso|recuperación|temporal|únic[oa]|dinámica)"
    r"|\b(code|mot de passe) (de |d['’]|à )?(vérification|sécurité|connexion|validation|authentification|activation"
    r"|usage unique|confidentiel|réinitialisation|temporaire|provisoire)"
    r"|\b(код\w{0,2}|пароль) (для )?(подтверждения|входа|безопасности|авторизации|проверки"
    r"|активации|восстановления|сброса)"
    r"|\b(одноразов|проверочн|временн|секретн)\w{2,3} (код|пароль)|verificatiecode|beveiligingscode"
    r"|[验驗][证證][代]?[码碼]|校验码|动态(密码|码|口令)|安全代?码|一次性(密码|代码)|登录代?码|激活码|認証コード"
    r"|確認コード|인증 ?(번호|코드)"
)
"""Names that mean a one-time code wherever they stand."""
CODE_LABEL = (
    r"\b(pass ?codes?|codes?|pin|token|c[oó]digos?|clave|codice|код\w{0,2}|пин|пароль|zugangscode)\b"
    r"|\b(?!post|rabatt|port)(\w{0,14}k[oó]d(e|en|u|unuz)?|\w{0,14}koodi(si)?|codul|mã|κωδικ\w{1,2}|קוד|رمز|कोड)(?!\w)"
    r"|代码|确认码|密码|コード|코드|รหัส"
)
"""Names that mean a one-time code if digits follow at once."""
ANY_CODE = rf"{CODE_LABEL}|\b(enter|type|use|eingeben|introduce|ingresa|usa|saisissez|entrez|введите)\b|输入"
"""Words that lead to a one-time code only in a mail about signing in."""
YOUR_CODE = (
    r"\b(your|dein|ihr|tu|su|votre|ton|ваш|твой) ([\w.-]{1,20} ){0,2}([\w.]{1,20}-)?(code|c[oó]digo"
    r"|код)\b|[您你]的.{0,12}代码"
)
IS_YOUR_CODE = r"\bis your code\b"
OTHER_THING = (
    r"\b(order|invoice|receipt|booking|reservation|reference|ref|tracking|ticket|case|customer|member(ship)?|policy"
    r"|pr|issue|commit|flight|pnr|zip|postal|post ?[ck]ode?|kod pocztowy"
    r"|phone|tel|fax|call|suite|box|room|promo\w{0,6}|discount|coupon|voucher|gift"
    r"|referral|door|gate|garage|lock ?box|key ?safe|keypad|alarm|locker|building|entrance|wi-?fi|meeting|webinar"
    r"|conference|error|status|exit(s|ed)?|source|product|sort|swift|tax|area|dress|pick-?up|collection|ending( in)?"
    r"|(account|card|serial) (number|no)|id|bestell\w{0,9}|auftrag\w{0,8}|rechnung\w{0,8}|buchung\w{0,9}"
    r"|sendung\w{0,8}|kunden\w{0,8}|gutschein\w{0,5}|rabatt\w{0,5}|aktionscode|(haus)?tür\w{0,5}|abhol\w{0,6}|plz"
    r"|telefon\w{0,7}|pedido|factura|reserva|localizador|seguimiento|descuento|cupón|puerta|portal|reunión|teléfono"
    r"|commande|facture|réservation|suivi|réduction|porte|digicode|immeuble|réunion|téléphone|заказ\w{0,2}|брон\w{1,9}"
    r"|промокод\w{0,2}|скидк\w{1,2}|домофон\w{0,2}|двер\w{1,2}|подъезд\w{0,2}|индекс|тел|телефон\w{0,2}|получения"
    r"|конференци\w)\b|订单|单号|预订|优惠|折扣|门禁|门锁|取件|会议|邮编|电话|客服|尾号"
)
"""Words after which a number is something else."""
PLACE = r"door|gate|garage|lock|key|alarm|building|entrance|wi-?fi|puerta|porte"
"""Those of them whose "security code" lasts."""
OTHER_TOPIC = (
    r"\b(booking|reservation|itinerary|check-in|flight|meeting id|zoom\.us|discount|checkout|door|gate|lock ?box"
    r"|buchung|rabatt|besprechungs-id|reserva|descuento|réservation|réduction|бронирован\w{2}|скидк\w)\b|% ?off"
    r"|\b(coupon|promo|sale|gutschein|промокод)|预订|会议号"
)
"""Words of a mail whose plain "code" is for a trip, a meeting, a shop or a door."""
SIGNING_IN = (
    r"\b(sign(ing)?[- ]?(in|up)|log(ging)?[- ]?[io]n|verif(y|ication)|authenticat\w{1,3}|authori[sz]e"
    r"|access code|acceder|two[- ](factor|step)|2fa"
    r"|confirm (your|this) (e-?mail|account|identity|address|payment|purchase)|password"
    r"|access your account|it['’]?s (really )?you"
    r"|an(zu)?meld\w{2,3}|verifizier\w{1,3}|bestätigen|passwort|iniciar sesión|inicio de sesión|verifica\w{0,4}"
    r"|contraseña|connecter|connexion|vérifi\w{2,6}|mot de passe|вход\w?|войти|подтвер\w{4,7}|парол\w)\b|登录|验证|密码"
)
KEEP_SECRET = (
    r"\b(did(n['’]t| not) (request|ask|try|make|initiate|sign up|create)|was(n['’]t| not) you"
    r"|(never|not|n['’]t) (share|forward) (it|this|the|your)"
    r"|(expires?|valid|good|works) (\w{1,6} ){1,3}\d{1,3} (min|hour)"
    r"|only be used once|works (only )?once"
    r"|nicht angefordert|\d{1,3} (minuten|stunden) (lang )?gültig|no (has |lo )?solicit\w{2,4}"
    r"|no (lo )?compartas?|(caduca|expira|vence)\w{0,2} en \d|pas (demandé|à l['’]origine)|expire\w{0,2} dans \d"
    r"|valable \d{1,3} (min|heure)|не запрашивали|не сообщайте|действ\w{3,9} (в течение )?\d{1,3} (мин|час))"
    r"|don['’]t share|(分钟|小时)内?有效|勿.{0,6}(泄露|告诉|告知)|(不是|非)您?本人"
)
"""What a mail says of a code or a link that is meant for one use."""
IS_YOUR = r"\W{0,4}(is|ist|es|est|é|è|as|als|como|comme|это|[—–-])\b|\W{0,4}[—–-] |\W{0,4}[是为（(]"
"""What joins a code to a name that follows it."""
TO_SIGN_IN = (
    r"\W{0,4}(to|ein, um|um|para|pour|для|чтобы) (\w{1,12} ){0,3}"
    r"(verif|sign|log|confirm|reset|anzumeld|bestätig|iniciar|vérifi|connect|вход|войти|подтвер)"
)

LINK_ACTION = (
    r"\b((re)?set(ting)?|change|create|recover|update|forgot) (\w{1,12} ){0,3}password|password (reset|recovery)"
    r"|\b(choose|pick) (a new|your) password|passwort vergessen"
    r"|\b(verify|confirm|activate|validate|recover|unlock) (\w{1,12} ){0,3}(e-?mail|account|identity|device"
    r"|registration|sign-?up|sign-?in|log-?in)|(confirm|verify) (that )?this is your e-?mail|link (below )?to (sign"
    r"|log) ?in|enlace para iniciar|magic link|verify now|(sign|log)[- ]?in link"
    r"|(verification|activation|reset) link"
    r"|(passwort|kennwort) (\w{1,12} ){0,2}(zurück|ändern|festleg|vergeben)|neues (passwort|kennwort)|anmeldelink"
    r"|(\badresse|konto|e-mail|registrierung) (\w{1,12} ){0,2}(bestätig|aktivier|verifizier)"
    r"|(bestätigungs|aktivierungs)link"
    r"|\bbestätigen? (sie )?(\w{1,12} ){0,2}(e-mail|konto)"
    r"|(restablec|cambi|recuper|crea)\w{1,8} (\w{1,12} ){0,2}contraseña|enlace (mágico|de acceso|de inicio)"
    r"|(verific|confirm|activ)\w{1,3} (\w{1,12} ){0,2}(correo|cuenta|dirección|compte|adresse|e-?mail)"
    r"|(réinitialis|modifi|chang|chois|défini)\w{1,6} (\w{1,12} ){0,3}mot de passe|lien (magique|de connexion)"
    r"|vérifi\w{1,2} (\w{1,12} ){0,2}(compte|adresse|e-?mail)|(redefinir|reimposta) (\w{1,12} ){0,2}(senha|password)"
    r"|(сбро|восстанов|смен|измен|зада)\w{1,7} (\w{1,12} )?парол|ссылк\w для входа"
    r"|(подтвер|активир)\w{4,7} (\w{1,12} ){0,2}(почт|адрес|e-?mail|аккаунт|регистрац|уч[её]тн)"
    r"|(重置|重设|找回|修改).{0,6}密码|密码重置|(验证|激活|确认).{0,6}(邮箱|邮件地址|[账帐][户号])|登录链接"
)
"""What a password-reset, sign-in or verification link is said to do."""
SIGN_IN_ACTION = (
    r"\b((sign|log)[- ]?(me )?in|get back in|verify|activate|an(zu)?melden|ein(zu)?loggen|inicia\w? sesión"
    r"|connecte[rz]|войти|входа)\b|登录"
)
"""What an ordinary link may do as well. It counts only beside `KEEP_SECRET`."""
SIGN_IN_SUBJECT = (
    r"\b((sign|log)(g?ing)?[- ]?in|password|passwort|kennwort|anmeld\w{2,3}|contraseña|iniciar sesión|mot de passe"
    r"|connexion|reset|recover\w?|recupera\w?|парол\w|вход\w?|восстановлени\w)\b|登录|密码"
)
"""Words in the subject of a mail in which any personal link may sign its holder in."""
LINK = r"\b(link|button|enlace|botón|lien|bouton|ссылк\w|кнопк\w)\b|链接"
GIVEN_PASSWORD = (
    r"(?:\b(?:temporary|one-time|initial|new|temporäres|neues|временный|новый) |(?m:^))"
    r"(?:password|passwort|kennwort|contraseña|mot de passe|пароль)(?: ?:| (?:is|lautet):?)[ *`]{1,4}([^\s*`]{6,40})"
)
"""A password that may have any characters."""
ORDINARY_LINK = (
    r"unsubscribe|privacy|terms|help|support|contact|learn more|preferences|in (your |a )?browser|blog|faq|how to"
    r"|abmelden|datenschutz|impressum|hilfe|kontakt|ayuda|privacidad|aide|confidentialité|désabonner|désinscri"
    r"|отписаться|помощ|поддержк|退订|帮助|隐私|twitter|facebook|instagram|linkedin|youtube|app store|google play"
)
SECRET_ADDRESS = (
    r"reset|recover|forgot|passw(or)?[dt]|magic|verif|activat|oobcode|onetime|otp|confirmation(?=token)"
    r"|kennwort|motdepasse|restablecer|recuperar|reinitialis"
    r"|confirm(ation)?(email|mail|account|sign|regist)|(email|account|user|signup)confirm"
)
"""What one part of such a link's path or query says, without its punctuation."""
ADDRESS_WORDS = (
    r"reset|recovery?|forgot(ten)?|passw(or)?[dt](less)?|magic|verif(y|ication)|activat(e|ion)|oobcode|onetime|otp"
    r"|kennwort|zurue?cksetzen|motdepasse|restablecer|recuperar|reinitialis(er|ation)"
    r"|confirm(ation)?|e?mail|account|users?|sign(up|in)|login|regist(er|ration)|token|code|key|link|address|change"
    r"|new|set|your|my|request|auth|device|identity|start|url|id|aspx?|php|html?|jsp|do"
)
"""All that this part may hold. With other words it is a title, such as magic-mouse."""
SIGN_IN_ADDRESS = (
    r"(^|/)(wp-)?(log[-_]?in|sign[-_]?in|auth)(?![\w-])[^?]{0,60}"
    r"(\?(.{0,200}&)?\w{0,12}(token|code|key|otp)=|/[\w.-]{20})"
    r"|^(?!.{0,200}unsub).{0,400}[?&#]\w{0,12}token\w{0,6}=\w"
)
"""The address of a sign-in page that carries its own proof, or any with a token."""
