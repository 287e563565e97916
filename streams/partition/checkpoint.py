"""A checkpoint on its way: serialised bit by bit, so that the partition never stands long."""

import math
import time
from itertools import islice

from processors.runtime.checkpoint import Changes
from streams.kafka.producer import Outgoing, Transactions
from streams.kafka.records import Message
from streams.partition.pieces import Pieces

RECORDS_A_LOOK = 50
PACKED_TOGETHER = 2_000


class Checkpoint:
    def __init__(self, offsets: list[int], changes: Changes, rows: int, pieces: Pieces) -> None:
        self.offsets = offsets[:]
        self.rows = rows
        """It may be committed once it is whole, and the row buffer has stored this many."""
        self.records: list[Outgoing] = []
        self.size = 0
        self.whole = False
        self._remaining, self._pieces = changes, pieces
        self._unpacked: list[Message] = []

    def serialise(self, transactions: Transactions, seconds: float = math.inf) -> None:
        until = time.monotonic() + seconds
        while not self.whole and time.monotonic() < until:
            more = dict(islice(self._remaining, RECORDS_A_LOOK))
            self._unpacked += self._pieces.cut_ahead(more)
            self.size += sum(map(len, filter(None, more.values())))
            self.whole = not more
            if self.whole or len(self._unpacked) >= PACKED_TOGETHER:
                self.records += transactions.pack(self._unpacked)
                self._unpacked = []
