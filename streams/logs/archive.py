"""A file's bytes, unpacked, as often as they are needed."""

import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from xopen import xopen

from schemas.errors import PlaypulseError

BLOCK_BYTES = 256 * 1024
MAX_PACKING = 500
"""How many times its packed size a file may unpack to, once it is past FREELY_UNPACKED."""
FREELY_UNPACKED = 256 * 1024 * 1024


class Archive:
    """A file, a pipe or standard input (`-`). A pipe is first copied to a temporary file."""

    def __init__(self, location: str) -> None:
        self._location = location
        self.name = "standard input" if location == "-" else location

    @cached_property
    def path(self) -> Path:
        if self._location != "-" and Path(self._location).is_file():
            return Path(self._location)
        try:
            with self._temporary().open("wb") as copy:
                if self._location == "-":
                    shutil.copyfileobj(sys.stdin.buffer, copy)
                else:
                    with Path(self._location).open("rb") as pipe:
                        shutil.copyfileobj(pipe, copy)
        except OSError as error:
            raise PlaypulseError(f"cannot read {self.name}: {error.strerror}") from None
        return Path(copy.name)

    def blocks(self) -> Iterator[tuple[bytes, float]]:
        """The unpacked bytes, each block with the share of the file that has been read."""
        path = self.path
        unpacked = 0
        try:
            # Opened by descriptor it has no name, so its content alone decides how it is packed.
            with (
                os.fdopen(os.open(path, os.O_RDONLY), "rb") as packed,
                xopen(packed, "rb", threads=0) as file,
            ):
                size = max(path.stat().st_size, 1)
                while block := file.read(BLOCK_BYTES):
                    unpacked += len(block)
                    check_packing(self.name, packed.tell(), unpacked)
                    yield block, min(packed.tell() / size, 1.0)
        except PlaypulseError:
            raise
        except EOFError:
            raise PlaypulseError(f"{self.name} is cut short: copy or download it again") from None
        except Exception as error:  # Each unpacker has error classes of its own.
            reason = getattr(error, "strerror", None) or f"it is damaged ({error})"
            raise PlaypulseError(f"cannot read {self.name}: {reason}") from None

    def head(self) -> bytes:
        return next(self.blocks(), (b"", 1.0))[0]

    def copy_of(self, blocks: Iterable[bytes]) -> Path:
        """A temporary file, which lasts as long as this archive."""
        with self._temporary().open("wb") as copy:
            copy.writelines(blocks)
        return Path(copy.name)

    def _temporary(self) -> Path:
        descriptor, name = tempfile.mkstemp(prefix="playpulse-")
        os.close(descriptor)
        weakref.finalize(self, Path(name).unlink, missing_ok=True)
        return Path(name)


def check_packing(name: str, packed: int, unpacked: int) -> None:
    if unpacked > FREELY_UNPACKED and unpacked > MAX_PACKING * packed:
        raise PlaypulseError(
            f"{name} unpacks to over {MAX_PACKING} times its size, which is the limit. "
            "If it is a real log, unpack it first"
        )
