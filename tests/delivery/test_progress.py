from aiokafka.structs import OffsetAndMetadata
from hypothesis import given
from hypothesis import strategies as st

from streams.delivery.progress import WINDOW, Progress

# Transaction markers leave gaps.
OFFSETS = [3, 4, 6, 9, 10, 11, 13]


@given(st.lists(st.tuples(st.integers(0, len(OFFSETS)), st.sets(st.sampled_from(OFFSETS)))))
def test_each_restart_takes_up_exactly_the_alerts_that_have_not_ended(runs):
    saved, ended = OffsetAndMetadata(0, ""), set()
    for reads, ending in [*runs, (len(OFFSETS), set(OFFSETS))]:
        progress = Progress.restore(saved)
        for offset in [offset for offset in OFFSETS if offset >= saved.offset][:reads]:
            assert progress.begin(offset) == (offset not in ended)
            if offset in ending - ended:
                progress.end(offset)
                ended.add(offset)
        saved = progress.saved()
    assert ended == set(OFFSETS)
    assert saved.offset == OFFSETS[-1] + 1


def test_an_alert_that_retention_deleted_is_not_waited_for():
    progress = Progress(10, left=[2])
    assert not progress.begin(8)
    assert progress.saved().offset == 10


def test_a_full_window_fits_in_a_brokers_note():
    progress = Progress(10**13, left=range(10**13 - WINDOW, 10**13))
    assert len(progress.saved().metadata) <= 4096
