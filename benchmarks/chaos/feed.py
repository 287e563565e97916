"""A simulated game's producer, which keeps its own account of what Kafka has acknowledged."""

import asyncio
import threading
import time
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from random import Random

import orjson
from aiokafka import AIOKafkaProducer

from benchmarks.chaos.traps import POISON
from playpulse.simulator import Game, Scenario

PER_SECOND = 100
MISPLACED, REPEATED, UNUSABLE, POISONED = 0.05, 0.02, 0.005, 0.0002
JUNK = (b"\xff\x00", b"", b'{"ts": "yesterday", "player": "x"}', b'{"ts": 4e9, "player": "x"}')


@dataclass
class Ledger:
    """What should become of the records, by the contract and without any engine."""

    acknowledged: int = 0
    events: Counter[tuple[str, str, int, str]] = field(default_factory=Counter)
    """By server, player, time and type."""
    duplicates: int = 0
    misplaced: int = 0
    dead_letters: set[str] = field(default_factory=set)
    """Their origins."""
    erased: set[tuple[str, str]] = field(default_factory=set)


class Feed:
    """It sends from a thread, for as long as the context lasts."""

    def __init__(self, broker: str, topic: str, partitions: int, seed: int) -> None:
        self.ledger = Ledger()
        self.erase_someone = threading.Event()
        self._broker, self._topic, self._partitions = broker, topic, partitions
        self._random = Random(seed)
        start = datetime(2024, 1, 1, tzinfo=UTC)
        self._game = Game(Scenario(players=500, days=200, seed=seed, servers=6, start=start))
        self._stop = threading.Event()
        self._receipts: list[tuple[asyncio.Future, bool]] = []

    def __enter__(self) -> "Feed":
        self._sending = ThreadPoolExecutor(1).submit(asyncio.run, self._run())
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop.set()
        self._sending.result()

    async def _run(self) -> None:
        options = {"enable_idempotence": True, "linger_ms": 20, "request_timeout_ms": 300_000}
        async with AIOKafkaProducer(bootstrap_servers=self._broker, **options) as self._producer:
            began = time.monotonic()
            for number, line in enumerate(self._game.lines()):
                if self._stop.is_set():
                    break
                if number % 30 == 0:
                    await asyncio.sleep(began + number / PER_SECOND - time.monotonic())
                await self._play(orjson.loads(line))
            for receipt, unusable in self._receipts:
                where = await receipt
                self.ledger.acknowledged += 1
                if unusable:
                    self.ledger.dead_letters.add(f"{where.topic}:{where.partition}:{where.offset}")

    async def _play(self, event: dict) -> None:
        ledger, chance = self.ledger, self._random.random
        server, player = who = event["server"], event["player"]
        if who in ledger.erased:
            return
        # A forwarded event could overtake its player's erasure, so no player has both.
        erasable = zlib.crc32(player.encode()) % 2
        partition = None
        if not erasable and chance() < 2 * MISPLACED:
            partition = self._random.randrange(self._partitions)
            ledger.misplaced += 1
        if chance() < 0.5:
            del event["id"]  # Or the check for duplicates would hide a record processed twice.
        ts = round(datetime.fromisoformat(event["ts"]).timestamp() * 1000)
        ledger.events[server, player, ts, event.get("type", "task")] += 1
        await self._send(event, server, partition)

        if "id" in event and chance() < 2 * REPEATED:
            ledger.duplicates += 1
            await self._send(event, server, partition)
        if chance() < UNUSABLE:
            await self._send(self._random.choice(JUNK), server, partition, unusable=True)
        if not erasable and chance() < 2 * POISONED:
            poison = {"ts": ts, "server": server, "player": player, "task": POISON, "xp": 1000}
            await self._send(poison, server, partition, unusable=True)
        if erasable and self.erase_someone.is_set():
            self.erase_someone.clear()
            ledger.erased.add(who)
            await self._send(
                {"ts": ts, "server": server, "player": player, "type": "erase"}, server
            )

    async def _send(
        self, record: dict | bytes, key: str, partition: int | None = None, unusable: bool = False
    ) -> None:
        value = record if isinstance(record, bytes) else orjson.dumps(record)
        receipt = await self._producer.send(self._topic, value, key.encode(), partition)
        self._receipts.append((receipt, unusable))
