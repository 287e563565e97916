"""A ClickHouse server, by its native protocol."""

import logging
import math
import os
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, Self
from urllib.parse import urlsplit

from clickhouse_driver import Client, errors
from clickhouse_driver.util.helpers import parse_url

from schemas.errors import SettingsError
from sinks.connection import SESSION_SETTINGS, Result, StoreError, StoreUnreachable

# The driver logs a traceback for each failure that it goes on to raise.
logging.getLogger("clickhouse_driver").setLevel(logging.CRITICAL)

# The second is ClickHouse's REQUIRED_PASSWORD, its answer to a wrong one for the default user.
_WRONG_LOGIN = (516, 194)
_TIMEOUTS = {"connect_timeout": 5, "send_receive_timeout": 120}


class _WithData(str):
    """A statement that is followed by bytes. The driver takes only text, and encodes it."""

    data: bytes

    def __new__(cls, statement: str, data: bytes) -> Self:
        self = super().__new__(cls, statement)
        self.data = data
        return self

    def encode(self, encoding: str = "utf-8", errors: str = "strict") -> bytes:
        return super().encode(encoding, errors) + self.data


class Server:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            host, options = parse_url(url)
            # After a bare / ? or # the rest of a password would pass for a name, and be shown.
            if not host or "@" in parts.path + parts.query + parts.fragment:
                raise ValueError
        except (ValueError, AttributeError):
            raise SettingsError(
                "the store's URL is not like clickhouse://user:password@host:9000/database; "
                "percent-encode any / ? # % or @ in the password, or give it as store_password"
            ) from None
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self._url = url
        self._host = host
        self._options = _TIMEOUTS | options
        self._settings = SESSION_SETTINGS | self._options.pop("settings", {})
        if not self._options.get("database"):
            raise SettingsError(f"name a database in the store's URL: {self.name}/playpulse")
        for option in ("ca_certs", "certfile", "keyfile"):
            if option in options and not options.get("secure"):
                raise SettingsError(f"the store's URL has {option}, so it must be clickhouses://")
            if option in options and not os.access(options[option], os.R_OK):
                raise SettingsError(f"cannot read {options[option]}, the store's {option}")
        self._client = Client(host, **self._options)

    @classmethod
    def open(cls, url: str, *, create: bool) -> "Server":
        server = cls(url)
        try:
            server.execute("SELECT 1")
        except StoreError as error:
            code = getattr(error.__cause__, "code", None)
            if not create or code != errors.ErrorCodes.UNKNOWN_DATABASE:
                raise
            name = server._options["database"].replace("\\", "\\\\").replace("`", "\\`")
            with Client(server._host, **server._options | {"database": ""}) as client:
                server._run(client, f"CREATE DATABASE IF NOT EXISTS `{name}`")
        return server

    def execute(self, statement: str) -> None:
        self._run(self._client, statement)

    def insert(self, table: str, block: bytes) -> None:
        self._run(self._client, _WithData(f"INSERT INTO {table} FORMAT Native\n", block))

    def select(self, query: str) -> Result:
        rows, columns = self._run(self._client, query)
        kinds = [kind for _, kind in columns]
        return Result(
            [name for name, _ in columns], [list(map(_plain, row, kinds)) for row in rows]
        )

    def configure(self, settings: dict[str, int | str]) -> None:
        self._settings |= settings

    def another(self) -> "Server":
        return Server(self._url)

    def close(self) -> None:
        self._client.disconnect()

    def _run(self, client: Client, sql: str) -> Any:
        try:
            return client.execute(sql, with_column_types=True, settings=self._settings)
        except errors.ServerException as error:
            if error.code in _WRONG_LOGIN:
                raise StoreError(
                    f"ClickHouse at {self.name} refused the login: check the user and the "
                    "password. In a URL, a % of the password is written as %25"
                ) from error
            raise StoreError(error.message) from error
        except (errors.Error, OSError, EOFError) as error:
            advice = "Is it running, and is that its native port, usually 9000?"
            if "certificate verify failed" in str(error):
                advice = "Add ?ca_certs=FILE to the URL, and name the host as its certificate does"
            elif self._options.get("secure"):
                advice = "Is it running, and is that its native port for TLS, usually 9440?"
            raise StoreUnreachable(
                f"cannot reach ClickHouse at {self.name} ({str(error).strip()}). {advice}"
            ) from None


def _plain(value: Any, kind: str) -> Any:
    """The value as ClickHouse would write it in JSON."""
    match value:
        # The driver fills the gaps of a sparsely stored Bool column with 0.
        case int() if kind == "Bool":
            return bool(value)
        case None | bool() | int() | str():
            return value
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case datetime():
            moment = value.astimezone(UTC) if value.tzinfo else value
            text = moment.isoformat(timespec="milliseconds" if "DateTime64" in kind else "seconds")
            return text.removesuffix("+00:00") + "Z"
        case date():
            return value.isoformat()
        case bytes():
            return value.decode(errors="replace")
        case list() | tuple():
            return [_plain(item, kind) for item in value]
        case dict():
            return {str(_plain(key, kind)): _plain(item, kind) for key, item in value.items()}
    return str(value)
