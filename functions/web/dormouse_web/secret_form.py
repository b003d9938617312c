"""The form behind /secret, which stores a named secret. An account's form shares its route.

Opening it does not use up the link, so a link preview cannot.
"""

from functools import partial

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import APIGatewayHttpRouter

from dormouse.credentials import named_secrets, tickets
from dormouse.credentials.named_secrets import SecretForm, VaultError
from dormouse.i18n import tr
from dormouse_web import account_form, pages, submissions
from dormouse_web.pages import page

router = APIGatewayHttpRouter()  # type: ignore[no-untyped-call]


@router.get("/secret/<token>")
def show(token: str) -> Response[str]:
    form = tickets.peek(SecretForm, token)
    return _form(200, form) if form else account_form.show(token)


@router.post("/secret/<token>")
def save(token: str) -> Response[str]:
    if (form := tickets.peek(SecretForm, token)) is None:
        return account_form.submit(token, router.current_event)
    return submissions.once(token, router.current_event, partial(_save, token, form))


def _save(token: str, form: SecretForm) -> Response[str]:
    if (value := pages.submitted(router.current_event)) is None:
        return _form(413, form, tr("That is too long for a secret."))
    try:
        # Checked first, so that a bad value does not use up the link.
        named_secrets.packed(form.name, value, form.hosts)
        if tickets.redeem(SecretForm, token) is None:
            return pages.gone()
        named_secrets.write(form.name, value, form.hosts)
    except VaultError as error:
        return _form(400, form, str(error))
    text = tr("{name} is in use within five minutes. You can close this page.", name=form.name)
    return page(200, tr("Saved"), pages.paragraph(text))


def _form(status: int, form: SecretForm, problem: str = "") -> Response[str]:
    text = tr("It is stored encrypted in your AWS account, and the model never sees it.")
    if form.hosts:
        text += " " + tr("It may be sent to {hosts}.", hosts=", ".join(form.hosts))
    fields = pages.form(tr("Value"), tr("Save"), problem)
    return page(status, tr("Set {name}", name=form.name), pages.paragraph(text) + fields)
