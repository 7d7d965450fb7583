"""One connection to a rig's database, and the mapping between its rows and records."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_origin

from edge.errors import InputError
from edge.store import schema

Record = TypeVar("Record", bound=tuple[Any, ...])
PAGE_ROWS = 2000
_PATIENCE_S = 10.0


class StoreError(InputError):
    """The database cannot be read or written: the disk is full, or the file is locked, read-only or damaged."""


class Database:
    """One thread uses it at a time. No cursor outlives a call, because an open one would lock the writer out."""

    def __init__(self, file: Path, *, create: bool = False) -> None:
        self.file = file
        try:
            address = f"{file.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
            self._connection = sqlite3.connect(
                address, _PATIENCE_S, uri=True, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise self._explained(error) from error
        try:
            # TRUNCATE is a rollback journal whose commit is one synced file operation, with no directory to sync.
            self.query("PRAGMA journal_mode = TRUNCATE")
            self.query("PRAGMA synchronous = FULL")
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def is_empty(self) -> bool:
        return not self.query("SELECT 1 FROM sqlite_master LIMIT 1")

    def lay_out(self, rig: str, purpose: str) -> None:
        with self.transaction():
            if self.is_empty():
                for statement in schema.TABLES.split(";"):
                    self.execute(statement)
                self.execute("INSERT INTO about VALUES (?, ?)", (rig, purpose))
                self.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                self.execute(f"PRAGMA user_version = {schema.VERSION}")

    def check_format(self) -> None:
        if self.value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise InputError(f"{self.file}: not a crackwatch database. Move it out of the store's folder.")
        if (version := self.value("PRAGMA user_version")) != schema.VERSION:
            raise InputError(f"{self.file}: store format {version} is not {schema.VERSION}. Upgrade crackwatch.")

    def wait_at_most(self, seconds: float) -> None:
        """How long a call waits for another connection's lock."""
        self.query(f"PRAGMA busy_timeout = {round(seconds * 1e3)}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on the disk when it ends. An inner transaction joins the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        finally:
            if self._connection.in_transaction:
                self.execute("ROLLBACK")

    def query(self, sql: str, arguments: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._connection.execute(sql, arguments).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def value(self, sql: str, arguments: Sequence[Any] = ()) -> Any:
        rows = self.query(sql, arguments)
        return rows[0][0] if rows else None

    def execute(self, sql: str, arguments: Sequence[Any] = ()) -> int:
        """Returns the id of the row that an INSERT added."""
        try:
            return self._connection.execute(sql, arguments).lastrowid or 0
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def insert(self, table: str, record: tuple[Any, ...], *, replace: bool = False) -> int:
        return self.execute(f"{'REPLACE' if replace else 'INSERT'} INTO {table} VALUES ({marks(record)})", record)

    def records(self, kind: type[Record], table: str, clauses: str = "", arguments: Sequence[Any] = ()) -> list[Record]:
        """The rows of a table whose columns are the fields of `kind`."""
        decoders, found = _decoders(kind), []
        for row in map(list, self.query(f"SELECT * FROM {table} {clauses}", arguments)):
            for column, decode in decoders:
                row[column] = decode(row[column])
            found.append(tuple.__new__(kind, row))
        return found

    def _explained(self, error: sqlite3.Error) -> StoreError:
        return StoreError(f"{self.file}: {error}. Check the disk's free space, the file's rights and who has it open.")


def marks(values: Sequence[Any]) -> str:
    return ",".join("?" * len(values))


def matching(**wanted: Any) -> tuple[str, list[Any]]:
    """A WHERE clause and its arguments, for the columns whose wanted value is not None."""
    given = {column: value for column, value in wanted.items() if value is not None}
    return "WHERE " + (" AND ".join(f"{column} = ?" for column in given) or "1"), list(given.values())


@cache
def _decoders(kind: type) -> list[tuple[int, Any]]:
    types = enumerate(kind.__annotations__.values())
    return [
        (at, bool if each is bool else json.loads) for at, each in types if each is bool or get_origin(each) is dict
    ]
