"""The few fields of an event that decide where it goes."""

import msgspec

from schemas.event import Event


class EventHeader(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """It is much cheaper to pass to another process than the event is."""

    ts: int
    player: str
    type: str
    server: str
    account: str | None = None
    partner: str | None = None
    guest_id: str | None = None


def header_of(e: Event) -> EventHeader:
    return EventHeader(e.ts, e.player, e.type, e.server, e.account, e.partner, e.guest_id)
