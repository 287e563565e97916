"""Applying a mapping to the records of one log."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec

from schemas.errors import Rejected
from schemas.event import TIME_FIELDS
from schemas.event_parser import time_of
from schemas.mapping import Case, Mapping, Rule
from streams.mappings.cells import Cells, Reader, wire_time
from streams.mappings.columns import check_present, getter, native_fields
from streams.mappings.numbers import Numbers
from streams.mappings.paths import Getter, Values
from streams.mappings.rules import Test, converter, picker, tests
from streams.mappings.targets import sort_of
from streams.mappings.times import Times

Records = Callable[[], Iterator[tuple[int, Values]]]
"""Reads the log from its start: each record's line and values."""

_UNREADABLE = (ValueError, ArithmeticError, RecursionError)
_encode = msgspec.json.Encoder().encode


class Step(NamedTuple):
    field: str
    key: str
    """Within a field such as `tags`; else empty."""
    pick: Getter
    convert: Reader
    rule: Rule


class Mapper:
    """Turns records into JSON events. Making one checks the mapping against the log.

    A stream has no `records` to look ahead in, so an unclear date or number rejects its record.
    """

    def __init__(
        self,
        mapping: Mapping,
        log: str,
        columns: Sequence[str] | None,
        records: Records | None,
        commas_likely: bool = False,
    ) -> None:
        given = mapping.input
        if not mapping.fields:
            native = native_fields(columns)
            mapping = msgspec.structs.replace(
                mapping,
                fields={k: rule for k, rule in native.items() if k not in mapping.constants},
                input=msgspec.structs.replace(given, sparse=given.sparse or columns is None),
            )
        check_present(log, mapping, columns, lambda: (v for _, v in records()) if records else ())
        self._locate = partial(getter, log, columns, given.within)
        self._cells = Cells(
            Numbers(
                log, given.decimal, commas_likely, records and partial(self._texts, records, False)
            ),
            Times(log, given.date_order, records and partial(self._texts, records, True)),
            given.time_zone,
        )
        self._keep = tests(mapping.keep, self._locate)
        self._skip = tests(mapping.skip, self._locate)
        self._cases: list[tuple[list[Test], list[Step]]] = [
            (tests(case.when, self._locate), self._steps(mapping, case)) for case in mapping.cases
        ]
        self._otherwise = self._steps(mapping)

    def payload(self, values: Values) -> bytes | None:
        """The record's event; None if the mapping leaves it out. May raise Rejected."""
        event: dict[str, Any] = {}
        field, value = "record", None
        try:
            if (steps := self._steps_for(values)) is None:
                return None
            for field, key, pick, convert, rule in steps:
                value = None
                value = pick(values)
                if value is None and (value := rule.default) in (None, ""):
                    continue
                if (result := convert(value)) is None:
                    continue
                if key:
                    event.setdefault(field, {})[key] = result
                else:
                    event[field] = result
            field, value = "duration", event.get("duration")
            _finish_times(event)
            return _encode(event)
        except _UNREADABLE as error:
            problem = str(error)[:200] if isinstance(error, ValueError) else "out of range"
            shown = f"; the value is {value!r:.80}" if isinstance(value, str | float) else ""
            raise Rejected(f"bad {field}", problem + shown) from None

    def time_of(self, values: Values) -> int | None:
        """The time of a record that was rejected, if that much can be read."""
        with suppress(*_UNREADABLE):
            for step in self._steps_for(values) or ():
                if step.field == "ts" and (value := step.pick(values)) is not None:
                    return time_of(_encode({"ts": wire_time(step.convert(value) or 0)}))
        return None

    def _steps_for(self, values: Values) -> list[Step] | None:
        for test in self._keep:
            if not test(values):
                return None
        for test in self._skip:
            if test(values):
                return None
        for when, steps in self._cases:
            if all(test(values) for test in when):
                return steps
        return self._otherwise

    def _steps(self, *parts: Mapping | Case) -> list[Step]:
        rules: dict[str, Rule] = {}
        for part in parts:
            rules |= part.fields
            rules |= {target: Rule(default=value) for target, value in part.constants.items()}
        # Sorting puts a whole `tags` before `tags.build`, which adds to it.
        return [
            Step(
                *target.partition(".")[::2],
                picker(target, rule, self._locate),
                converter(target, rule, self._cells),
                rule,
            )
            for target, rule in sorted(rules.items())
        ]

    def _texts(self, records: Records, times: bool) -> Iterator[tuple[int, str]]:
        """What the whole log has in its times, or else in its numbers."""
        for line, values in records():
            with suppress(*_UNREADABLE):
                for step in self._steps_for(values) or ():
                    sort = sort_of(step.field)
                    numeric = step.rule.bands or sort in ("number", "whole", "duration")
                    wanted = sort == "time" and not step.rule.format if times else numeric
                    if wanted and isinstance(text := step.pick(values), str):
                        yield line, text


def _finish_times(event: dict[str, Any]) -> None:
    if "ts" not in event and "start" in event and "duration" in event:
        event["ts"] = event["start"] + round(event["duration"] * 1000)
    for name in TIME_FIELDS:
        if name in event:
            event[name] = wire_time(event[name])
