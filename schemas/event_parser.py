"""From a record's bytes to a valid event."""

import re
from datetime import datetime
from typing import Any, Final

import msgspec

from schemas.errors import Rejected
from schemas.event import Event
from schemas.time import MINUTE, to_millis, to_text
from schemas.wire import TEXT_FIELDS, WHOLE_FIELDS, WireEvent, decode_event, decode_time

MAX_RECORD_BYTES: Final = 512 * 1024
MAX_AHEAD: Final = 5 * MINUTE
YEAR_2000: Final = 946_684_800_000
YEAR_2200: Final = 7_258_118_400_000


def parse_event(payload: bytes) -> Event:
    """Decode and validate one JSON event, or raise Rejected.

    >>> event = parse_event(b'{"ts": "2026-03-01T20:03:00Z", "player": 42, "duration": 60}')
    >>> event.player, event.ts - event.start
    ('42', 60000)
    """
    if len(payload) > MAX_RECORD_BYTES:
        raise Rejected("too large", f"{len(payload):,} bytes; the limit is {MAX_RECORD_BYTES:,}")
    try:
        try:
            event = decode_event(payload)
        except msgspec.ValidationError:
            event = _convert(msgspec.json.decode(payload))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Rejected("not JSON", str(error)) from None
    except RecursionError:
        raise Rejected("nested too deeply", "the JSON has hundreds of levels") from None

    # Until here its times are as they were spelled, whatever the class declares.
    sent: Any = event
    ts = event.ts = to_millis(sent.ts)
    if not YEAR_2000 <= ts < YEAR_2200:
        raise Rejected("time out of range", "`ts` must be between the years 2000 and 2200")
    if sent.start is not None:
        start = event.start = _earlier_time("start", sent.start)
        if start > ts:
            raise Rejected("ends before it starts", f"`start` is after `ts` {to_text(ts)}")
    elif event.duration is not None:
        event.start = max(ts - round(event.duration * 1000), 0)
    if sent.created is not None:
        event.created = _earlier_time("created", sent.created)
    return event


def time_of(payload: bytes) -> int | None:
    """Only the event's time, which is quicker to get than the event."""
    try:
        ts = to_millis(decode_time(payload).ts)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return ts if YEAR_2000 <= ts < YEAR_2200 else None


def check_not_ahead(ts: int, now: int) -> None:
    if ts > now + MAX_AHEAD:
        raise Rejected(
            "in the future", f"`ts` {to_text(ts)} is over 5 minutes ahead of its arrival"
        )


def _earlier_time(name: str, moment: datetime | int | float) -> int:
    millis = to_millis(moment)
    if not 0 <= millis < YEAR_2200:
        raise Rejected("time out of range", f"`{name}` must be between the years 1970 and 2200")
    return millis


def _convert(document: object) -> Event:
    """Allow what means the same: null or "" for absent, 7 for "7" in a name, 7.0 for 7."""
    if not isinstance(document, dict):
        raise Rejected("not an object", "an event is one JSON object")
    fields = {name: value for name, value in document.items() if value is not None and value != ""}
    for name, value in fields.items():
        if type(value) is int and name in TEXT_FIELDS:
            fields[name] = str(value)
        elif type(value) is float and name in WHOLE_FIELDS and value.is_integer():
            fields[name] = int(value)
        elif type(value) is dict:
            fields[name] = {
                key: _tag_text(entry) if name == "tags" else entry
                for key, entry in value.items()
                if entry is not None
            }
    try:
        return msgspec.convert(fields, WireEvent)
    except msgspec.ValidationError as error:
        raise _explain(str(error), fields) from None


def _tag_text(value: object) -> object:
    return msgspec.json.encode(value).decode() if isinstance(value, int | float) else value


def _explain(message: str, fields: dict[str, Any]) -> Rejected:
    if missing := re.search(r"missing required field `(\w+)`", message):
        return Rejected(f"no {missing[1]}", "every event needs `ts` and `player`")
    if found := re.match(r"(.*) - at (?:`key` in )?`\$\.(\w+)", message, re.DOTALL):
        problem, name = found.groups()
        return Rejected(f"bad {name}", f"{problem[:200]}; the value is {fields[name]!r:.80}")
    return Rejected("invalid", message)
