"""The form that sets the signing secret of an event source. A generated secret is shown once."""

from functools import partial
from html import escape

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.router import APIGatewayHttpRouter

from dormouse.configuration import event_sources
from dormouse.configuration.event_sources import SourceError, SourceForm
from dormouse.credentials import parameter_store, tickets
from dormouse.i18n import tr
from dormouse_web import pages, submissions

router = APIGatewayHttpRouter()  # type: ignore[no-untyped-call]


@router.get("/source/<token>")
def show(token: str) -> Response[str]:
    form = tickets.peek(SourceForm, token)
    return _form(200, form) if form else pages.gone()


@router.post("/source/<token>")
def save(token: str) -> Response[str]:
    form = tickets.peek(SourceForm, token)
    act = partial(_save, token, form) if form and form.name in event_sources.listed() else None
    return submissions.once(token, router.current_event, act)


def _save(token: str, form: SourceForm) -> Response[str]:
    if (given := pages.submitted(router.current_event)) is None:
        return _form(413, form, tr("That is too long for a secret."))
    try:
        secret = event_sources.chosen_secret(given.strip() or submissions.generated_secret(token, router.current_event))
    except SourceError as error:
        return _form(400, form, str(error))
    if tickets.redeem(SourceForm, token) is None:
        return pages.gone()
    parameter_store.write(event_sources.secret_of(form.name), secret)
    shown = (
        pages.paragraph(tr("Copy this now, and give it to the sender. It cannot be shown later."))
        + f"<code>{escape(secret)}</code>"
    )
    return pages.page(200, tr("Saved"), pages.paragraph(tr("You can close this page.")) if given.strip() else shown)


def _form(status: int, form: SourceForm, problem: str = "") -> Response[str]:
    fields = pages.form(
        tr("Leave this empty, unless the sender has a secret of its own."), tr("Set the secret"), problem
    )
    return pages.page(status, tr("Signing secret of {name}", name=form.name), fields)
