"""`playpulse erase`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from playpulse.options import with_settings
from schemas.wall_clock import now_millis

if TYPE_CHECKING:
    from schemas.settings import Settings


@click.command()
@click.option("--player", "players", multiple=True, metavar="ID", help="A character. Repeatable.")
@click.option("--account", "accounts", multiple=True, metavar="ID", help="All of its characters.")
@click.option("--server", metavar="NAME", help="Only on this server. By default, on all.")
@with_settings
def erase(
    settings: Settings, players: tuple[str, ...], accounts: tuple[str, ...], server: str | None
) -> None:
    """Forget players for good: in the engine, the tables and the dead letters."""
    from playpulse import erasing
    from schemas.event import MAX_TEXT
    from sinks import erasure
    from sinks.store import open_store

    if not (players or accounts) or not all(0 < len(n) <= MAX_TEXT for n in (*players, *accounts)):
        raise click.UsageError("name a --player or an --account")
    now = now_millis()
    with open_store(settings.store, create=False) as store:
        servers = erasing.servers_of(store)
        if server is not None and server not in servers:
            raise click.UsageError(f"the store has no server {server!r}")
        characters = {(world, player) for world in servers for player in players}
        characters.update(*(erasing.characters_of(store, account) for account in accounts))
        chosen = sorted(found for found in characters if server in (None, found[0]))
        known = erasing.count_known(store, chosen)

        scope = server or erasure.EVERY_SERVER
        erasure.refuse(store, "account", [(account, scope, now) for account in accounts])
        if server is None:
            erasure.refuse(store, "player", [(player, scope, now) for player in players])
        erasing.erase(store, settings, chosen, now)
    click.echo(f"Erased {known:,} character{'' if known == 1 else 's'}.")
