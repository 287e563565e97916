import tracemalloc

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams import ordering
from streams.logs.entries import Chunk, Entry
from streams.ordering import Spool
from tests.driving import at


class Times:
    name = "times"

    def __init__(self, minutes, per_chunk=2):
        self.minutes, self.per_chunk = minutes, per_chunk

    def chunks(self):
        entries = []
        for line, minute in enumerate(self.minutes):
            entries.append(Entry(line, orjson.dumps({"ts": at(minute)})))
            if len(entries) == self.per_chunk:
                yield Chunk(entries)
                entries = []
        yield Chunk(entries)


@given(st.lists(st.lists(st.integers(0, 9), max_size=40), max_size=3), st.booleans())
def test_the_order_is_that_of_a_stable_sort(logs, as_logged):
    logged = [
        (at(m), log, line) for log, minutes in enumerate(logs) for line, m in enumerate(minutes)
    ]
    with pytest.MonkeyPatch.context() as patch, Spool(as_logged=as_logged) as spool:
        patch.setattr(ordering, "SORT_BYTES", 600)
        patch.setattr(ordering, "BLOCK_BYTES", 500)
        patch.setattr(ordering, "SPILL_RECORDS", 3)
        patch.setattr(ordering, "MERGE_WIDTH", 3)
        for minutes in logs:
            spool.add(Times(minutes))
        found = [(record.ts, record.log, record.line) for record in spool.records()]
    assert found == (logged if as_logged else sorted(logged))


def test_the_digest_does_not_depend_on_the_chunks():
    with Spool() as spool:
        digests = [
            spool.add(Times(m, size)).digest
            for m, size in [([1, 2, 3], 1), ([1, 2, 3], 9), ([1, 2], 1)]
        ]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.slow
def test_only_a_few_blocks_are_held_while_merging(monkeypatch):
    monkeypatch.setattr(ordering, "SORT_BYTES", 200_000)
    monkeypatch.setattr(ordering, "BLOCK_BYTES", 20_000)
    monkeypatch.setattr(ordering, "MERGE_WIDTH", 4)

    def peak(count):
        tracemalloc.start()
        with Spool() as spool:
            spool.add(Times((number * 7919 % 10_007 for number in range(count)), 100))
            assert sum(1 for _ in spool.records()) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(50_000) < 1.2 * peak(5_000)
