"""Finds the servers of a mail address."""

from dormouse.accounts import providers, record
from dormouse.accounts.errors import AccountError
from dormouse.accounts.providers import Provider
from dormouse.accounts.record import MailAccount
from dormouse.accounts.requests import FindServers
from dormouse.i18n import tr


def account_for(request: FindServers) -> MailAccount:
    """Returns the account for an address, with the servers that the request names and else those that are found."""
    address = request.address
    provider = Provider("", "", request.imap, request.smtp) if request.imap and request.smtp else _provider_of(address)
    return MailAccount(
        id=record.id_for("mail", address.lower()),
        name=address,
        user=request.user or providers.user_name(provider.user, address),
        smtp_user=request.user or providers.user_name(provider.smtp_user, address),
        provider=provider.key,
        imap=request.imap or provider.imap,
        smtp=request.smtp or provider.smtp,
        login=provider.login,
    )


def _provider_of(address: str) -> Provider:
    domain = address.rpartition("@")[2]
    if provider := providers.of_domain(domain):
        return provider
    if domain.lower() in providers.PROTON_DOMAINS:
        raise AccountError(
            tr("Proton Mail cannot be connected: it offers IMAP only through its Bridge, on your own computer.")
        )
    raise AccountError(tr("I found no mail servers for {domain}.", domain=domain))
