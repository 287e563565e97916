"""State records as messages of a size that Kafka takes, with a checksum of them all."""

from collections.abc import Mapping
from typing import Final

from xxhash import xxh3_64_intdigest

from streams.kafka.records import Message
from streams.partition.digests import Digests

PIECE_BYTES: Final = 500 * 1024


class Pieces:
    """A record's pieces have the keys `0:name`, `1:name`, and so on."""

    def __init__(self) -> None:
        self.checksum = 0
        """Of all the pieces that the topic holds, in any order."""
        self._digests = Digests()
        self._ahead = 0
        self._has_long = False
        """Whether any record has had several pieces. If not, none has leftovers to look for."""

    def cut(self, changes: Mapping[str, bytes | None]) -> list[Message]:
        messages = []
        for name, value in changes.items():
            index = 0
            if value is not None:
                for start in range(0, len(value) or 1, PIECE_BYTES):
                    key, piece = f"{index}:{name}".encode(), value[start : start + PIECE_BYTES]
                    self.hold(key, piece)
                    messages.append(Message(key, piece))
                    index += 1
            while (self._has_long or not index) and self._drop(key := f"{index}:{name}".encode()):
                messages.append(Message(key, None))
                index += 1
        return messages

    def cut_ahead(self, changes: Mapping[str, bytes | None]) -> list[Message]:
        """For a later transaction. The checksum includes them only after `catch_up`."""
        before, messages = self.checksum, self.cut(changes)
        self._ahead, self.checksum = self._ahead ^ self.checksum ^ before, before
        return messages

    def catch_up(self) -> None:
        self.checksum, self._ahead = self.checksum ^ self._ahead, 0

    def hold(self, key: bytes, piece: bytes) -> None:
        hashed = _hash(key, 0)
        digest = _hash(piece, hashed)
        self.checksum ^= digest ^ self._digests.swap(hashed, digest)
        self._has_long = self._has_long or not key.startswith(b"0:")

    def _drop(self, key: bytes) -> bool:
        digest = self._digests.swap(_hash(key, 0), 0)
        self.checksum ^= digest
        return digest != 0


def _hash(value: bytes, seed: int) -> int:
    """Above 0, and within 63 bits."""
    return xxh3_64_intdigest(value, seed) >> 1 or 1
