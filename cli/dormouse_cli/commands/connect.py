"""The `dormouse connect` commands, which connect the owner's mail and calendars."""

import ssl
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from dormouse_cli import secret_input
from dormouse_cli.commands.options import stack_options
from dormouse_cli.connection import Connection

if TYPE_CHECKING:
    from dormouse.accounts.record import CalendarAccount, MailAccount, Server
    from dormouse.accounts.requests import Request

MAX_CA_BYTES = 20_000
"""The certificates are kept with the account, which every turn reads."""
STARTTLS_PORTS = (25, 143, 587)

user_option = click.option("--user", metavar="NAME", default="", help="The user name to log in with.")
ca_option = click.option(
    "--ca-file",
    metavar="F",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The certificate of the authority to trust for this account, in place of the usual ones.",
)
stdin_option = click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")


@click.group()
def connect() -> None:
    """Connect the owner's mail or calendar. The login is tried from the stack before it is saved."""


@connect.command()
@click.argument("address")
@click.option("--imap", metavar="HOST:PORT", help="The IMAP server, which may be private. By default it is looked up.")
@click.option("--smtp", metavar="HOST:PORT", help="The same, for the SMTP server.")
@user_option
@ca_option
@stdin_option
@stack_options
def mail(
    address: str,
    imap: str | None,
    smtp: str | None,
    user: str,
    ca_file: Path | None,
    password_stdin: bool,
    port: int | None,
    stack: str | None,
) -> None:
    """Connect a mailbox over IMAP and SMTP."""
    from dormouse.accounts.record import MailAccount
    from dormouse.accounts.requests import FindServers, SaveAccount

    named = {"imap": _server("--imap", imap, 993), "smtp": _server("--smtp", smtp, 465)}
    trusted = {
        "ca_certificates": _certificates(ca_file),
        "private_hosts": tuple(each.authority for each in named.values() if each),
    }
    connection = Connection.to(port, stack)
    owner_id = _owner_id(connection)
    request = FindServers(user_id=owner_id, address=address, user=user, imap=named["imap"], smtp=named["smtp"])
    found = _ask(connection, request, "" if imap and smtp else " If you know the servers, give --imap and --smtp.")
    assert isinstance(found, MailAccount)
    if found.login == "microsoft":
        raise click.ClickException(f"Microsoft takes no password. In the chat, send: /connect mail {found.name}")
    servers = f"{found.imap.authority} and {found.smtp.authority}"
    password = _password(f"Password for {servers}", password_stdin)
    _ask(connection, SaveAccount(user_id=owner_id, account=found.model_copy(update=trusted), secret=password))
    click.echo(f"Connected {found.name}, at {servers}.")
    if calendar_url := _calendar_url(found):
        click.echo(f"For its calendar: dormouse connect calendar {calendar_url} --user {found.name}")


@connect.command()
@click.argument("url")
@user_option
@ca_option
@stdin_option
@stack_options
def calendar(
    url: str, user: str, ca_file: Path | None, password_stdin: bool, port: int | None, stack: str | None
) -> None:
    """Connect the calendars of a CalDAV server or, without --user, a read-only iCal link. URL may be private."""
    from dormouse.accounts import calendar_urls
    from dormouse.accounts.requests import SaveAccount

    if (checked := calendar_urls.checked(url)) is None:
        raise click.BadParameter(
            "give an https:// or webcal:// address, with no user or password in it.", param_hint="URL"
        )
    if password_stdin and not user:
        raise click.UsageError("A password needs --user.")
    trusted = {"ca_certificates": _certificates(ca_file), "private_hosts": (calendar_urls.server(checked).authority,)}
    connection = Connection.to(port, stack)
    owner_id = _owner_id(connection)
    account = calendar_urls.caldav_account(checked, user) if user else calendar_urls.link_account(checked)
    secret = _password(f"Password of {user}", password_stdin) if user else checked
    request = SaveAccount(user_id=owner_id, account=account.model_copy(update=trusted), secret=secret)
    saved = _ask(connection, request, "" if user else " For a CalDAV server, give --user.")
    click.echo(f"Connected the calendars of {saved.name}." if user else f"Connected {saved.name}, read-only.")


def _server(option: str, given: str | None, usual_port: int) -> "Server | None":
    from dormouse.accounts.record import Server
    from dormouse.policy import links

    if given is None:
        return None
    if "/" in given or (host := links.host_of(f"https://{given}")) is None:
        raise click.BadParameter(f"give it as HOST:PORT, such as mail.example.org:{usual_port}.", param_hint=option)
    port = urlsplit(f"https://{given}").port or usual_port
    return Server(host=host, port=port, starttls=port in STARTTLS_PORTS)


def _certificates(file: Path | None) -> str:
    """Returns the certificates in a PEM or DER file as PEM, without anything else that it holds, such as a key."""
    from dormouse.formats import text_encoding

    if file is None:
        return ""
    if file.stat().st_size > MAX_CA_BYTES:
        problem = f"it is over {MAX_CA_BYTES:,} bytes. Give only the authority that signed the server's certificate."
        raise click.BadParameter(problem, param_hint="--ca-file")
    data = file.read_bytes()
    blocks = text_encoding.decode(data)[0].split(ssl.PEM_HEADER)[1:]
    try:
        found = [ssl.PEM_cert_to_DER_cert(ssl.PEM_HEADER + _up_to_footer(each)) for each in blocks] or [data]
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=b"".join(found))
    except (ssl.SSLError, ValueError):
        raise click.BadParameter("it holds no certificate that can be read.", param_hint="--ca-file") from None
    return "".join(map(ssl.DER_cert_to_PEM_cert, found))


def _up_to_footer(block: str) -> str:
    return "".join(block.partition(ssl.PEM_FOOTER)[:2])


def _password(prompt: str, from_stdin: bool) -> str:
    from dormouse.credentials import parameter_store

    if not from_stdin and not secret_input.is_terminal():
        raise click.UsageError("Give --password-stdin, or run this in a terminal to be asked for the password.")
    password = secret_input.read(prompt).strip("\r\n")
    if not password or not password.isprintable() or not parameter_store.fits(password):
        raise click.ClickException(f"Give the password on one line, of {parameter_store.MAX_BYTES:,} bytes at most.")
    return password


def _owner_id(connection: Connection) -> int:
    from dormouse.configuration.access import ACCESS, Access
    from dormouse.storage import config_table

    with connection.attached():
        if (owner_id := config_table.read(Access, ACCESS).owner_id) is None:
            raise click.ClickException("The bot has no owner yet. Open the claim link first.")
    return owner_id


def _ask(connection: Connection, request: "Request", advice: str = "") -> "MailAccount | CalendarAccount":
    from dormouse.accounts.requests import FUNCTION, Response
    from dormouse_cli.log_lines import sanitise

    answer: dict[str, Any] = connection.invoke(FUNCTION, request.model_dump())
    response = Response.model_validate(answer)
    if response.is_certificate_refused:
        advice = (
            " If the server has an authority of its own, or signs for itself, give that certificate with --ca-file."
        )
    if response.account is None:
        raise click.ClickException(f"{sanitise(response.problem)}\nNothing was saved.{advice}")
    return response.account


def _calendar_url(account: "MailAccount") -> str:
    from dormouse.accounts.providers import PROVIDERS

    return PROVIDERS[account.provider].caldav_url if account.provider else ""
