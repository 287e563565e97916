"""Parquet files, read a few rows at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from schemas.errors import PlaypulseError
from streams.logs.archive import BLOCK_BYTES, Archive
from streams.logs.source import BATCH_ROWS, Batch, typed_row

_UNFIT = (ValueError, OverflowError, KeyError)
_NO_FIELD_TAKES = b"\xff"
"""Stands for a cell that Python cannot hold, which so spoils its record only if it is mapped."""


class ParquetTable:
    form = "Parquet"

    def __init__(self, archive: Archive) -> None:
        self.name = archive.name
        self._archive = archive
        with self._opened() as file:
            self.columns: Sequence[str] = file.schema_arrow.names
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            unpacked = sum(group.total_byte_size for group in groups)
        archive.check_unpacked(archive.size, unpacked)

    def batches(self) -> Iterator[Batch]:
        return self.batches_past(0.0)

    def batches_past(self, share: float) -> Iterator[Batch]:
        with self._opened() as file:
            done = 0
            for rows in file.iter_batches(BATCH_ROWS // 4, use_threads=False):
                first, done = done + 1, done + len(rows)
                progress = done / max(file.metadata.num_rows, 1)
                if progress > share:
                    batch = Batch(progress=min(progress, 1.0))
                    cells = zip(*map(_values, rows.columns), strict=True)
                    for number, row in enumerate(cells, first):
                        batch.add(typed_row(number, dict(zip(self.columns, row, strict=True))))
                    yield batch

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with (
                self._archive.seekable(b"PAR1") as data,
                pq.ParquetFile(data, buffer_size=BLOCK_BYTES, pre_buffer=False) as file,
            ):
                yield file
        except MemoryError:
            raise PlaypulseError(f"{self.name} has rows far over the record limit") from None
        except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            raise PlaypulseError(f"cannot read {self.name} as Parquet: {error}") from None


def _values(column: Any) -> list[Any]:
    values: list[Any]
    if (plain := _plain(column.type)) != column.type:
        # What Arrow cannot cast, such as a time in an unknown zone, is tried cell by cell.
        with suppress(pa.ArrowException):
            column = column.cast(plain, safe=False)
    try:
        values = column.to_pylist()
    except _UNFIT:
        values = [_value(cell) for cell in column]
    return values


def _value(cell: Any) -> Any:
    try:
        return cell.as_py()
    except _UNFIT:
        return _NO_FIELD_TAKES


def _plain(kind: Any) -> Any:
    """With times as ISO text at any depth: Python's hold neither nanoseconds nor every year."""
    if pa.types.is_duration(kind):
        return pa.duration("us") if kind.unit == "ns" else kind
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind) or pa.types.is_time(kind):
        return pa.string()
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_plain(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_plain(kind.key_type), _plain(kind.item_type))
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.list_(kind.value_field.with_type(_plain(kind.value_type)))
    return kind
