"""The embedded broker: kombu's SQLAlchemy transport on an SQLite file of its own."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from filelock import FileLock
from kombu import Connection
from kombu.transport import sqlalchemy


class Channel(sqlalchemy.Channel):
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
    return f"sqlite:///{path.as_posix()}"


def prepare(path: Path, queues: list[str]) -> None:
    """Create the tables and queues under a lock: processes that race to do so would crash."""
    with FileLock(path.with_suffix(".lock")):
        with closing(sqlite3.connect(path, timeout=30)) as database:
            database.execute("PRAGMA journal_mode=WAL")
        with Connection(url_for(path), transport=TRANSPORT) as connection:
            for queue in queues:
                connection.default_channel.queue_declare(queue)
