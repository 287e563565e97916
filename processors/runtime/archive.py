"""The state of characters that have been gone for long, compressed a page of them at a time.

On its own, each value would cost a dict entry, a record in the checkpoint and three times the room.
"""

from collections.abc import Callable
from typing import Final

from cramjam import zstd

from processors.runtime.codec import pack, unpack
from processors.runtime.scalar_store import ScalarStore

Page = dict[str, dict[str, bytes]]
"""Serialized values, by the name of their state and by key."""

PAGES: Final = "archive"
"""The name of the state that holds the pages."""


def compress(page: Page) -> bytes:
    return pack(bytes(zstd.compress(pack(page), level=3)))


def expand(compressed: bytes) -> Page:
    return dict(unpack(zstd.decompress(unpack(compressed))))


class Archive:
    """All of a key's values are either here, or in their stores."""

    def __init__(
        self, pages: ScalarStore[bytes], revived: Callable[[str, str, bytes], None]
    ) -> None:
        """`revived` is given the state's name, the key and the value of all that leaves."""
        self.places: dict[str, str] = {}
        """Each key's page."""
        self.sizes: dict[str, int] = {}
        """How many values of each state it has."""
        self._pages = pages
        self._revived = revived
        self._newest = max([int(number) for number in pages.items], default=0)
        for number, compressed in pages.items.items():
            self._index(number, expand(compressed))

    def add(self, page: Page) -> None:
        self._newest += 1
        self._pages.put(number := str(self._newest), compress(page))
        self._index(number, page)

    def peek(self, name: str, key: str) -> bytes | None:
        if (number := self.places.get(key)) is None:
            return None
        return expand(self._pages.items[number]).get(name, {}).get(key)

    def names(self, name: str) -> list[str]:
        return [key for each in self._pages.items.values() for key in expand(each).get(name, {})]

    def revive(self, key: str) -> None:
        """Hand a key's values back. Its page is written again without them."""
        number = self.places.pop(key)
        page = expand(self._pages.items[number])
        for name, values in page.items():
            if (packed := values.pop(key, None)) is not None:
                self.sizes[name] -= 1
                self._revived(name, key, packed)
        if any(page.values()):
            self._pages.put(number, compress(page))
        else:
            self._pages.remove(number)

    def _index(self, number: str, page: Page) -> None:
        for name, values in page.items():
            self.sizes[name] = self.sizes.get(name, 0) + len(values)
            for key in values:
                self.places[key] = number
