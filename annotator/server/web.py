"""The web server: waitress on one address."""

import errno
import gc
import os
import secrets
import socket
from argparse import ArgumentParser
from contextlib import closing
from http.client import HTTPConnection

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import get_resolver

from annotator.accounts.address import network_host
from annotator.core.errors import Refusal
from annotator.core.hosts import allowed_hosts, is_loopback
from annotator.server.models import SigningKey

DEFAULT_PORT = 8000
LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        default=settings.SAMEKIND_HOST,
        help="The address to listen on. 0.0.0.0 lets others on your network in. "
        "Default: %(default)s, this machine only.",
    )
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="Default: %(default)s.")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not 0 <= port <= 65535:
        raise Refusal(f"{port} is not a port. Choose one from 1 to 65535.")
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Refusal(
                f"Port {port} is already in use. Stop the program that has it, or choose another "
                f"with --port {port + 1} (with make: PORT={port + 1})."
            ) from None
        raise Refusal(f"Cannot listen on {host}, port {port}: {error.strerror}") from None


def base_url(host: str, port: int) -> str:
    """The address to give to people."""
    name = network_host(host)
    return settings.SAMEKIND_URL or f"http://{f'[{name}]' if ':' in name else name}:{port}"


def is_up(host: str, port: int) -> bool:
    try:
        with closing(HTTPConnection(LOOPBACK_FOR.get(host, host), port, timeout=2)) as server:
            server.request("GET", "/healthz", headers={"Host": "localhost"})
            return server.getresponse().status == 200
    except OSError:
        return False


def _share_signing_key() -> None:
    """With each data folder's own key, one web server would reject another's sessions."""
    if connection.vendor != "sqlite" and not os.environ.get("SAMEKIND_SECRET_KEY"):
        new = {"value": secrets.token_urlsafe(50)}
        settings.SECRET_KEY = SigningKey.objects.get_or_create(pk=1, defaults=new)[0].value


def serve(listener: socket.socket, host: str) -> None:
    # The settings were read before --host was.
    settings.SAMEKIND_HOST, settings.SAMEKIND_LOCAL_ONLY = host, is_loopback(host)
    settings.ALLOWED_HOSTS = allowed_hosts(host, settings.SAMEKIND_URL)
    _share_signing_key()
    application = get_wsgi_application()
    get_resolver().url_patterns  # noqa: B018  (imports every view)
    # Otherwise each full collection walks all that was imported, and stalls a request for 0.1 s.
    gc.freeze()
    waitress.serve(
        application,
        sockets=[listener],
        threads=8,
        connection_limit=500,
        ident="SameKind",
        # Django reads X-Forwarded-Proto only where SAMEKIND_URL says that a proxy sets it.
        clear_untrusted_proxy_headers=not settings.SAMEKIND_URL,
        _quiet=True,
    )
