"""Which names the server answers to."""

from urllib.parse import urlsplit


def is_loopback(host: str) -> bool:
    return host in ("127.0.0.1", "localhost", "::1")


def allowed_hosts(host: str, public_url: str) -> list[str]:
    """On loopback a fixed list keeps out other sites, which could try DNS rebinding.

    On a network, people reach the machine under names that cannot be known here, unless
    `public_url` gives the one.
    """
    local_names = ["127.0.0.1", "localhost", "[::1]"]
    if public_url:
        return [*local_names, urlsplit(public_url).hostname or ""]
    return local_names if is_loopback(host) else ["*"]
