"""Finding a mapping file or a preset, and checking it before any log is read."""

import codecs
import difflib
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from schemas.errors import Rejected, SettingsError
from schemas.event_parser import parse_event
from schemas.mapping import Case, Input, Mapping, Rule, Value
from schemas.toml_file import read_toml
from streams.mappings.targets import KEYED, PLAIN, sort_of

PRESETS = Path(__file__).parent / "presets"
_KEYS = [f.encode_name for s in (Mapping, Input, Case, Rule) for f in msgspec.structs.fields(s)]


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


class MappingFile:
    """A mapping, and the others to which its `[files]` hands some logs."""

    def __init__(self, name: str) -> None:
        path = _find(name, Path())
        self._own = parse_mapping(read_toml(path), name)
        self._others = {
            pattern: parse_mapping(read_toml(_find(other, path.parent)), other)
            for pattern, other in self._own.files.items()
        }
        if any(other.files for other in self._others.values()):
            raise SettingsError(f"{name}: a mapping named under [files] cannot have [files] itself")

    def for_log(self, name: str) -> Mapping:
        for pattern, mapping in self._others.items():
            if fnmatch(name if "/" in pattern else Path(name).name, pattern):
                return mapping
        return self._own


def _find(name: str, folder: Path) -> Path:
    if name.lower() in preset_names() and not (folder / name).is_file():
        return PRESETS / f"{name.lower()}.toml"
    if not re.search(r"[./\\]", name) and not (folder / name).exists():
        presets = ", ".join(preset_names())
        raise SettingsError(f"{name} is neither a mapping file nor a preset: {presets}")
    return folder / name


def parse_mapping(document: dict[str, Any], name: str) -> Mapping:
    """The mapping that a TOML document spells, or SettingsError."""
    try:
        mapping = msgspec.convert(_in_full(document), Mapping)
        _check_input(mapping.input)
        parts: list[Mapping | Case] = [mapping, *mapping.cases]
        for part in parts:
            for target, rule in part.fields.items():
                _check_rule(target, rule)
            for target, value in part.constants.items():
                _check_constant(target, value)
                if target in part.fields:
                    raise ValueError(f"{target} is under both [fields] and [constants]")
        _check_required(mapping)
    except (ValueError, msgspec.ValidationError) as error:
        raise SettingsError(f"{name}: {_plainly(error)}") from None
    return mapping


def _plainly(error: Exception) -> str:
    problem, _, place = str(error).partition(" - at ")
    if unknown := re.match(r"Object contains unknown field `(.*)`", problem):
        problem = f"unknown key {unknown[1]}{_hint(unknown[1], _KEYS)}"
        if unknown[1] in PLAIN and not place:
            problem = f"{unknown[1]} belongs under [fields]"
    elif place == "`$.version`":
        problem = "this playpulse reads mappings of version 1"
    return f"{place.strip('`$.')}: {problem}" if place else problem


def _in_full(document: Any) -> Any:
    """Expand the short spellings: a column for a rule, one value for a list, `end` for `ts`."""
    if not isinstance(document, dict):
        return document
    full = dict(document)
    for key, entries in document.items():
        if key == "cases" and isinstance(entries, list):
            full[key] = [_in_full(case) for case in entries]
        elif key in ("keep", "skip", "when") and isinstance(entries, dict):
            full[key] = {path: _listed(values) for path, values in _dotted(entries)}
        elif key == "constants" and isinstance(entries, dict):
            full[key] = dict(_dotted(entries))
        elif key == "fields" and isinstance(entries, dict):
            if "end" in entries and "ts" in entries:
                raise ValueError("`end` is another name for `ts`: give one of them")
            full[key] = {target: _rule(target, rule) for target, rule in _targets(entries)}
    return full


def _dotted(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and prefix.count(".") < 32:
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _targets(fields: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for target, rule in fields.items():
        if target in KEYED and isinstance(rule, dict):
            yield from ((f"{target}.{key}", inner) for key, inner in rule.items())
        else:
            yield "ts" if target == "end" else target, rule


def _rule(target: str, spelled: Any) -> Rule:
    rule = dict(spelled) if isinstance(spelled, dict) else {"from": spelled}
    if "from" in rule:
        rule["from"] = _listed(rule["from"])
    try:
        return msgspec.convert(rule, Rule)
    except msgspec.ValidationError as error:
        raise ValueError(f"field {target}: {_plainly(error)}") from None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _check_input(given: Input) -> None:
    _check_zone(given.time_zone)
    if given.table and given.query:
        raise ValueError("[input] takes `table` or `query`, not both")
    try:
        codecs.getincrementaldecoder(given.encoding or "utf-8")
        b"text".decode(given.encoding or "utf-8", "replace")
    except (LookupError, ValueError):
        raise ValueError(f"unknown encoding {given.encoding!r}; try utf-8 or cp1252") from None


def _check_zone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError, TypeError, RecursionError):
        raise ValueError(f"unknown time zone {name!r}; use a name like Asia/Shanghai") from None


def _check_target(target: str) -> None:
    if sort_of(target) is None:
        raise ValueError(f"{target} is not an event field{_hint(target, [*PLAIN, *KEYED])}")


def _check_rule(target: str, rule: Rule) -> None:
    _check_target(target)
    sort = sort_of(target)
    numeric = sort in ("number", "whole", "duration")
    faults = {
        "give either `from` or `join`": (rule.from_ is None) == (rule.join is None),
        "`separator` goes with `join`": rule.separator is not None and not rule.join,
        "`split` and `part` go together": (rule.split is None) != (rule.part is None),
        "`part` counts from 1, or back from -1": rule.part == 0,
        "`bands` must rise": rule.bands is not None and rule.bands != sorted(set(rule.bands)),
        "`scale` and `round` are for numbers": (rule.scale or rule.round) and not numeric,
        "`unit` is for times and durations": rule.unit and sort not in ("time", "duration"),
        "`format` and `time_zone` are for times": (rule.format or rule.time_zone)
        and sort != "time",
    }
    for fault, found in faults.items():
        if found:
            raise ValueError(f"field {target}: {fault}")
    if rule.time_zone is not None:
        _check_zone(rule.time_zone)
    if sort == "word":
        for value in (*rule.values.values(), rule.default):
            if value is not None:
                _check_constant(target, value)


def _check_constant(target: str, value: Value) -> None:
    _check_target(target)
    field, _, key = target.partition(".")
    event = {"ts": "2199-01-01T00:00:00Z", "player": "p", field: {key: value} if key else value}
    try:
        parse_event(msgspec.json.encode(event))
    except Rejected as error:
        raise ValueError(f"{value!r:.80} cannot be the value of {target}: {error}") from None


def _check_required(mapping: Mapping) -> None:
    parts: list[Mapping | Case] = [mapping, *mapping.cases]
    given = {target for part in parts for target in (*part.fields, *part.constants)}
    if mapping.fields and "player" not in given:
        raise ValueError('[fields] must say which column is the player: player = "COLUMN"')
    if mapping.fields and "ts" not in given and not {"start", "duration"} <= given:
        raise ValueError("[fields] must give the time: `ts`, or `start` and `duration`")


def _hint(name: str, known: list[str]) -> str:
    return "".join(
        f"; did you mean {k}?" for k in difflib.get_close_matches(name.lower(), known, 1)
    )
