"""What a deployment does about the speech endpoints."""

from collections.abc import Mapping

import click

from dormouse.speech import endpoints
from dormouse.speech.client import SpeechError
from dormouse.speech.endpoints import SERVICES, Endpoint, Service
from dormouse_cli.deploy.parameters import Parameters, defaults
from dormouse_cli.speech import keys
from dormouse_cli.speech.probe import probe


def without_local_servers(changes: Parameters, given: Mapping[str, str]) -> Parameters:
    """Returns the changes without an endpoint that `.env` names for local runs, and that AWS could not reach."""
    for service in SERVICES:
        name = f"{service.parameter}Url"
        if not changes.get(name) or not endpoints.is_local(changes[name]):
            continue
        problem = f"AWS cannot reach {endpoints.origin_of(changes[name])}, which is a private address"
        if name in given:
            click.echo(f"{problem}. {service.name} will fail.", err=True)
        else:
            click.echo(f"{problem}. {service.name} is left to AWS's own service.", err=True)
            changes = {each: changes[each] for each in changes if not each.startswith(service.parameter)}
    return changes


def first_keys(changes: Parameters, settings: Mapping[str, str]) -> dict[Service, str]:
    """Returns the keys that a first deployment takes from the environment and `.env`, once each has worked.

    `settings` are the parameters from there. A key is left out if --set names another server than they do.
    """
    found, effective = {}, defaults() | changes
    for service in SERVICES:
        url = effective[name := f"{service.parameter}Url"]
        is_meant = url and endpoints.origin_of(settings.get(name, url)) == endpoints.origin_of(url)
        if is_meant and (key := keys.from_settings(service, url)):
            model, voice = effective[f"{service.parameter}Model"], effective.get(f"{service.parameter}Voice", "")
            try:
                probe(service, Endpoint(service.full_url(url), model, voice), key)
            except SpeechError as error:
                raise click.ClickException(f"Nothing was deployed. {service.name} failed: {error}.") from None
            found[service] = key
    return found


def key_notes(stack: str, changes: Parameters, stored: Mapping[Service, str]) -> list[str]:
    """Returns how to give a key to each endpoint that this deployment set without one."""
    return [
        f"If {endpoints.origin_of(url)} needs a key that it has not been given before, run "
        f"`dormouse secret set {service.key_name} --stack {stack}`."
        for service in SERVICES
        if (url := changes.get(f"{service.parameter}Url")) and service not in stored
    ]
