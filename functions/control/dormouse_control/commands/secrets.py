"""/secret: lists, sets and removes named secrets. A value is entered in a web form, and never goes through Telegram."""

from dormouse.credentials import named_secrets, tickets
from dormouse.credentials.named_secrets import SecretForm, VaultError
from dormouse.i18n import tr, translatable
from dormouse.runtime import env_vars
from dormouse.telegram.pieces import Button
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

LINK_MINUTES = 10
USAGE = translatable(
    "/secret set NAME HOST gives you a link to a form, such as /secret set GITHUB_TOKEN api.github.com. "
    "Never type the value here. /secret rm NAME removes one."
)


def secret(request: CommandRequest) -> CommandReply | str:
    request.require_private()
    try:
        match [word for word in request.argument.split() if word != "--host"]:
            case [] | ["list"]:
                lines = [named_secrets.describe(name, hosts) for name, hosts in named_secrets.listed().items()]
                return "\n".join([*(lines or [tr("There are no secrets.")]), "", tr(USAGE)])
            case ["rm", name]:
                named_secrets.remove(name)
                return tr("I removed {name}.", name=name)
            case ["set", name, *hosts] | [name, *hosts]:
                return _form_link(name, hosts)
    except VaultError as error:
        raise UsageError(f"{error} {tr(USAGE)}") from None
    raise UsageError(tr(USAGE))


def _form_link(name: str, hosts: list[str]) -> CommandReply:
    if not all("." in host for host in hosts):  # Most likely the value itself, which we will not repeat.
        raise VaultError(
            tr("After the name come only hosts. If that was the value, delete your message and get a new one.")
        )
    form = SecretForm(name=name, hosts=named_secrets.check(name, hosts))
    token = tickets.issue(form, lasts=LINK_MINUTES * 60)
    described = named_secrets.describe(name, form.hosts)
    text = tr(
        "Enter the value of {secret}. The link works once, within {minutes} minutes.",
        secret=described,
        minutes=LINK_MINUTES,
    )
    return CommandReply(text, link=Button(text=tr("Open the form"), url=f"{env_vars.API_URL()}/secret/{token}"))
