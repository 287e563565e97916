"""Finding a store that has lost rows, as 0.1.0 did on a full disk without a word."""

import time
from collections import Counter
from collections.abc import Iterator

from playpulse.doctor.evidence import Proof, Tally, has_people, proofs_for
from schemas.finding import Finding
from schemas.shard import STEPS
from sinks.erasure import is_finished
from sinks.location import is_server
from sinks.store import UNFINISHED_REPLACE, Store

SUBJECT = "contents"
SETTLED_MINUTES = 10
SECOND_LOOK_SECONDS = 3.0

REPLAY_AGAIN = (
    "Make room on the disk, and run `playpulse replay --replace` with all the original logs and "
    "the same settings. That keeps the list of erased players"
)
REBUILD_LIVE = (
    "Let the workers catch up, and check again. If it stays, rebuild the store as "
    "docs/running/doctor.md describes"
)

_SHARD = f"intDiv(version, {STEPS})"
_OLD = f"(received < now() - INTERVAL {SETTLED_MINUTES} MINUTE)"
_AGELESS = {"players", "analysis_settings", "models"}
"""No retention deletes from these."""


def findings(store: Store) -> Iterator[Finding]:
    notes = store.notes()
    writer = notes.get("writer", "")
    if writer == UNFINISHED_REPLACE:
        detail = "a --replace has emptied only part of the store, so no writer can go on"
        yield Finding("problem", SUBJECT, detail, "Run the writer with --replace again")
    elif writer.startswith("the workers"):
        yield _of_workers(store, retention=any(name.startswith("retention/") for name in notes))
    else:
        # This loads the engine, which the other stores can do without.
        from playpulse.doctor import replayed

        if unfinished := replayed.unfinished(store):
            yield unfinished
            return
        if (writer and _erasing(store)) or replayed.is_erasing(store):
            detail = "an erasure was interrupted, or is still running, or its note was lost"
            yield Finding("problem", SUBJECT, detail, "Run it again, and then check again")
            return
        losses = [*_described(lacking(store, proofs_for(store))), *replayed.losses(store)]
        losses += _broken_parts(store)
        if losses:
            yield Finding("problem", SUBJECT, f"rows were lost: {'; '.join(losses)}", REPLAY_AGAIN)
        else:
            yield Finding("ok", SUBJECT, "the tables agree with each other and any checkpoint")


def _of_workers(store: Store, retention: bool) -> Finding:
    lately = f"SELECT 1 FROM events_data WHERE type = 'erase' AND NOT {_OLD} LIMIT 1"
    if _erasing(store) or store.query(lately).rows:
        detail = "not checked, since an erasure may be halfway through the tables"
        return Finding("warning", SUBJECT, detail, f"Check again in {SETTLED_MINUTES} minutes")
    proofs = tuple(
        proof for proof in proofs_for(store) if not retention or proof.held.table in _AGELESS
    )
    if lost := lacking(store, proofs, live=True):
        time.sleep(SECOND_LOOK_SECONDS)
        lost &= lacking(store, tuple(each for each in proofs if each.held.table in lost), live=True)
    if lost:
        detail = f"rows were lost: {'; '.join(_described(lost))}"
        return Finding("problem", SUBJECT, detail, REBUILD_LIVE)
    tables = "the tables that retention spares" if retention else "the tables"
    return Finding("ok", SUBJECT, f"{tables} agree with the others, the newest rows aside")


def _broken_parts(store: Store) -> Iterator[str]:
    """A disk that filled during a write cut the part short, and ClickHouse has set it aside."""
    if not is_server(store.name):
        for (table,) in store.query(
            "SELECT DISTINCT table FROM system.detached_parts "
            "WHERE database = currentDatabase() AND reason LIKE 'broken%' ORDER BY table"
        ).rows:
            yield f"a part of `{table}` is broken"


def _erasing(store: Store) -> bool:
    """An order is stored before its rows are deleted, and enters the list of erasures after."""
    ((ordered, done),) = store.query(
        "SELECT (SELECT uniqExact(server, ts) FROM events_data WHERE type = 'erase'), count() "
        "FROM erasures"
    ).rows
    if ordered > done or not has_people(store):
        return bool(ordered > done)
    # Only the newest counts, since a second try is a new order.
    ((begun, shards),) = store.query(
        "SELECT (SELECT max(at) FROM erasures WHERE kind = 'begun'), greatest(max(shards), 1) "
        "FROM analysis_settings"
    ).rows
    return bool(begun) and not is_finished(store, begun, shards)


def _described(lost: Counter[str]) -> Iterator[str]:
    for table, count in sorted(lost.items()):
        yield f"`{table}` lacks what other tables show, in {count:,} place{'s' * (count > 1)}"


def lacking(store: Store, proofs: tuple[Proof, ...], live: bool = False) -> Counter[str]:
    lost = Counter[str]()
    for claimed, held in proofs:
        settled = _settled(held.table) if live else "true"
        ((count,),) = store.query(
            f"""
            SELECT count() FROM (
                SELECT world, max(newest) AS step FROM (
                    SELECT world, item, amount, 0 AS stored, newest FROM ({_tally(claimed)})
                    UNION ALL SELECT world, item, 0, amount, 0 FROM ({_tally(held)})
                ) GROUP BY world, item HAVING sum(amount) > sum(stored)
            ) WHERE {settled}
            """
        ).rows
        lost |= {held.table: count} if count else {}
    return lost


def _tally(tally: Tally) -> str:
    return (
        f"SELECT toString(server) AS world, cityHash64({tally.key}) AS item, "
        f"toInt64({tally.amount}) AS amount, max(version) AS newest "
        f"FROM {tally.table}_data FINAL WHERE {tally.where} GROUP BY world, item"
    )


def _settled(table: str) -> str:
    """Workers insert one table at a time, and may have been stopped between two.

    So a claim counts once it is some minutes old, and both `players`, which only a whole flush
    writes, and the table in question have gone past it.
    """
    return " AND ".join(
        f"""step < (
            SELECT mapFromArrays(groupArray(place), groupArray(newest)) FROM (
                SELECT cityHash64(toString(server), {_SHARD}) AS place, max(version) AS newest
                FROM {name}_data WHERE {where} GROUP BY place)
        )[cityHash64(world, intDiv(step, {STEPS}))]"""
        for name, where in (("events", _OLD), ("players", "true"), (table, "true"))
    )
