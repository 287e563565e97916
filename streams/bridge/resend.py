"""Sending dead letters again, each at most once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from xxhash import xxh3_128_digest

from schemas.errors import PlaypulseError, Rejected
from sinks.erasure import ErasureList
from sinks.store import Store
from streams.bridge.dead_letters import Letter, Selection, forget
from streams.bridge.ledger import Ledger
from streams.bridge.translator import Translated, Translator, checked
from streams.live.producer import KAFKA_FAULTS
from streams.live.send import Queue, Sent
from streams.live.topics import Topics
from streams.ordering import Spool

ROUND_LETTERS = 1_000

# What `send`, the bridge or the collector rejected has its first origin at the end of its reason.
_NEVER_MAPPED = re.compile(r":[0-9]+\)\Z")

Mended = tuple[str, Translated | Rejected | None]
"""A dead letter's origin, and what its record gives now."""


def from_bytes(letters: Iterable[Letter], translator: Translator) -> Iterator[Mended]:
    """What a worker rejected may have been mapped already, and must not be mapped twice."""
    for letter in letters:
        outcome: Translated | Rejected | None
        try:
            mapped = not _NEVER_MAPPED.search(letter.reason) and _is_event(letter.raw)
            outcome = checked(letter.raw) if mapped else translator.translate(letter.raw)
        except Rejected as why:
            outcome = why
        yield letter.origin, outcome


def from_logs(letters: Iterable[Letter], spool: Spool) -> Iterator[Mended]:
    """Find each letter's bytes in the logs, whose headers and other rows say how to read them."""
    waiting = defaultdict(list)
    for letter in letters:
        waiting[xxh3_128_digest(letter.raw)].append(letter.origin)
    for record in spool.records():
        if origins := waiting.get(xxh3_128_digest(record.raw or record.payload)):
            outcome: Translated | Rejected
            try:
                outcome = Rejected(*record.fault) if record.fault else checked(record.payload)
            except Rejected as why:
                outcome = why
            yield origins.pop(), outcome
    absent = Rejected("not found", "the logs that were named hold no record with its bytes")
    yield from ((origin, absent) for origins in waiting.values() for origin in origins)


def resend(
    store: Store,
    topics: Topics,
    ledger: Ledger,
    selection: Selection,
    reader: Spool | Translator,
    *,
    dry_run: bool,
) -> Sent:
    """Letters that now give an event are sent, and leave the store. The others stay."""
    queue, origins = Queue(topics, ErasureList.load(store)), list[str]()

    def commit() -> None:
        if origins and not dry_run:
            ledger.commit(queue, notes := dict.fromkeys(origins, b"sent"))
            done.update(notes)
        queue.take()
        origins.clear()

    try:
        # A letter can be in the store again: after a crash here, or once workers start afresh.
        done = ledger.peek() if dry_run else ledger.take()
        letters = (each for each in selection.letters(store) if each.origin not in done)
        mended = (
            from_logs(letters, reader) if isinstance(reader, Spool) else from_bytes(letters, reader)
        )
        for origin, outcome in mended:
            if isinstance(outcome, Rejected):
                queue.sent.count_reject(origin, outcome)
            elif outcome is None:
                queue.sent.skipped += 1
            elif queue.add(*outcome):
                origins.append(origin)
            if len(origins) >= ROUND_LETTERS:
                commit()
        commit()
        if not dry_run:
            forget(store, topics.events, done)
    except KAFKA_FAULTS as fault:
        raise PlaypulseError(
            f"Kafka stopped taking records ({fault!r}): run this again, which sends none twice"
        ) from None
    return queue.sent


def _is_event(raw: bytes) -> bool:
    try:
        checked(raw)
    except Rejected as why:
        return why.cause == "in the future"
    return True
