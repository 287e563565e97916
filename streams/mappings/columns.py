"""Matching the names in a mapping with the columns that a log has."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

from schemas.errors import SettingsError
from schemas.mapping import Case, Mapping, Rule
from streams.mappings.paths import NOWHERE, Getter, Values, find, leaves, loosely, matching, splits
from streams.mappings.targets import KEYED, PLAIN

_MOST_LISTED = 60


def native_fields(columns: Sequence[str] | None) -> dict[str, Rule]:
    """The rules for a log whose columns are named like the event's fields."""
    names = [*PLAIN, *KEYED]
    if columns is None:
        return {name: Rule(from_=[name]) for name in names}
    fields = {name: Rule(from_=[name]) for name in names if matching(name, columns)}
    for column in columns:
        field, _, key = column.partition(".")
        if loosely(field) in KEYED and key:
            fields[f"{loosely(field)}.{key.strip().lower()}"] = Rule(from_=[column])
    if "ts" not in fields and not {"start", "duration"} <= fields.keys():
        fields["ts"] = Rule(from_=["end" if matching("end", columns) else "ts"])
    return fields | {"player": Rule(from_=["player"])}


def paths_named(mapping: Mapping) -> list[str]:
    """The names by which a header can be recognised."""
    named = [path for choices in _needs(mapping, everything=True) for path in choices]
    return named if mapping.fields else [*named, *PLAIN]


def _needs(mapping: Mapping, everything: bool) -> Iterator[list[str]]:
    """Lists of paths, of each of which the log must have one."""
    parts: list[Mapping | Case] = [mapping, *mapping.cases] if everything else [mapping]
    required = ("player", "ts" if "ts" in mapping.fields else "start")
    for part in parts:
        for target, rule in part.fields.items():
            if everything or target in required:
                yield from [rule.from_] if rule.from_ else ([path] for path in rule.join or ())
    if everything:
        for condition in (mapping.keep, mapping.skip, *(case.when for case in mapping.cases)):
            yield from ([path] for path in condition)


def getter(log: str, columns: Sequence[str] | None, within: str | None, path: str) -> Getter:
    """Reads the path from a record, giving NOWHERE if the record lacks it."""
    outer = _getter(log, columns, path)
    if within is None:
        return outer
    inner = _getter(log, columns, f"{within}.{path}")
    return lambda values: inner(values) if (value := outer(values)) is NOWHERE else value


def _getter(log: str, columns: Sequence[str] | None, path: str) -> Getter:
    if columns is None:
        return lambda values: find(values, path)
    for key, rest in splits(path):
        if len(found := matching(key, columns)) > 1:
            raise SettingsError(
                f"{log} has {len(found)} columns named like {key!r}: rename all but one"
            )
        if found:
            return _inside(found[0], rest) if rest else itemgetter(found[0])
    return lambda values: NOWHERE


def _inside(column: str, path: str) -> Getter:
    return lambda values: find(values[column], path)


def check_present(
    log: str, mapping: Mapping, columns: Sequence[str] | None, records: Iterable[Values]
) -> None:
    """Refuse a mapping that names what no record has. It reads only as far as it must."""
    needs = list(_needs(mapping, everything=not mapping.input.sparse))
    within = mapping.input.within
    getters = {path: getter(log, columns, within, path) for choices in needs for path in choices}
    if columns is not None and not (within and _has_root(within, columns)):
        absent = [c for c in needs if not any(_has_root(path, columns) for path in c)]
        if absent:
            raise _absent(log, absent, list(columns))
        needs = [c for c in needs if not any(matching(path, columns) for path in c)]
        if not needs:
            return
    seen: dict[str, None] = {}
    for number, values in enumerate(records):
        needs = [c for c in needs if all(getters[path](values) is NOWHERE for path in c)]
        if not needs:
            return
        if number < 100:
            seen.update(dict.fromkeys(path for path, _ in leaves(values)))
    if seen:
        raise _absent(log, needs, list(seen))


def _has_root(path: str, columns: Sequence[str]) -> bool:
    return any(matching(key, columns) for key, _ in splits(path))


def _absent(log: str, needs: list[list[str]], found: list[str]) -> SettingsError:
    names = ", ".join(dict.fromkeys(" or ".join(map(repr, choices)) for choices in needs))
    listed = [name[:60] for name in found[:_MOST_LISTED] if name]
    close = difflib.get_close_matches(needs[0][0], listed, 1)
    return SettingsError(
        f"{log} has no column {names}{''.join(f' (is it {name!r}?)' for name in close)}. "
        f"Its columns are: {', '.join(map(repr, listed))}{', ...' * (len(found) > _MOST_LISTED)}. "
        "Name the right ones in a --mapping file; `playpulse inspect` proposes one"
    )
