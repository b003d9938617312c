"""Tells which IP addresses are on the public internet."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

UNICAST = ip_network("2000::/3")
TRANSLATED = ip_network("64:ff9b::/96")
# What `is_global` lets through in one version of Python or another. Some of these are tunnels to IPv4.
SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")))


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in TRANSLATED:
            address = IPv4Address(address.packed[-4:])
        elif address not in UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in each for each in SPECIAL)
