"""Times as people and exports write them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cached_property

from schemas.errors import SettingsError
from streams.mappings.numbers import Texts

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_PIECE = r"([0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_WRITTEN = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?"
    rf"{_PIECE}[-/.\s年]{{1,2}}{_PIECE}[-/.,\s月]{{1,2}}([0-9]{{1,4}})[.日]?"
    r"(?:(?:t|,?\s+(?:at\s)?)([0-9]{1,2})[:.]([0-9]{2})(?:[:.]([0-9]{2})(?:[.,]([0-9]+))?)?"
    r"\s*(?:([ap])\.?m\.?)?)?"
    r"\s*(z|utc|gmt)?(?:([+-])([0-9]{1,2}):?([0-9]{2})?)?(?:\s(?:utc|\(.*\)))?"
)
_NOT_AS_IN_ISO = re.compile(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}(?:\+|.[0-9]{2}(?::?[0-9]{2})?[.,])")
"""`fromisoformat` takes the .03 of 20.03 for part of a second, and a date's +08:00 for its time."""
MAX_TIME_TEXT = 100
_UNKNOWN = "not a time that playpulse knows: give the field a `format` in a mapping file"


class Times:
    """Reads one log's times. `03/04/2026` is settled by the log's other dates, or refused."""

    def __init__(self, log: str, order: str | None, texts: Texts | None) -> None:
        self._log = log
        self._stated = order
        self._texts = texts

    def read(self, text: str, zone: tzinfo) -> datetime:
        try:
            moment = None if _NOT_AS_IN_ISO.match(text) else datetime.fromisoformat(text)
        except ValueError:
            moment = None
        moment = moment or self._written(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=zone)

    def _written(self, text: str) -> datetime:
        if not (found := _match(text)):
            raise ValueError(_UNKNOWN)
        first, second, third, hour, minute, seconds, fraction, half, utc, sign, *offset = (
            found.groups("")
        )
        year, month, day = self._date(first, second, third)
        hours = int(hour or 0)
        if half:
            if hours > 12:
                raise ValueError("an hour over 12 cannot be AM or PM")
            hours = hours % 12 + 12 * (half == "p")
        zone = UTC if utc else None
        if sign:
            shift = timedelta(hours=int(offset[0]), minutes=int(offset[1] or 0))
            zone = timezone(shift if sign == "+" else -shift)
        micros = int(fraction[:6].ljust(6, "0"))
        return datetime(year, month, day, hours, int(minute or 0), int(seconds or 0), micros, zone)

    def _date(self, first: str, second: str, third: str) -> tuple[int, int, int]:
        if first.isalpha():
            order = "mdy"
        elif len(first) == 4 or (self._stated == "ymd" and len(third) < 4):
            order = "ymd"
        elif second.isalpha():
            order = "dmy"
        else:
            order = self._stated or self._order(int(first), int(second))
        pieces = dict(zip(order, (first, second, third), strict=True))
        year, month, day = pieces["y"], pieces["m"], pieces["d"]
        if len(year) not in (2, 4) or not day.isdigit():
            raise ValueError(_UNKNOWN)
        century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
        return (
            century + int(year),
            int(month) if month.isdigit() else _MONTHS.get(month, 0),
            int(day),
        )

    def _order(self, first: int, second: int) -> str:
        if self._texts is not None:
            return self._settled
        if first != second and max(first, second) <= 12:
            raise ValueError("day or month first? Set `date_order` under [input] in the mapping")
        return "mdy" if second > 12 else "dmy"

    @cached_property
    def _settled(self) -> str:
        proof: dict[str, str] = {}
        unclear = None
        for line, text in self._texts() if self._texts else ():
            found = _match(text)
            if not found or len(found[1]) > 2 or not (found[1] + found[2]).isdigit():
                continue
            first, second = int(found[1]), int(found[2])
            if 1 <= min(first, second) <= 12 < max(first, second) <= 31:
                proof.setdefault("dmy" if first > 12 else "mdy", f"{text} on line {line}")
            elif first != second and 1 <= first <= 12 and 1 <= second <= 12:
                unclear = unclear or f"{text} on line {line}"
        if len(proof) == 1 or not (proof or unclear):
            return next(iter(proof), "dmy")
        problem = (
            f"{proof['dmy']} has the day first, but {proof['mdy']} the month"
            if proof
            else f"{unclear} could have the day or the month first, and no other date settles it"
        )
        raise SettingsError(
            f'{self._log}: {problem}. Set date_order = "dmy" or date_order = "mdy" '
            "under [input] in a mapping file"
        )


def _match(text: str) -> re.Match[str] | None:
    return _WRITTEN.fullmatch(text.lower()) if len(text) <= MAX_TIME_TEXT else None
