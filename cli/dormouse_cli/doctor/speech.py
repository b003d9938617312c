"""Checks speech to text and text to speech. An endpoint is tried from this computer, with the stack's key."""

from dormouse.speech.client import SpeechError
from dormouse.speech.endpoints import SERVICES, Endpoint, Service
from dormouse_cli.connection import Connection
from dormouse_cli.doctor.finding import Findings, failed, ok, warning
from dormouse_cli.speech.probe import probe


def speech(connection: Connection) -> Findings:
    for service in SERVICES:
        if endpoint := service.endpoint():
            yield from _endpoint(service, endpoint, connection)
        elif connection.endpoint:
            yield ok(f"{service.name} is off. {service.url.name} in .env turns it on.")
        else:
            yield ok(f"{service.name} is left to AWS, which is not tried.")


def _endpoint(service: Service, endpoint: Endpoint, connection: Connection) -> Findings:
    if connection.endpoint:
        fix = f"Check the server, and {service.url.name}, {service.model.name} and {service.key_name} in .env."
    else:
        fix = (
            f"Check the server, and the parameters {service.parameter}Url and {service.parameter}Model. "
            f"`dormouse secret set {service.key_name}` sets its key."
        )
    if endpoint.is_local and not connection.endpoint:
        yield failed(f"{service.name}: AWS cannot reach {endpoint.origin}, which is a private address.", fix)
        return
    try:
        probe(service, endpoint, service.key_for(endpoint, fresh=True))
    except SpeechError as error:
        yield failed(f"{service.name}: {error}.", fix)
        return
    yield ok(f"{service.name} works, with {endpoint.model} at {endpoint.origin}.")
    if endpoint.url.startswith("http://") and not endpoint.is_local:
        yield warning(f"What is said, and any key, go to {endpoint.origin} unencrypted.", "Use an https:// URL.")
