"""The text that `playpulse inspect` prints."""

import tomllib
from collections.abc import Iterator, Sequence
from textwrap import indent
from zoneinfo import ZoneInfo

from playpulse.inspection.features import FEATURES
from playpulse.inspection.proposal import propose, wrapping_key
from playpulse.inspection.sample import Column, sample_columns
from playpulse.inspection.trial import Trial
from schemas.errors import SettingsError
from schemas.mapping import Mapping
from streams.logs.mapped import MappedLog, chunks_of
from streams.mappings.load import parse_mapping


class Inspection:
    """One log, tried with the user's mapping, with none, or else with a proposed one."""

    def __init__(self, log: MappedLog) -> None:
        self._source = log.open_source()
        self._columns = sample_columns(self._source)
        self._mapping = log.mapping
        if not log.mapping.fields and (key := wrapping_key(self._columns)):
            raise SettingsError(
                f"{log.name} seems to hold its records under {key!r}. Inspect it again with a "
                f'--mapping file that says input.records = "{key}"'
            )
        self.proposal = propose(self._columns, log.mapping.input)

    def report(self) -> Iterator[str]:
        yield f"{self._source.name}: {self._source.form}\n"
        yield from _column_lines(self._columns)
        try:
            if self._mapping.fields:
                trial = self._try(self._mapping)
            elif native := self._native():
                trial = native
                yield "\nIts columns are playpulse's own fields, so it needs no mapping."
            else:
                yield "\nProposed mapping (--save FILE writes it; replay with --mapping FILE)\n"
                yield indent(_printable(self.proposal.rstrip()), "  ")
                trial = self._try(parse_mapping(tomllib.loads(self.proposal), "the mapping"))
        except SettingsError as error:
            if self._mapping.fields:
                raise
            yield f"\nBefore it can be replayed: {error}"
            return
        yield from _trial_lines(trial, self._zone())

    def _zone(self) -> ZoneInfo:
        rule = self._mapping.fields.get("ts")
        return ZoneInfo((rule and rule.time_zone) or self._mapping.input.time_zone)

    def _try(self, mapping: Mapping) -> Trial:
        return Trial(chunks_of(self._source, mapping))

    def _native(self) -> Trial | None:
        if not {"ts", "player"} <= {column.path.lower() for column in self._columns}:
            return None
        trial = self._try(self._mapping)
        return trial if trial.players.total() > trial.rejects.total() else None


def _column_lines(columns: Sequence[Column]) -> Iterator[str]:
    width = min(max((len(column.path) for column in columns), default=0), 50) + 2
    yield f"  {'Column':{width + 6}}{'Holds':8}{'Filled':>6}{'Distinct':>10}  Commonest"
    for column in columns:
        examples = ", ".join(value for value, _ in column.values.most_common(3))
        shown = " ".join(examples.split())
        yield _printable(
            f"  {column.path:{width + 6}}{column.sort:8}{column.filled:6.0%}"
            f"{len(column.values):10,}  {shown[:45]}{'...' * (len(shown) > 45)}"
        )


def _trial_lines(trial: Trial, zone: ZoneInfo) -> Iterator[str]:
    events = trial.players.total()
    yield (
        f"\nOf the first {trial.read:,} records, {events:,} are events of {len(trial.players):,} "
        f"players, {trial.rejects.total():,} are rejected and {trial.skipped:,} skipped."
    )
    for cause, count in trial.rejects.most_common():
        yield _printable(f"  {count:,} like {trial.examples[cause]}")
    if events:
        busiest = (f"{p[:24]} ({n / events:.1%})" for p, n in trial.players.most_common(3))
        yield _printable(f"Busiest players: {', '.join(busiest)}")
    if trial.only_midnights(zone):
        yield (
            "Warning: every `ts` is midnight, so a player's day will be one session. If another "
            'column has the time of day, write ts = { join = ["DATE", "TIME"] }'
        )
    yield "\nWill feed"
    yield from (f"  {feature.name}" for feature in FEATURES if feature.name in trial.fed)
    if unfed := [feature for feature in FEATURES if feature.name not in trial.fed]:
        yield "\nWon't feed, to judge by those records"
        yield from (f"  {feature.name}: needs {feature.needs}" for feature in unfed)


def _printable(text: str) -> str:
    """A log's text must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)
