"""Finds the servers of a mail address: those that the person names, the table of providers, and then look-ups."""

from dataclasses import replace

from dormouse.accounts import providers, record
from dormouse.accounts.errors import AccountError
from dormouse.accounts.providers import Provider
from dormouse.accounts.record import MailAccount, Server
from dormouse.accounts.requests import FindServers
from dormouse.i18n import tr
from dormouse_accounts.discovery import addresses


class NoServersError(AccountError):
    """Nothing says which servers a domain has, so the person must name them."""


def account_for(request: FindServers) -> MailAccount:
    """Returns the account for an address, with the servers that the request names and else those that are found."""
    address, user = addresses.parse(request.address), request.user.strip()
    if len(user) > addresses.MAX_ADDRESS or not user.isprintable():
        raise AccountError(tr("A user name is one line of at most {most} characters.", most=addresses.MAX_ADDRESS))
    domain = address.rpartition("@")[2]
    found = _without_look_up(request, domain) or _looked_up(domain)
    provider = _with_servers(found, request.imap or found.imap, request.smtp or found.smtp)
    if provider.key and domain not in provider.domains:  # The part before the @ says too little on one's own domain.
        provider = replace(provider, user="{address}", smtp_user="{address}")
    return MailAccount(
        id=record.id_for("mail", address.lower()),
        name=address,
        user=user or providers.user_name(provider.user, address),
        smtp_user=user or providers.user_name(provider.smtp_user, address),
        provider=provider.key,
        imap=provider.imap,
        smtp=provider.smtp,
        login=provider.login,
    )


def calendar_url(address: str) -> str:
    """Returns the CalDAV address that belongs to a mail address, or an empty text if none is found."""
    domain = addresses.parse(address).rpartition("@")[2]
    if provider := providers.of_domain(domain):
        return provider.caldav_url
    if not addresses.can_be_looked_up(domain):
        return ""
    from dormouse_accounts.discovery import look_ups  # Its libraries are slow to load.

    return look_ups.calendar_url(domain)


def _without_look_up(request: FindServers, domain: str) -> Provider | None:
    """Returns what the table and the request say, if that makes both servers."""
    if known := providers.of_domain(domain) or (request.imap and providers.of_imap_host(request.imap.host)):
        return known
    if request.imap and request.smtp:
        return Provider("", "", request.imap, request.smtp)
    return providers.of_smtp_host(request.smtp.host) if request.smtp else None


def _looked_up(domain: str) -> Provider:
    if domain in providers.PROTON_DOMAINS:
        raise providers.proton_refused()
    if addresses.can_be_looked_up(domain):
        from dormouse_accounts.discovery import look_ups  # Its libraries are slow to load.

        if found := look_ups.provider_of(domain):
            return found
    raise NoServersError(tr("I found no mail servers for {domain}.", domain=domain))


def _with_servers(found: Provider, imap: Server, smtp: Server) -> Provider:
    """Returns the settings for two servers. The IMAP host decides whose they are."""
    if imap.host.lower() != found.imap.host:
        found = providers.of_imap_host(imap.host) or Provider("", "", imap, smtp)
    smtp_owner = providers.of_smtp_host(smtp.host)
    if (found.login == "microsoft") != (smtp_owner is not None and smtp_owner.login == "microsoft"):
        # One secret serves both servers, and Microsoft's token must reach nobody else.
        raise AccountError(tr("A Microsoft account needs Microsoft's servers for both IMAP and SMTP."))
    return replace(found, imap=imap, smtp=smtp)
