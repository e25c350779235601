"""Where a webhook may go. Any owner can make one, so it must keep out of the server's network."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import SplitResult, urlsplit

from annotator.core.errors import Refusal

PORTS = {"http": 80, "https": 443}
NAT64 = ip_network("64:ff9b::/96")


def parse(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in PORTS and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or any(letter.isspace() or not letter.isprintable() for letter in url):
        raise Refusal("Give a whole address with no spaces, such as https://example.org/hooks.")
    if parts.username is not None:
        raise Refusal(
            "Leave the name and password out of the address. Check the signature instead."
        )
    return parts


def resolve(url: SplitResult, allow_private: bool) -> list[tuple[str, int]]:
    """Connect to these, and never to the name again: its next answer could be another."""
    port = url.port or PORTS[url.scheme]
    try:
        found = socket.getaddrinfo(url.hostname, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Refusal(f"No host called {url.hostname} can be found.") from None
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if not allow_private and not all(is_public(ip_address(each)) for each in addresses):
        raise Refusal(
            f"{url.hostname} is a private address, which only an administrator can allow."
        )
    return [(each, port) for each in addresses]


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):  # It may only wrap an IPv4 address.
        translated = IPv4Address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)
