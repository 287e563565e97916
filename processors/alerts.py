"""Stores each alert, and publishes those that are still worth acting on."""

from collections.abc import Mapping, Sequence

import msgspec
import orjson
from xxhash import xxh3_128_hexdigest

from processors.player import Player
from processors.world import World
from schemas.tables.alerts import Alert
from schemas.time import MINUTE

Details = Mapping[str, object]


def draft_alert(
    world: World,
    rule: str,
    reasons: Sequence[str],
    player: Player | None = None,
    subject: str = "",
    details: Details | None = None,
) -> Alert:
    """An alert about a player or, without one, for the operators.

    `subject` tells apart operator alerts that one rule raises at the same moment.
    """
    expires = world.now + round(world.settings.alerts.expiry_minutes * MINUTE)
    if player is None and world.shard.split:
        # Several shards may see the same thing at the same moment.
        number = world.shard.number
        subject, details = f"{subject} in shard {number}", {**(details or {}), "shard": number}
        reasons = [*reasons, f"seen in shard {number}, one of {world.shard.of}"]
    identity = (world.server, rule, player.id if player else subject, world.now)
    return Alert(
        id=xxh3_128_hexdigest(msgspec.json.encode(identity)),
        at=world.now,
        expires=expires,
        audience="player" if player else "operator",
        rule=rule,
        experiment=None,
        server=world.server,
        player=player.id if player else None,
        account=player.account if player else None,
        risk=player.risk if player else None,
        reasons=list(reasons),
        details=orjson.dumps(details).decode() if details else "{}",
        arm=None,
        status="expired" if expires < world.received else "raised",
        version=world.clock.step,
    )


def file_alert(world: World, alert: Alert) -> Alert:
    world.emit(alert)
    if alert.status == "raised":
        world.output.messages.append(alert)
    elif alert.status == "held_out":
        world.output.held_out.append(alert)
    return alert


def raise_alert(
    world: World,
    rule: str,
    reasons: Sequence[str],
    player: Player | None = None,
    subject: str = "",
    details: Details | None = None,
) -> Alert:
    """A monitor's alert, which passes no gate."""
    return file_alert(world, draft_alert(world, rule, reasons, player, subject, details))
