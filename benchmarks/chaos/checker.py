"""Judges what stopped workers have left. It knows nothing of the faults."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from benchmarks.chaos.feed import Ledger
from schemas.tables import all_tables
from schemas.tables.alerts import Alert, alert_message
from scripts.deployment import Deployment
from sinks.erasure import wait_for_deletes
from sinks.store import Store, open_store
from streams.live.as_logged import replay_topic
from streams.live.outbox import dead_letter_message
from streams.live.topics import Topics


@dataclass
class Verdict:
    facts: list[str] = field(default_factory=list)
    wrongs: list[str] = field(default_factory=list)
    rows: dict[str, int] = field(default_factory=dict)

    def compare(self, what: str, found: Counter, expected: Counter) -> None:
        for how, difference in (("missing", expected - found), ("too many", found - expected)):
            if difference:
                one = next(iter(difference))
                example = f"{one!r:.600} (found {found[one]} times, expected {expected[one]})"
                self.wrongs.append(f"{what}: {difference.total():,} {how}, such as {example}")


def check(live: Deployment, ledger: Ledger) -> Verdict:
    verdict = Verdict()
    with open_store(live.store) as store, open_store(f"{live.store}_undisturbed") as undisturbed:
        messages = asyncio.run(_replay(live.topics(), live.saved(), undisturbed))
        for each in (store, undisturbed):
            wait_for_deletes(each)
        _account(verdict, store, ledger)
        for table in all_tables():
            found, expected = (_rows(each, table.name) for each in (store, undisturbed))
            verdict.compare(f"the table {table.name}", found, expected)
            verdict.rows[table.name] = expected.total()
    filled = sum(map(bool, verdict.rows.values()))
    verdict.facts.append(f"{sum(verdict.rows.values()):,} rows compared, in {filled} tables")
    for topic, expected in messages.items():
        found = Counter(record.value for record in live.read(topic))
        verdict.compare(f"the topic of {topic}", found, expected)
        verdict.facts.append(f"{expected.total():,} messages compared, in the topic of {topic}")
    return verdict


def _account(verdict: Verdict, store: Store, ledger: Ledger) -> None:
    """Against the producer's own account, so that a fault of the engine can't hide in both runs."""
    sql = "SELECT server, player, toUnixTimestamp64Milli(ts), type FROM events"
    stored = [tuple(row) for row in store.query(sql).rows]
    kept = Counter({key: n for key, n in ledger.events.items() if key[:2] not in ledger.erased})
    verdict.compare("events", Counter(row for row in stored if row[3] != "erase"), kept)
    letters = Counter(origin for (origin,) in store.query("SELECT origin FROM dead_letters").rows)
    verdict.compare("dead letters", letters, Counter(ledger.dead_letters))

    erased = ledger.events.total() - kept.total()
    account = (
        f"{ledger.acknowledged:,} records acknowledged: {len(stored):,} stored, {erased:,} erased "
        f"with {len(ledger.erased)} players, {ledger.duplicates:,} duplicates and "
        f"{letters.total():,} dead letters; {ledger.misplaced:,} went to a random partition"
    )
    balanced = len(stored) + erased + ledger.duplicates + letters.total() == ledger.acknowledged
    (verdict.facts if balanced else verdict.wrongs).append(account)


async def _replay(topics: Topics, until: dict[int, int], store: Store) -> dict[str, Counter[bytes]]:
    messages: dict[str, Counter[bytes]] = {"alerts": Counter(), "dead-letters": Counter()}
    engines = {id(engine): engine async for engine in replay_topic(topics, until)}
    for engine in engines.values():
        store.insert(engine.take_rows())
        for message in engine.take_messages():
            if isinstance(message, Alert):
                messages["alerts"][alert_message(message)] += 1
            else:
                messages["dead-letters"][dead_letter_message(message)] += 1
    return messages


def _rows(store: Store, table: str) -> Counter[str]:
    """Every column as text, in which a number keeps all its digits."""
    return Counter(row for (row,) in store.query(f"SELECT toString(tuple(*)) FROM {table}").rows)
