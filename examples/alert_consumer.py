"""A game's side of the loop: act on each alert, and tell playpulse that you did.

    python examples/alert_consumer.py --broker 127.0.0.1:9092

It needs only aiokafka. Replace `act` with a call to your game's backend. If Kafka needs TLS or
a login, give both clients aiokafka's `security_protocol`, `ssl_context` and `sasl_*` arguments.
"""

import argparse
import asyncio
import json
import signal
from contextlib import suppress
from datetime import UTC, datetime

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer


async def act(alert: dict) -> None:
    """A crash can bring an alert again, so give its `id` to your backend as an idempotency key."""
    wanted = ("id", "server", "player", "action", "payload", "reasons")
    print(json.dumps({name: alert[name] for name in wanted}), flush=True)


def offer(alert: dict) -> dict:
    """The event that reports the action. Its id makes a second report a duplicate."""
    return {
        "type": "offer",
        "id": f"offer-{alert['id']}",
        "ts": datetime.now(UTC).isoformat(),
        "server": alert["server"],
        "player": alert["player"],
        "alert": alert["id"],
    }


def is_actionable(alert: dict) -> bool:
    """An alert can expire while it waits for this program."""
    fresh = datetime.now(UTC) < datetime.fromisoformat(alert["expires"])
    return fresh and alert["audience"] == "player" and alert["player"] is not None


async def consume(broker: str, prefix: str) -> None:
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    async with (
        AIOKafkaProducer(bootstrap_servers=broker, enable_idempotence=True) as producer,
        AIOKafkaConsumer(
            f"{prefix}.alerts",
            bootstrap_servers=broker,
            group_id=f"{prefix}.example-game",
            # Otherwise it would also see alerts that a dying worker withdrew.
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            enable_auto_commit=False,
        ) as consumer,
    ):
        async for record in consumer:
            alert = json.loads(record.value)
            if is_actionable(alert):
                await act(alert)
                report = json.dumps(offer(alert)).encode()
                # An alert has the key that its player's events need.
                await producer.send_and_wait(f"{prefix}.events", report, record.key)
            # Only now, so that a crash repeats an alert and never drops one.
            await consumer.commit()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Print each alert for a player, and report it.")
    parser.add_argument("--broker", default="127.0.0.1:9092")
    parser.add_argument("--prefix", default="playpulse")
    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(consume(**vars(parser.parse_args())))
