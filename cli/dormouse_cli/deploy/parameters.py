"""Gathers the template's parameters for one deployment: what was given, and what must be asked."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches

import click

from dormouse_cli import template
from dormouse_cli.local import options

SECRETS = {"token": "BotToken", "key": "AnthropicApiKey"}
QUESTIONS = {"BotToken": "Bot token, from @BotFather", "AnthropicApiKey": "Anthropic API key"}
ANTHROPIC_URL = "https://api.anthropic.com"
NO_KEY = "none"
MAX_PEOPLE, MAX_JOBS = 20, 10

Parameters = dict[str, str]


def defaults() -> Parameters:
    return {name: str(each.get("Default", "")) for name, each in template.load()["Parameters"].items()}


def parse(settings: Collection[str]) -> Parameters:
    """Parses the NAME=VALUE arguments of --set."""
    known, parsed = defaults(), {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if name in SECRETS.values():
            raise click.UsageError(f"{name} is a secret, so it stays off the command line. Use --rotate.")
        if not equals or name not in known:
            near = "".join(f" Did you mean {each}?" for each in get_close_matches(name, known, 1))
            raise click.UsageError(f"--set takes NAME=VALUE, with one of the template's parameters.{near}")
        parsed[name] = value.strip()
    return parsed


def gather(given: Parameters, before: Mapping[str, str] | None, rotate: Collection[str], quota: int) -> Parameters:
    """Returns the parameters to pass to CloudFormation, which keeps the value of any other.

    Missing secrets are asked for. An upgrade reads no settings from the environment, where `.env` may name the bot for
    local use.
    """
    default_values = defaults()
    changes = (options.parameters() if before is None else {}) | given
    if before is not None:
        changes |= {name: ask(name) for name in map(SECRETS.__getitem__, rotate)}
    effective = default_values | dict(before or {}) | changes
    providers = {effective["ModelProvider"], effective["FallbackProvider"]}
    if "claude-on-aws" in providers and not effective["AnthropicWorkspaceId"]:
        changes["AnthropicWorkspaceId"] = click.prompt("Claude on AWS workspace id (wrkspc_…)").strip()
    if before is None:
        changes["BotToken"] = changes.get("BotToken") or ask("BotToken")
        if "anthropic" not in providers or not (_needs_key(effective) or "AnthropicApiKey" in changes):
            changes["AnthropicApiKey"] = NO_KEY
    if (
        _needs_key(effective)
        and "AnthropicApiKey" not in changes
        and (before is None or not _needs_key(default_values | dict(before)))
    ):
        changes["AnthropicApiKey"] = ask("AnthropicApiKey")
    sized = concurrency(quota)
    if all(effective[name] == default_values[name] and name not in given for name in sized):
        changes |= sized
    return checked(changes, effective)


def checked(changes: Parameters, others: Mapping[str, str]) -> Parameters:
    """Returns the changes as CloudFormation is to get them. Raises if the template would refuse one."""
    try:
        template.Template(template.load(), "", "", dict(others) | changes)
    except template.ParameterError as error:
        raise click.ClickException(str(error)) from None
    return options.with_iana_zone(changes)


def uses_key(parameters: Parameters) -> bool:
    """Returns whether a model is called at `AnthropicBaseUrl`, and not through AWS."""
    return "anthropic" in (parameters["ModelProvider"], parameters["FallbackProvider"])


def _needs_key(parameters: Parameters) -> bool:
    """Returns whether a key is known to be needed. Any other server than Anthropic's has to be tried."""
    return uses_key(parameters) and parameters["AnthropicBaseUrl"].rstrip("/") == ANTHROPIC_URL


def concurrency(quota: int) -> Parameters:
    """Returns how many turns and jobs may run at once under this Lambda quota.

    Each turn may run several tools at once, and the account may have other work.
    """
    people, jobs = min(max(quota // 10, 3), MAX_PEOPLE), min(max(quota // 20, 2), MAX_JOBS)
    return {"PeopleConcurrency": str(people), "JobConcurrency": str(jobs)}


def ask(name: str) -> str:
    """Asks for a secret parameter, or reads it as a line of standard input."""
    try:
        return str(click.prompt(QUESTIONS[name], hide_input=True, err=True)).strip()
    except click.Abort:
        raise click.ClickException(
            f"Nothing was deployed: {name} is needed. Type it at a terminal, or give it on standard input. "
            f"A first deployment also takes it from {options.variable_for(name)}."
        ) from None
