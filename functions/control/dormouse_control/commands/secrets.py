"""/secret: lists, sets and removes named secrets. A value is entered in a web form, and never goes through Telegram."""

from dormouse.credentials import named_secrets, tickets
from dormouse.credentials.named_secrets import SecretForm, VaultError
from dormouse.runtime import env_vars
from dormouse.telegram.pieces import Button
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

LINK_MINUTES = 10
USAGE = (
    "/secret set NAME HOST gives you a link to a form, such as /secret set GITHUB_TOKEN api.github.com. "
    "Never type the value here. /secret rm NAME removes one."
)


def secret(request: CommandRequest) -> CommandReply | str:
    request.require_private()
    try:
        match [word for word in request.argument.split() if word != "--host"]:
            case [] | ["list"]:
                lines = [named_secrets.describe(name, hosts) for name, hosts in named_secrets.listed().items()]
                return "\n".join([*(lines or ["There are no secrets."]), "", USAGE])
            case ["rm", name]:
                named_secrets.remove(name)
                return f"I removed {name}."
            case ["set", name, *hosts] | [name, *hosts]:
                return _form_link(name, hosts)
    except VaultError as error:
        raise UsageError(f"{error} {USAGE}") from None
    raise UsageError(USAGE)


def _form_link(name: str, hosts: list[str]) -> CommandReply:
    if not all("." in host for host in hosts):  # Most likely the value itself, which we will not repeat.
        raise VaultError(
            "After the name come only hosts. If that was the value, delete your message and get a new one."
        )
    form = SecretForm(name=name, hosts=named_secrets.check(name, hosts))
    token = tickets.issue(form, lasts=LINK_MINUTES * 60)
    described = named_secrets.describe(name, form.hosts)
    text = f"Enter the value of {described}. The link works once, within {LINK_MINUTES} minutes."
    return CommandReply(text, link=Button(text="Open the form", url=f"{env_vars.API_URL()}/secret/{token}"))
