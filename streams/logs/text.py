"""A text file's lines, still as bytes, so that a dead letter can keep them as they came."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import chardet

from schemas.errors import PlaypulseError
from schemas.event_parser import MAX_RECORD_BYTES
from schemas.toml_file import ENCODINGS
from streams.logs.archive import Archive

_NOT_ASCII = re.compile(rb"[\x80-\xff]{1,4096}")
_NOT_PROSE = re.compile(rb"(?<=[\x00-\x7f])[\x80-\xff]+|[^\x00a-zA-Z\n\x80-\xff]|\x00{4,}")

# What cannot be decoded becomes a byte that UTF-8 forbids, and so spoils only its own record.
codecs.register_error("playpulse.spoil", lambda error: ("\udcff", getattr(error, "end", 0)))


class Lines(NamedTuple):
    first: int
    lines: list[bytes]
    """Without their ends. One that is over the record limit may have lost its tail."""
    progress: float


class Text:
    def __init__(self, archive: Archive, encoding: str | None) -> None:
        self.name = archive.name
        self._archive = archive
        found = encoding or chardet.detect(
            _sample(archive), include_encodings=("ascii", *ENCODINGS), no_match_encoding="utf-8"
        ).get("encoding")
        self.encoding = codecs.lookup(found or "utf-8").name
        self._wide = self.encoding.startswith(("utf-16", "utf-32"))
        as_utf8 = self._wide or self.encoding in ("ascii", "utf-8-sig")
        self.codec = "utf-8" if as_utf8 else self.encoding
        """Decodes the bytes that this yields. UTF-16 has been turned into UTF-8."""

    def blocks(self) -> Iterator[tuple[bytes, float]]:
        blocks = self._narrowed() if self._wide else self._archive.blocks()
        for number, (block, progress) in enumerate(blocks):
            yield block if number else block.removeprefix(codecs.BOM_UTF8), progress

    def _narrowed(self) -> Iterator[tuple[bytes, float]]:
        decode = codecs.getincrementaldecoder(self.encoding)("playpulse.spoil").decode
        try:
            for block, progress in self._archive.blocks():
                yield decode(block).encode(errors="surrogateescape"), progress
            yield decode(b"", True).encode(errors="surrogateescape"), 1.0
        except UnicodeError as error:
            raise PlaypulseError(f"{self.name} is not {self.encoding}: {error}") from None

    def head(self) -> bytes:
        return next(self.blocks(), (b"", 1.0))[0]

    def lines(self) -> Iterator[Lines]:
        first, rest, after_cr = 1, b"", False
        for block, progress in self.blocks():
            if after_cr:
                block = block.removeprefix(b"\n")
            after_cr = block.endswith(b"\r")
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            lines = block.split(b"\n")
            lines[0] = rest if len(rest) > MAX_RECORD_BYTES else rest + lines[0]
            rest = lines.pop()
            if b"\xef" in block or (lines and lines[0].startswith(b"\xef")):
                # Files that were joined end to end keep their byte-order marks.
                lines = [line.removeprefix(codecs.BOM_UTF8) for line in lines]
            if lines:
                yield Lines(first, lines, progress)
                first += len(lines)
        if rest:
            yield Lines(first, [rest.removeprefix(codecs.BOM_UTF8)], 1.0)


def _sample(archive: Archive) -> bytes:
    """The file's start, with its commonest non-ASCII bytes in place of those that are there.

    So the first accent counts however late it comes, and a damaged byte doesn't outvote the rest.
    Digits and punctuation become letters too, since chardet weighs UTF-16 by how well it reads.
    """
    runs: Counter[bytes] = Counter()
    for block, _ in archive.blocks():
        if not block.isascii():
            runs.update(_NOT_ASCII.findall(block))
            if runs.total() > 1_000:
                break
    commonest = max(runs, key=lambda run: (runs[run], len(run)), default=b"")
    start = _NOT_PROSE.sub(lambda run: b"e" * len(run[0]), archive.head()[:4096])
    return start + commonest + b"\n" * (2 - len(commonest) % 2)
