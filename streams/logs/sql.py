"""The rows of a SQL query or table, streamed through SQLAlchemy."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from schemas.errors import PlaypulseError, SettingsError
from schemas.mapping import Input
from streams.logs.source import BATCH_ROWS, Batch, typed_row

try:
    import sqlalchemy
except ImportError:
    raise PlaypulseError(
        "reading a database needs SQLAlchemy and a driver: pip install sqlalchemy 'psycopg[binary]'"
    ) from None


class SqlRows:
    """The location is a SQLAlchemy URL, which may end in `#TABLE`."""

    form = "a SQL query"

    def __init__(self, location: str, given: Input) -> None:
        address, mark, table = location.rpartition("#")
        if not mark or "@" in table:
            address, table = location, given.table or ""
        try:
            self._url = url = sqlalchemy.make_url(address)
        except (sqlalchemy.exc.ArgumentError, ValueError):
            url = None
        # With a bare @ in the password, part of it would pass for the host, and be shown.
        after_user = address.partition("://")[2].partition(":")[2]
        if url is None or "@" in (url.host or "") or (url.password and after_user.count("@") > 1):
            raise SettingsError(
                "a database is named like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                "with any @ in the password written as %40"
            )
        # Drivers also take passwords among the URL's options, so no option is shown.
        self.name = url.set(query={}).render_as_string() + (f"#{table}" if table else "")
        if not table and not given.query:
            raise SettingsError(
                f"say what to read from {self.name}: add #TABLE to the URL, "
                "or set `table` or `query` under [input] in a mapping file"
            )
        if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
            raise PlaypulseError(f"cannot read {self.name}: there is no such file")
        self._statement = _whole(table) if table else _verbatim(given.query or "")
        with self._result() as result:
            self.columns: Sequence[str] = list(result.keys())

    def batches(self) -> Iterator[Batch]:
        with self._result() as result:
            done = 0
            for rows in result.partitions(BATCH_ROWS):
                batch = Batch()
                for number, row in enumerate(rows, done + 1):
                    batch.add(typed_row(number, dict(zip(self.columns, row, strict=True))))
                done += len(rows)
                yield batch

    @contextmanager
    def _result(self) -> Iterator[Any]:
        try:
            engine = sqlalchemy.create_engine(self._url, poolclass=sqlalchemy.NullPool)
            with engine.connect() as connection:
                streaming = connection.execution_options(yield_per=BATCH_ROWS)
                with streaming.execute(self._statement) as result:
                    yield result
        except ImportError as error:
            raise PlaypulseError(f"{self.name} needs its driver installed: {error}") from None
        except (sqlalchemy.exc.SQLAlchemyError, ValueError) as error:
            reason = " ".join(str(getattr(error, "orig", None) or error).split())
            raise PlaypulseError(f"cannot read {self.name}: {reason}") from None


def _whole(table: str) -> sqlalchemy.Executable:
    schema, _, name = table.rpartition(".")
    everything = sqlalchemy.select(sqlalchemy.text("*"))
    return everything.select_from(sqlalchemy.table(name, schema=schema or None))


def _verbatim(query: str) -> sqlalchemy.Executable:
    return sqlalchemy.text(query.strip().removesuffix(";").replace(":", r"\:"))
