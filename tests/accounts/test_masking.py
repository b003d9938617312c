"""Which of a mail's numbers and links are masked. The samples are invented and model-labelled.

In each, the first line is the subject, and «…» marks what must go, or must stay.
"""

import re

import pytest

from dormouse.accounts.masking import Secrets, masked

T = "x9Kq2LmP7vTz41BcWd8e"
CLICK = f"https://u12.ct.mailer.example/ls/click?upn={T}"
SECRET = [
    "G-«482913» is your Google verification code",
    "Your code\nYour verification code is «482913». It expires in 10 minutes.",
    "Sign in to Acme\nHere is your one-time password:\n\n**«482 913»**\n\nNever share it.",
    "«73920» is your Facebook confirmation code\nEnter it to confirm your account.",
    "Slack confirmation code: «QXT-PLM»\nConfirm your email address. Enter it in your browser.\n\n# «QXT-PLM»",
    "Your Steam account: access from a new device\nHere is the Steam Guard code you need to login:\n\n«RTKFW»",
    "Your temporary login code is «mild-oak-tent-raft»\nCopy and paste it.",
    "Security alert\nUse «4829» to verify your phone. If you didn't request this code, ignore it.",
    "Account security code\nUse this security code for ad**@example.org.\n\nSecurity code: «4829137»",
    "Your X confirmation code is «8a7bk2xq»\nWe noticed an attempt to log in.",
    "Verify your email\nEnter this code:\n\n| «4 | 8 | 2 | 9 | 1 | 3» |",
    "Payment\n«482913» is the OTP for your payment of $25.00 at Shop with the card ending 4242.",
    "Uber\nYour Uber code is «4829».",
    "[GitHub] Please verify your device\nDevice: Chrome\nVerification code: «482913»",
    "Your login code\nHi Ada,\n\n«A7K-92F»\n\nThanks",
    "Bank\nThe security code for your booking is «482913».",
    "Ihr Code\nIhr Bestätigungscode lautet: «482913». Er ist 10 Minuten gültig.",
    "Anmeldung\n«482913» ist dein Sicherheitscode.",
    "Anmeldung bei Beispiel\nGib diesen Code ein, um dich anzumelden:\n\n«48 29 13»",
    "Tu cuenta\nTu código de verificación es «482-913».",
    "Inicio de sesión\nIntroduce el código «482913» para iniciar sesión.",
    "Connexion\nVotre code de vérification : «482913»",
    "Votre compte\n«482913» est votre code à usage unique.",
    "Вход\nВаш код подтверждения: «4829». Никому не сообщайте его.",
    "Вход\n«482913» — код для входа в аккаунт.",
    "验证\n您的验证码是«482913»，5分钟内有效。",
    "登录\n【示例】«482913»（登录验证码），请勿泄露。",
    f"Password\nTo reset your password, open https://shop.example/r/«{T}»",
    f"Hello\nhttps://shop.example/users/password/edit?reset_password_token=«{T}»",
    f"Hello\nhttps://app.example/auth/magic?token=«{T}»",
    f"Your account\n[Reset password](«{CLICK}»)",
    f"Welcome\n[Confirm your email address](«{CLICK}»)",
    f"Sign in to Acme\n[Sign in](«{CLICK}»)\n\nThis link expires in 15 minutes.",
    f"Reset your password\nWe got your request.\n\n[Continue](«{CLICK}»)",
    f"Account\n[Click here](«{CLICK}») to verify your account.",
    f"Hello\nhttps://safe.example/?url=https%3A%2F%2Fshop.example%2Freset%3Ft%3D«{T}»",
    "Hello\nhttps://t.example/c/«aHR0cHM6Ly9zaG9wLmV4YW1wbGUvcmVzZXQ_dD1hYmMxMjM»",
    f"Konto\nUm Ihr Passwort zurückzusetzen, klicken Sie hier:\n«{CLICK}»",
    f"Cuenta\n[Restablecer contraseña](«{CLICK}»)",
    f"Compte\n[Réinitialiser mon mot de passe](«{CLICK}»)",
    f"Аккаунт\nЧтобы сбросить пароль, перейдите по ссылке: «{CLICK}»",
    f"账户\n请点击以下链接重置密码：\n«{CLICK}»",
    "Acme\nCode: «4821»",
    "Bank\nPIN «1234»",
    "Acme\n«482913»",
    "«482913»\n",
    "Your Airbnb code\nUse «5521» to continue with your reservation. Don't share it.",
    "Booking.com – «K7PQ2M» is your code\nHi, here's the code you asked for to manage your booking.",
    "Complete your purchase\nTo authorise the payment of £42.10 to Tesco, key in «88213004».",
    "Token\nYour token: «55120987»",
    "Confirm it's you\nThe number you need is «204816». It expires shortly.",
    "Welcome\nUsername: ada\nPassword: «Tr0ub4dor&3»",
    "New password\nYour new password is «kX92!mzq»",
    "Checkout\nYour Shop Pay code is «662019». Enter it at checkout.",
    "Account\nhttps://accounts.example.com/reset?token=«abc123»",
    "Account\nGo to https://example.com/reset-password/«XYZ»",
    "Reset your password\nClick: https://ex.example/r/«aB3x»",
    "Hi\nhttps://app.example/login?code=«493021»",
    "Hi\nhttps://app.example/verify/«884213»",
    "Password help\nOpen www.example.com/reset?token=«f00ba4» in your browser.",
    "Forgot your password?\nNo problem. Use this: https://ex.example/p?k=«zzzyyy»",
    f"Almost there\n[Activate](«{CLICK}»)\n\nThe button works for 24 hours.",
    f"Your Medium link\n[Sign in to Medium](«{CLICK}»)",
    f"Finish logging in\n[Yes, it's me](«{CLICK}»)",
    "Sparkasse\nIhre PIN lautet «55821»",
    "Anmeldung\nMit «902114» können Sie sich jetzt anmelden.",
    f"Dein Login\n[Jetzt einloggen](«{CLICK}»)\nDer Link ist 15 Minuten gültig.",
    "BBVA\nTu clave es «771920»",
    "Mot de passe oublié\nCliquez ici : https://ex.example/mdp/«k9Zt»",
    "Госуслуги\nКод: «4821»",
    "Восстановление доступа\nПерейдите по ссылке: https://ex.example/restore/«ab12cd»",
    "找回密码\nhttps://ex.example/p?k=«abc123»",
    "Hello\nHere is the code you wanted: «7731»",
    "Invite\nFinish setting up your account: https://app.example/invite/accept?token=«k2j4h5»",
    "Twitch\nEnter «902117» to finish.",
    "Hi\n«A8F2K1»",
    "Ihr Zugang\nBitte geben Sie diese Ziffern ein:\n\n«904417»\n\n" + "Stadtwerke Bonn, Sitz in Bonn. " * 10,
    "Your sign-in code\nEnter this code to sign in\n\n«2027»\n\nIt will expire in 15 minutes.",
    "Twój kod\nKod weryfikacyjny: «118230»",
    "Logga in\nAnge koden «552190» för att logga in.",
    "Giriş\nDoğrulama kodunuz: «903112»",
    f"Your account\nUse the link below to get back in. It works once.\n\nhttps://app.example/t/«{T}»",
]
ORDINARY = [
    "Lunch\nSee you at «1230» in room «4012».",
    "Re: rent\nIt's «1450» from March.",
    "Budget «2027»\n",
    "Adress\nVår postkod är «11455».",
    "Sale\nYour code: «SPRING25» gets you 25% off.",
    "Your parcel\nCollect it from the locker with code «482913».",
    "Crash\nIt exits with code «1603» on Windows.",
    "Your password was changed\nIf it wasn't you, call «0800 123456» or see «https://ex.example/help/security».",
    "Tips\n«https://blog.example/2026/reset-your-sleep»",
    "Docs\n«https://docs.example/auth/login»",
    "Forgot?\nYou can always reset your password at «https://ex.example/account/reset-password».",
    "Shop\n«https://shop.example/p/48213?code=WINTER»",
    "Bank details\nSort code «20-45-77», account «55120987», SWIFT code «BARCGB22».",
    "Your order «482913» has shipped\nTracking number: «1Z999AA10123456784»",
    "Order confirmation\nOrder number:\n\n«48291377»\n\nSign in to see your order.",
    "Address\nMy postal code is «10115», and the zip code of the office is «94043».",
    "Call me\nMy number is «030 1234 5678» or «555-123-4567».",
    "Invoice «20261201»\nTotal: «1299» EUR, due «2026-12-31».",
    "Your flight\nBooking reference: «X7K9PL». Confirmation code: «HM4K29ZT».",
    "Reservation confirmed\nYour confirmation code is «HMABC123». Log in to manage it.",
    "Sale\nUse code «SAVE20» at checkout for 20% off. Sign in to shop.",
    "A gift\nYour promo code: «482913»",
    "Weekend\nThe door code is «4829», come on up.",
    "Keys\nThe code for the gate is «482913». The wifi password is on the fridge.",
    "Keys\nIt's in the lockbox, code «4829».",
    "Zoom\nMeeting ID: «823 4567 8901»\nPasscode: «482913»\nSign in first.",
    "Teams\nMeeting ID: 123 456 789 012\nPasscode: «aB3dE7»",
    "Meet\nJoin by phone: +1 555-123-4567 PIN: «482913377»",
    "Build failed\nThe login test ended with error code «50012» at commit «a1b2c3d».",
    "Review\nI pushed the code for ticket «48291», please look.",
    "Parcel\nYour pickup code is «482913».",
    "Your verification code\nCode: 111222\n\nAcme, «1600» Main Street, Springfield, CA «94043». © «2026»",
    "Your verification code\nIt is 111222. Questions? Call «0800 123456».",
    "Payment\n111222 is the OTP for your payment of «2500» USD with the card ending «4242».",
    "Security\nNever give anyone your verification code. Your customer number is «48291377».",
    "Bestellung\nIhre Bestellnummer lautet «482913». Gutscheincode: «WINTER25»",
    "Besuch\nDer Türcode ist «4829».",
    "Pedido\nTu código de descuento es «HOLA2026» y el código postal «28013».",
    "Soirée\nLe code de la porte est «4829B», code postal «75011».",
    "Заказ\nВаш заказ «482913» готов. Код домофона «4829».",
    "订单\n您的订单号是«482913»，取件码«4829»。",
    f"Notes\nSee https://docs.example/document/d/«{T}»/edit",
    f"News\n[Read the story](«{CLICK}»)",
    f"News\n[Unsubscribe](«{CLICK}»)",
    f"Your statement\n[Sign in](«{CLICK}») to see it.",
    "Help\nYou can reset your password at «https://shop.example/forgot-password».",
    "Reading\n«https://blog.example/how-to-reset-a-router-in-2026?utm_source=a1b2c3d4e5»",
    f"Parcel\n[Track your parcel](https://post.example/track?id=«{T}»)",
    f"Call\nJoin: https://zoom.example/j/82345678901?pwd=«{T}»",
    f"Reset your password\n[Reset](https://a.example/r/1a2b3c4d5e)\n\n[Privacy policy](«{CLICK}»)",
    f"Dentist\n[Confirm your appointment](«{CLICK}»)",
    "Pull request\n«https://git.example/acme/login-service/commit/a1b2c3d4e5f6a7b8c9d0»",
    f"Shop\n«https://shop.example/magic-mouse/dp/B09BRD98T4?ref={T}»",
]


def shown(sample):
    """Returns for each marked value whether it is still there."""
    text = re.sub("[«»]", "", sample).replace("\n", "\n\n", 1)
    return [each in Secrets(text).masked(text) for each in re.findall("«(.*?)»", sample)]


@pytest.mark.parametrize("sample", SECRET)
def test_codes_and_sign_in_links_are_masked(sample):
    assert set(shown(sample)) == {False}


@pytest.mark.parametrize("sample", ORDINARY)
def test_other_numbers_and_links_stay(sample):
    assert set(shown(sample)) == {True}


def test_the_mask_says_how_to_get_the_value():
    assert (
        masked("Your login code is 482913.") == "Your login code is [code hidden: mail_read with show_codes shows it]."
    )
