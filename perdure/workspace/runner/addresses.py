"""The one guard on where a job may connect, for the proxy and for `fetch`."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from . import Refused

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet, and not this host's own."""
    ip = _plain(address)
    local = ip.is_multicast or ip.is_reserved or (isinstance(ip, IPv6Address) and ip.is_site_local)
    return ip.is_global and not local and not _is_ours(ip)


def permitted(host: str, private_hosts: Sequence[str], *, loopback: bool) -> list[str]:
    """Resolve a host once, and return the addresses to connect to if every one is allowed.

    `private_hosts` holds names, addresses and networks. It opens loopback only if `loopback` is set.
    """
    try:
        addresses = lookup(host)
    except (OSError, UnicodeError) as error:
        raise Refused(f"{host} could not be resolved: {error}") from None
    for address in addresses:
        ip = _plain(address)
        if (ip.is_loopback or ip.is_unspecified) and not loopback:
            raise Refused(f"{host} is the host's loopback, which no command may reach.")
        if not is_public(address) and not any(_names(entry, host, ip) for entry in private_hosts):
            raise Refused(f"{host} has a private address, {address}, and is not in the `private_hosts` setting.")
    return addresses


def lookup(host: str) -> list[str]:
    return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))


def _plain(address: str) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    ip = ip_address(address)
    if isinstance(ip, IPv4Address):
        return ip
    return IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip


def _names(entry: str, host: str, ip: Address) -> bool:
    with suppress(ValueError):
        return ip in ip_network(entry, strict=False)
    return entry.lower().rstrip(".") == host.lower().rstrip(".")


def _is_ours(ip: Address) -> bool:
    """Only an address of this host can be bound."""
    try:
        with socket.socket(socket.AF_INET if ip.version == 4 else socket.AF_INET6, socket.SOCK_DGRAM) as trial:
            trial.bind((str(ip), 0))
    except OSError:
        return False
    return True
