"""Delivering messages, from a thread beside a worker, so that a slow receiver holds up no job."""

import hmac
import logging
import socket
import ssl
import threading
import time
from base64 import b64decode, b64encode
from contextlib import closing, suppress
from datetime import timedelta
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import quote

from django.db import connection
from django.utils import timezone

from annotator.core.errors import Refusal
from annotator.integrations.models import SECRET_PREFIX, Delivery, Webhook
from annotator.integrations.webhooks.addresses import parse, resolve
from annotator.integrations.webhooks.events import queue_new_events
from annotator.jobs.kinds import Queue

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 15
# After each failed attempt. In all, a receiver may be away for about three days.
WAITS = [
    timedelta(seconds=5),
    *(timedelta(hours=n) for n in (1 / 60, 5 / 60, 0.5, 2, 5, 10, 14, 20, 24)),
]
# A worker that dies while sending leaves the message to be tried again after this.
CLAIM = timedelta(minutes=2)
LOG_LENGTH = 200
GONE = 410
_sending = threading.Lock()


def start_sending(queues: list[str], **signal: Any) -> None:
    if Queue.FILES in queues and Webhook.objects.exists() and _sending.acquire(blocking=False):
        threading.Thread(target=_send_in_thread, daemon=True).start()


def _send_in_thread() -> None:
    try:
        send_what_is_due()
    except Exception:
        logger.exception("Webhooks were not sent. The next sweep tries again")
    finally:
        connection.close()
        _sending.release()


def send_what_is_due() -> None:
    for webhook in Webhook.objects.filter(active=True).select_related("project"):
        queue_new_events(webhook)
        due = webhook.deliveries.filter(next_try_at__lte=timezone.now())
        # One failure is enough for now, or a receiver that is down would keep the others waiting.
        for delivery in due.order_by("id")[:LOG_LENGTH]:
            if not _attempt(delivery):
                break


def _attempt(delivery: Delivery) -> bool:
    row, webhook, now = Delivery.objects.filter(pk=delivery.pk), delivery.webhook, timezone.now()
    if not row.filter(next_try_at=delivery.next_try_at).update(next_try_at=now + CLAIM):
        return True
    try:
        status = post(webhook, delivery)
        error = "" if 200 <= status < 300 else _explained(status)
    except (Refusal, OSError, HTTPException) as fault:
        status, error = None, _described(fault)
    waits = [] if not error or status == GONE else WAITS[delivery.attempts :]
    row.update(
        attempts=delivery.attempts + 1,
        status_code=status,
        error=error,
        delivered_at=None if error else timezone.now(),
        next_try_at=timezone.now() + waits[0] if waits else None,
    )
    if status == GONE:
        Webhook.objects.filter(pk=webhook.pk).update(active=False)
    delivered = webhook.deliveries.exclude(delivered_at=None).order_by("-id")
    for oldest in delivered.values_list("id", flat=True)[LOG_LENGTH : LOG_LENGTH + 1]:
        delivered.filter(pk__lte=oldest).delete()
    return not error


def post(webhook: Webhook, delivery: Delivery) -> int:
    """Returns the reply's status. Its body is never read, and a redirect is never followed."""
    url, body, sent_at = parse(webhook.url), delivery.body.encode(), str(int(time.time()))
    key = b64decode(webhook.secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{delivery.message_id}.{sent_at}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "SameKind",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    addresses = resolve(url, webhook.allow_private)
    with closing(HTTPConnection(url.hostname or "", addresses[0][1])) as link:
        link.sock = _connect(addresses)
        if url.scheme == "https":
            link.default_port = 443
            link.sock = ssl.create_default_context().wrap_socket(
                link.sock, server_hostname=url.hostname
            )
        # The socket's own timeout starts again with every byte.
        deadline = threading.Timer(TIMEOUT_SECONDS, _cut_off, [link.sock])
        deadline.start()
        try:
            target = url._replace(scheme="", netloc="", fragment="", path=url.path or "/").geturl()
            link.request("POST", quote(target, safe="/?&=%:@+,;!$'()*[]"), body, headers)
            return link.getresponse().status
        finally:
            deadline.cancel()


def _connect(addresses: list[tuple[str, int]]) -> socket.socket:
    for address in addresses[:-1][:2]:
        with suppress(OSError):
            return socket.create_connection(address, TIMEOUT_SECONDS)
    return socket.create_connection(addresses[-1], TIMEOUT_SECONDS)


def _cut_off(sock: socket.socket) -> None:
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)


def _explained(status: int) -> str:
    if status == GONE:
        return (
            "The receiver replied 410 Gone, so this webhook is switched off. A test switches it on."
        )
    redirect = " Redirects are not followed: give the final address." if 300 <= status < 400 else ""
    return f"The receiver replied {status}.{redirect}"


def _described(fault: Exception) -> str:
    if isinstance(fault, Refusal):
        return str(fault)
    if isinstance(fault, ssl.SSLCertVerificationError):
        return f"The receiver's certificate is not trusted: {fault.verify_message}."
    if isinstance(fault, ssl.SSLError):
        return "No secure connection could be made. Does the receiver speak HTTPS on that port?"
    if isinstance(fault, ConnectionRefusedError):
        return "Nothing is listening at that address."
    if isinstance(fault, TimeoutError | HTTPException):
        return f"No HTTP reply came within {TIMEOUT_SECONDS} seconds."
    return f"The receiver cannot be reached: {getattr(fault, 'strerror', None) or fault}."
