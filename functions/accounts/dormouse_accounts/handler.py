"""The accounts function's entry point. It can write an account's secret, and never read one."""

from collections.abc import Callable
from typing import Any

from dormouse import i18n, log
from dormouse.accounts.errors import AccountError, CertificateError, LoginError
from dormouse.accounts.requests import Connect, FindServers, Response, SaveAccount, SubmitForm
from dormouse.configuration import connecting
from dormouse_accounts import connect_command, discovery, problems, saving, submitted_form


def _find_servers(request: FindServers) -> Response:
    return Response(account=discovery.account_for(request))


def _save(request: SaveAccount) -> Response:
    account = saving.save(request.user_id, request.account, request.secret)
    connecting.finish(request.user_id)
    return Response(account=account)


HANDLERS: dict[str, tuple[Any, Callable[[Any], Response]]] = {
    "find servers": (FindServers, _find_servers),
    "save": (SaveAccount, _save),
    "connect": (Connect, connect_command.answer),
    "submit": (SubmitForm, submitted_form.submit),
}


def handler(event: dict[str, Any], lambda_context: Any) -> dict[str, Any]:
    if "warm" in event:
        return {}
    kind, handle = HANDLERS[event["kind"]]
    request = kind.model_validate(event)
    with i18n.language(request.language):
        try:
            response = handle(request)
        except AccountError as error:
            is_trial = isinstance(request, SaveAccount)
            response = Response(
                problem=problems.in_words(error, request.account) if is_trial else log.scrub(str(error)),
                is_login_refused=isinstance(error, LoginError),
                is_certificate_refused=isinstance(error, CertificateError),
            )
    return response.model_dump()
