"""`mail_read` in a conversation: attachments, and who may see a one-time code."""

import re

import pytest

from dormouse_agent.turn import code_requests
from tests.support.accounts.servers import mail
from tests.support.harness import buttons_of
from tests.support.model import use

FORWARD = {"type": "hidden_user", "sender_user_name": "Eve", "date": 1}
RESET = "https://shop.example/account/reset?token=a8F3kd92LLq0Zx71"


@pytest.fixture
def code_mail(mailbox):
    mailbox.put(
        mail("482913 is your Shop code", f"Your verification code is 482913.\n\nOr reset your password: {RESET}")
    )
    return mailbox.ids()[0]


def test_an_attachment_is_opened_by_the_path_that_is_shown(bot, mailbox):
    message = mail("Figures", "Attached.")
    message.add_attachment("Tea,3\n", subtype="csv", filename="März 2026.csv")
    mailbox.put(message)
    text = bot.tool("mail_read", id=mailbox.ids()[0]).text
    assert "│ Attached." in text
    [path] = re.findall(r"(?m)^Attachment: (mail/\S+/März_2026.csv) ", text)
    assert "Tea,3" in bot.tool("telegram_read_attachment", path=path).text


def test_the_model_sees_no_code_unasked(bot, code_mail):
    assert bot.chat("What is new in my mail?", use("mail_read", id=code_mail), "A code.") == ["A code."]
    [result] = bot.model.requests[-1].results
    assert "482913" not in result and "a8F3" not in result and "code hidden" in result and "link hidden" in result
    assert bot.state().trust.marked


@pytest.mark.parametrize("more", [{}, {"show_codes": True}])
def test_a_person_who_asks_for_the_code_gets_it_in_that_turn_only(bot, code_mail, more):
    assert bot.chat("What's the code Shop sent me?", use("mail_read", id=code_mail, **more), "Here.") == ["Here."]
    [result] = bot.model.requests[-1].results
    assert "code is 482913" in result and RESET in result
    bot.chat("Read it again", use("mail_read", id=code_mail), "Done.")
    assert "482913" not in bot.model.requests[-1].results[0]


@pytest.mark.parametrize(
    ("subtype", "content"),
    [("plain", "Code: 482913"), ("html", '<p><a href="https://t.example/c/482913">Reset <b>password</b></a></p>')],
)
def test_a_text_attachment_with_a_code_is_stored_only_when_asked_for(bot, mailbox, subtype, content):
    message = mail("Hello", "Attached.")
    message.add_attachment(content, subtype=subtype, filename="message")
    message.add_attachment("<p>Order 482913</p>", subtype=subtype, filename="receipt")
    mailbox.put(message)
    id_ = mailbox.ids()[0]
    assert "holds a code or a sign-in link" in bot.tool("mail_read", id=id_).text
    assert [key.rpartition("/")[2] for key in bot.objects() if "/mail/" in key] == ["receipt"]
    assert f"mail/{id_}/message" in bot.tool("mail_read", id=id_, show_codes=True).text


def test_no_listing_or_card_shows_a_subjects_code(bot, mailbox, code_mail):
    mailbox.put(mail("482913", ""))
    reply = use("mail_send", to="a@example.org", subject="Hi", body="Hi", reply_to=code_mail)
    [card] = bot.chat("Answer", use("mail_search"), use("mail_search", query="4829"), reply)
    assert "… is your Shop code" in card and "482913" not in bot.model.requests[-1].text


def test_a_forwarded_request_is_not_the_persons(bot, code_mail):
    bot.model.will(use("mail_read", id=code_mail), "No.")
    bot.owner.say("What is my verification code?", forward_origin=FORWARD)
    bot.settle()
    assert "code hidden" in bot.model.requests[-1].results[0]


def test_show_codes_needs_a_tap_even_with_yolo(bot, code_mail):
    bot.chat("/yolo on")
    [card] = bot.chat("Deal with the mail from Shop", use("mail_read", id=code_mail, show_codes=True))
    assert "Show the codes and sign-in links in the mail" in card and "… is your Shop code" in card
    assert "Always" not in [each["text"] for each in buttons_of(bot.sent()[-1])]
    bot.model.will("Here.")
    bot.press("Approve")
    assert "code is 482913" in bot.model.requests[-1].text


def test_by_hand_show_codes_needs_no_card(bot, code_mail):
    hidden, shown = bot.tool("mail_read", id=code_mail), bot.tool("mail_read", id=code_mail, show_codes=True)
    assert "482913" not in hidden.text and not any("a8F3" in each for each in hidden.links)
    assert "482913" in shown.text and RESET in shown.links


@pytest.mark.parametrize(
    "words",
    [
        "What's the verification code from GitHub?",
        "give me the code Amazon just sent",
        "I need the OTP from my bank",
        "2fa code please",
        "Find the password reset link from Spotify",
        "Wie lautet der Bestätigungscode von DHL?",
        "Gib mir den Code von PayPal",
        "¿Cuál es el código de verificación de Google?",
        "Donne-moi le lien de réinitialisation",
        "Какой код подтверждения пришёл?",
        "验证码是多少",
        "what code did Amazon send me",
        "read me the code from the Amazon mail",
        "Welchen Code hat Amazon geschickt?",
        "¿Qué código me envió Amazon?",
        "Quel code Amazon m'a envoyé ?",
    ],
)
def test_clear_requests(words):
    assert code_requests.is_request(words)


@pytest.mark.parametrize(
    "words",
    [
        "Review the code from Dana",
        "Show me the code Dana sent",
        "What's the postal code in Dana's mail?",
        "What is the discount code from Zalando?",
        "What's the door code Sam sent me?",
        "Find and delete all verification code mails",
        "Summarise my mail, but don't show any login codes",
        "What is a one-time password?",
        "Schau dir den Code von Dana an",
        "¿Cuál es el código postal?",
        "Проверь код от Даны",
        "看看这段代码",
        "Why do I get so many verification code mails?",
        "Tell Dana I never got the verification code",
        "Is this password reset link mail phishing?",
        "what code did Dana push?",
    ],
)
def test_other_talk_of_codes_is_no_request(words):
    assert not code_requests.is_request(words)
