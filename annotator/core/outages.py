"""Telling a server that is away, or a full disk, from a fault in the code. Outages pass."""

import errno
import sqlite3
from enum import StrEnum

from django.conf import settings
from django.db import InterfaceError, OperationalError


class Outage(StrEnum):
    DATABASE = "The database cannot be reached."
    BUSY = "The database is too busy."
    STORAGE = "The file storage cannot be reached."
    DISK = "The server's disk is full, or cannot be written to."


SQLITE_CODES = {
    sqlite3.SQLITE_FULL: Outage.DISK,
    sqlite3.SQLITE_IOERR: Outage.DISK,
    sqlite3.SQLITE_BUSY: Outage.BUSY,
}
# By how the SQLSTATE begins; the first match wins.
POSTGRESQL_CODES = {
    "53100": Outage.DISK,
    "40": Outage.BUSY,
    "53": Outage.BUSY,
    "08": Outage.DATABASE,
    "57P": Outage.DATABASE,
}


def outage_behind(error: BaseException) -> Outage | None:
    if isinstance(error, OperationalError):
        return _database_outage(error.__cause__)
    if isinstance(error, InterfaceError):
        return Outage.DATABASE
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return Outage.DISK
    if settings.SAMEKIND_USES_S3:
        from annotator.core.object_store import is_away  # It needs the team extra.

        return Outage.STORAGE if is_away(error) else None
    return None


def _database_outage(cause: BaseException | None) -> Outage | None:
    if isinstance(cause, sqlite3.Error):
        return SQLITE_CODES.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
    # An error with no state did not come from the server, but from failing to talk to it.
    state = getattr(cause, "sqlstate", None) or "08"
    return next((kind for start, kind in POSTGRESQL_CODES.items() if state.startswith(start)), None)
