"""A file's bytes, unpacked, as often as they are needed."""

import io
import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from schemas.errors import PlaypulseError

BLOCK_BYTES = 256 * 1024
MAX_PACKING = 500
"""How many times its packed size a file may unpack to, once it is past FREELY_UNPACKED."""
FREELY_UNPACKED = 256 * 1024 * 1024


class Archive:
    """A file, a pipe or standard input (`-`). A pipe is first copied to a temporary file.

    Temporary files have no name, so that they go however the process ends.
    """

    def __init__(self, location: str) -> None:
        self._location = location
        self.name = "standard input" if location == "-" else location
        self.file = self.name
        """The file that holds it, which for a member of a zip is the zip."""

    @cached_property
    def size(self) -> int:
        """When it was first asked for, so that all readers of a growing file agree on shares."""
        with self._opened() as file:
            return file.seek(0, os.SEEK_END)

    def blocks(self) -> Iterator[tuple[bytes, float]]:
        """The unpacked bytes, each block with the share of the file that has been read."""
        unpacked = 0
        try:
            with self._opened() as packed, xopen(packed, "rb", threads=0) as file:
                size = max(self.size, 1)
                while block := file.read(BLOCK_BYTES):
                    unpacked += len(block)
                    self.check_unpacked(packed.tell(), unpacked)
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

    def check_unpacked(self, packed: int, unpacked: int) -> None:
        check_packing(self.name, packed, unpacked)

    def starts_with(self, magic: bytes | tuple[bytes, ...]) -> bool:
        """Whether the file does so as it stands, without being unpacked."""
        try:
            with self._opened() as file:
                return file.read(16).startswith(magic)
        except OSError as error:
            raise PlaypulseError(f"cannot read {self.name}: {error.strerror}") from None

    def seekable(self, magic: bytes | tuple[bytes, ...]) -> IO[bytes]:
        """The file itself if it begins with `magic`, or else an unpacked copy."""
        if self.starts_with(magic):
            return self._opened()
        with self._needing_room(), tempfile.TemporaryFile(prefix="playpulse-") as copy:
            copy.writelines(block for block, _ in self.blocks())
            copy.flush()
            return io.BufferedReader(_Cursor(copy))

    @contextmanager
    def _needing_room(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise PlaypulseError(
                f"cannot copy {self.name} to {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with room for it"
            ) from None

    def _opened(self) -> IO[bytes]:
        if self._copy is not None:
            return io.BufferedReader(_Cursor(self._copy))
        # A cursor has no name, so the content alone decides how it is packed.
        with Path(self._location).open("rb") as file:
            return io.BufferedReader(_Cursor(file))

    @cached_property
    def _copy(self) -> IO[bytes] | None:
        if self._location != "-" and Path(self._location).is_file():
            return None
        with ExitStack() as stack:
            pipe = sys.stdin.buffer
            if self._location != "-":
                pipe = stack.enter_context(Path(self._location).open("rb"))
            with self._needing_room(), tempfile.TemporaryFile(prefix="playpulse-") as copy:
                shutil.copyfileobj(pipe, copy)
                kept = os.fdopen(os.dup(copy.fileno()), "rb")
        weakref.finalize(self, kept.close)
        return kept


class _Cursor(io.RawIOBase):
    """Keeps a file open, and reads it from a position that no other reader or process shares."""

    def __init__(self, file: IO[bytes]) -> None:
        self._descriptor = os.dup(file.fileno())
        self._position = 0

    def close(self) -> None:
        if not self.closed:
            os.close(self._descriptor)
        super().close()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, os.fstat(self._descriptor).st_size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = os.pread(self._descriptor, len(buffer), self._position)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def check_packing(name: str, packed: int, unpacked: int) -> None:
    if unpacked > FREELY_UNPACKED and unpacked > MAX_PACKING * packed:
        raise PlaypulseError(
            f"{name} unpacks to over {MAX_PACKING} times its size, which is the limit. "
            "If it is a real log, unpack it first"
        )
