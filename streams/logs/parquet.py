"""Parquet files, read a few rows at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from schemas.errors import PlaypulseError
from streams.logs.archive import BLOCK_BYTES, Archive, check_packing
from streams.logs.source import BATCH_ROWS, Batch, typed_row


class ParquetTable:
    form = "Parquet"

    def __init__(self, archive: Archive) -> None:
        self.name = archive.name
        self._archive = archive
        self._path = archive.path
        with self._path.open("rb") as start:
            if start.read(4) != b"PAR1":
                self._path = archive.copy_of(block for block, _ in archive.blocks())
        with self._opened() as file:
            self.columns: Sequence[str] = file.schema_arrow.names
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            unpacked = sum(group.total_byte_size for group in groups)
        check_packing(self.name, self._path.stat().st_size, unpacked)

    def batches(self) -> Iterator[Batch]:
        with self._opened() as file:
            done = 0
            for rows in file.iter_batches(BATCH_ROWS // 4, use_threads=False):
                batch = Batch(progress=(done + len(rows)) / max(file.metadata.num_rows, 1))
                cells = zip(*map(_values, rows.columns), strict=True)
                for number, row in enumerate(cells, done + 1):
                    batch.add(typed_row(number, dict(zip(self.columns, row, strict=True))))
                done += len(rows)
                yield batch

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with pq.ParquetFile(self._path, buffer_size=BLOCK_BYTES, pre_buffer=False) as file:
                yield file
        except MemoryError:
            raise PlaypulseError(f"{self.name} has rows far over the record limit") from None
        except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            raise PlaypulseError(f"cannot read {self.name} as Parquet: {error}") from None


def _values(column: Any) -> list[Any]:
    """Times come as ISO text: Python's own can hold neither nanoseconds nor every year."""
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        column = column.cast(pa.string())
    values: list[Any] = column.to_pylist()
    return values
