"""The PostgreSQL back end: connecting, and a lock that allows one writer at a time, as on SQLite."""

import json
from functools import cache

import psycopg
import sqlalchemy as sa
from psycopg.types.string import StrDumperUnknown

from segformer.annotations.errors import DatabaseError
from segformer.annotations.storage.migrations import POSTGRESQL_LOCK

# Without the time limits, a request to a host that has vanished would hang for a quarter of an hour.
_DEFAULTS = {
    "application_name": "segformer",
    "client_encoding": "utf8",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "tcp_user_timeout": "30000",
}


def engine_for(url: sa.URL) -> sa.Engine:
    if "@" in f"{url.host}{url.database}":
        # What follows the first @ is a part of the password, and would be shown as the host.
        raise DatabaseError("DATABASE_URL has more than one @: write the one in the password as %40.")
    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query}),
        # Override the server's default: a writer must see what was committed while it waited for the write lock.
        isolation_level="READ COMMITTED",
        json_serializer=_strict_json,
        pool_pre_ping=True,
        hide_parameters=True,
    )
    sa.event.listen(engine, "connect", _configure)
    return engine


def acquire_write_lock(connection: sa.Connection, timeout: float, *, shared: bool) -> None:
    """Waits up to `timeout` seconds for the write lock, which is held until the transaction ends."""
    connection.execute(_lock_statement(timeout, shared))


@cache
def _lock_statement(timeout: float, shared: bool) -> sa.Executable:
    return sa.select(
        sa.func.set_config("lock_timeout", f"{timeout}s", True),
        # A process that freezes or loses its connection while it holds the lock must not block the others for ever.
        sa.func.set_config("idle_in_transaction_session_timeout", "60s", True),
        (sa.func.pg_advisory_xact_lock_shared if shared else sa.func.pg_advisory_xact_lock)(POSTGRESQL_LOCK),
    )


class _TextDumper(StrDumperUnknown):
    """Replaces NUL, which PostgreSQL cannot store, with U+FFFD. It is one character too, so offsets do not move."""

    def dump(self, obj: str) -> psycopg.abc.Buffer | None:
        return super().dump(obj.replace("\0", "\ufffd"))


def _configure(connection: psycopg.Connection, _: object) -> None:
    encoding = connection.info.parameter_status("server_encoding")
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise DatabaseError(f"The database is in {encoding}, which cannot hold every text: create it with UTF8.")
    connection.adapters.register_dumper(str, _TextDumper)


def _strict_json(value: object) -> str:
    """Serialises NaN and infinity as null. They are not valid JSON, and PostgreSQL refuses them."""
    try:
        return json.dumps(value, allow_nan=False)
    except ValueError:
        return json.dumps(json.loads(json.dumps(value), parse_constant=lambda _: None))
