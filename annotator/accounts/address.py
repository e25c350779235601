"""The address to put in a link that somebody else will open."""

import socket
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest

DEFAULT_ADDRESS = "http://127.0.0.1:8000"
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
EVERY_ADDRESS = ("0.0.0.0", "::", "*", "")


def reachable_by_others() -> bool:
    return bool(settings.SAMEKIND_URL) or not settings.SAMEKIND_LOCAL_ONLY


def shared_url(request: HttpRequest, path: str) -> str:
    """An owner who sits at the server browses to 127.0.0.1, which is no use to a colleague."""
    if settings.SAMEKIND_URL:
        return settings.SAMEKIND_URL + path
    url = urlsplit(request.build_absolute_uri(path))
    if settings.SAMEKIND_LOCAL_ONLY or url.hostname not in (*LOOPBACK_NAMES, *EVERY_ADDRESS):
        return url.geturl()
    host = network_host(settings.SAMEKIND_HOST)
    return url._replace(netloc=f"{host}:{url.port}" if url.port else host).geturl()


def network_host(listening_on: str) -> str:
    """What other machines call this one, as it is written in a URL."""
    host = _own_address() if listening_on in EVERY_ADDRESS else listening_on
    return f"[{host}]" if ":" in host else host


def _own_address() -> str:
    """A network card's address, passing over those of containers and virtual machines."""
    import psutil

    up = {name for name, card in psutil.net_if_stats().items() if card.isup}
    found = [
        (name.lower().startswith(("docker", "br-", "veth", "virbr", "vmnet", "vbox")), each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up
        and each.family == socket.AF_INET
        and not each.address.startswith(("127.", "169.254."))
    ]
    return min(found, key=lambda card: card[0])[1] if found else socket.gethostname()


def remember_address(url: str) -> None:
    """The web server notes where it is, for the commands that print links."""
    (settings.SAMEKIND_HOME / "address").write_text(url.rstrip("/"))


def remembered_address() -> str:
    note = settings.SAMEKIND_HOME / "address"
    return settings.SAMEKIND_URL or (note.read_text() if note.exists() else DEFAULT_ADDRESS)
