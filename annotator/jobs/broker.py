"""Celery, whose one task names a job row, and the embedded broker: kombu on an SQLite file."""

import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from celery import Celery
from django.conf import settings
from filelock import FileLock
from kombu import Connection
from kombu.transport import sqlalchemy
from sqlalchemy import URL, Engine, create_engine

from annotator.core import home
from annotator.jobs.kinds import Queue

TASK_NAME = "samekind.run_job"
SCHEME = "sqlite:///"


class Channel(sqlalchemy.Channel):
    def _engine_from_config(self) -> Engine:
        path = unquote(self.connection.client.hostname.removeprefix(SCHEME))
        return create_engine(URL.create("sqlite", database=path))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        message = super()._get(queue)
        # kombu only hides a delivered message, so the file would grow for ever.
        self.session.query(self.message_cls).filter_by(visible=False).delete()
        self.session.commit()
        return message


class Transport(sqlalchemy.Transport):
    Channel = Channel
    polling_interval = 0.25


TRANSPORT = f"{__name__}:Transport"


def url_for(path: Path) -> str:
    """Quoted, as kombu would split it at a `;`, and SQLAlchemy at a `?`."""
    return SCHEME + quote(path.as_posix())


def verifying(url: str) -> str:
    """Over TLS, kombu checks no certificate unless it is told to."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = {"ssl_cert_reqs": "required"} | dict(parse_qsl(parts.query))
    checked = "none" not in options["ssl_cert_reqs"].lower()
    options.setdefault("ssl_check_hostname", str(checked).lower())
    return parts._replace(query=urlencode(options)).geturl()


def prepare(path: Path, queues: list[str]) -> None:
    """Create the tables and queues under a lock: processes that race to do so would crash."""
    with FileLock(path.with_suffix(".lock")):
        with closing(sqlite3.connect(path, timeout=30)) as database:
            database.execute("PRAGMA journal_mode=WAL")
        with Connection(url_for(path), transport=TRANSPORT) as connection:
            for queue in queues:
                connection.default_channel.queue_declare(queue)


@cache
def application() -> Celery:
    app = Celery("samekind", fixups=[])
    app.conf.update(
        # A lost message costs nothing, as the sweeper sends another for any job still waiting.
        task_acks_late=False,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # It touches only tasks that are acknowledged late, but Celery warns while it is off.
        worker_cancel_long_running_tasks_on_connection_loss=True,
    )
    if settings.REDIS_URL:
        app.conf.broker_url = verifying(settings.REDIS_URL)
        app.conf.broker_transport_options = {
            # An answer's request sends a message, and must not wait long for a Redis that hangs.
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
            "socket_keepalive": True,
            "max_retries": 0,
        }
    else:
        path = home.create() / "broker.sqlite3"
        prepare(path, list(Queue))
        app.conf.broker_url = url_for(path)
        app.conf.broker_transport = TRANSPORT
    return app
