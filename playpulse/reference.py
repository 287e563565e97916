"""`make docs`: the reference pages and JSON Schemas, written from the declarations."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import inspect

from schemas.event import MAX_ENTRIES, MAX_TEXT, SET_BY_ENGINE, TIME_FIELDS, Event
from schemas.event_parser import MAX_RECORD_BYTES
from schemas.fields import Declared, bare, declared_fields
from schemas.json_schema import alert_schema, event_schema
from schemas.settings.load import all_settings
from schemas.tables import all_tables
from schemas.views import all_views
from sinks.ddl import columns

FOLDER = Path(__file__).parent.parent / "docs" / "reference"
NOTICE = "<!-- Written by `make docs` from the declarations in schemas/. Edit those. -->\n"

_TYPE_NAMES: dict[type[inspect.Type], str] = {
    inspect.StrType: "text",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "true or false",
    inspect.DateTimeType: "time",
    inspect.DictType: "object",
    inspect.ListType: "list",
    inspect.VarTupleType: "list",
}

EVENTS = f"""# Events

An event is one JSON object: a Kafka record's value, or a line of a file. Only `ts` and `player`
are required, and unknown fields are ignored. [Mappings](../data/mappings.md) turn other shapes into
this one. [event.schema.json](event.schema.json) and [alert.schema.json](alert.schema.json) are
the JSON Schemas of events and of alerts.

```json
{{"id": "e-904", "ts": "2026-03-01T20:03:00Z", "server": "eu-1", "player": "c1207", "level": 9,
 "kind": "kill", "task": "marsh_troll", "outcome": "success", "xp": 40, "group_size": 2}}
```

`null` and `""` mean that a field is absent. In a text field an integer is taken as its digits; a
float is refused, since it may have lost some. A time written as text must carry its zone.

An event that breaks a rule on this page is a dead letter. So is one that is dated before 2000 or
over 5 minutes after its arrival. A `start` after `ts` or before 2000 is dropped, and so is an
`event`, `season`, `transaction_id` or `local_currency` that is neither text nor a number, and a
`local_amount` that is no number. A record may have
{MAX_RECORD_BYTES // 1024} KB, a text {MAX_TEXT:,} characters, and an object {MAX_ENTRIES} entries.
The `events.*` [settings](settings.md) limit the distinct servers, tasks, kinds and tags.
"""

SETTINGS = """# Settings

A later source overrides an earlier one: the defaults, a TOML file (`--config`, or
`PLAYPULSE_CONFIG`), the environment, `--set KEY=VALUE`, and last `--store` and `--broker`. A
setting's variable is its name in capitals: `churn.horizon_days` is `PLAYPULSE_CHURN_HORIZON_DAYS`.
`PLAYPULSE_<SETTING>_FILE` names a file that holds the value, for
[secrets](../running/security.md#secrets).
An unknown or ill-typed setting is refused by name, with exit status 2.

```toml
[churn]
horizon_days = 14

[money.rates]
JPY = 0.0065
```
"""

TABLES = """# Tables

A plain `SELECT` from these names gives one row for each key. Times are UTC, to the millisecond,
and what is undefined is NULL. Each name is a view of `NAME_data`, which is internal.
"""


def pages() -> dict[str, str]:
    return {
        "events.md": f"{NOTICE}{EVENTS}\n{_event_fields()}",
        "settings.md": f"{NOTICE}{SETTINGS}\n{_settings()}",
        "tables.md": f"{NOTICE}{TABLES}{_tables()}",
        "event.schema.json": json.dumps(event_schema(), indent=2, ensure_ascii=False) + "\n",
        "alert.schema.json": json.dumps(alert_schema(), indent=2, ensure_ascii=False) + "\n",
    }


def _event_fields() -> str:
    return _markdown(
        ("Field", "Type", "Default", "Meaning"),
        (
            (
                f"`{f.name}`",
                "time" if f.name in TIME_FIELDS else _type(f.type),
                _default(f),
                f.meaning,
            )
            for f in declared_fields(Event)
            if f.name not in SET_BY_ENGINE
        ),
    )


def _settings() -> str:
    rows = []
    for name, field in all_settings():
        kind = bare(field.type)
        entry = bare(kind.value_type) if isinstance(kind, inspect.DictType) else None
        if isinstance(entry, inspect.StructType):
            fields = all_settings(entry.cls, f"{name}.NAME.")
            rows += [(f"`{n}`", _type(f.type), _default(f), f.meaning) for n, f in fields]
        else:
            rows.append((f"`{name}`", _type(kind), _default(field), field.meaning))
    return _markdown(("Setting", "Type", "Default", "Meaning"), rows)


def _tables() -> str:
    text = ""
    for table in all_tables():
        summary = " ".join((table.row.__doc__ or "").split())
        text += f"\n## {table.name}\n\n{summary} Key: `{', '.join(table.view_key)}`.\n\n"
        shown = [column for column in columns(table) if column.name != "version"]
        if table.row is Event:
            text += "It has the [event's fields](events.md), `version` to order them, and:\n\n"
            shown = [column for column in shown if column.name in SET_BY_ENGINE]
        rows = [(f"`{column.name}`", f"`{column.type}`", column.meaning) for column in shown]
        text += _markdown(("Column", "Type", "Meaning"), rows)
    views = [(f"`{view.name}`", view.meaning) for view in sorted(all_views())]
    return f"{text}\n## Reports\n\n{_markdown(('View', 'Meaning'), views)}"


def _type(kind: inspect.Type) -> str:
    kind = bare(kind)
    if isinstance(kind, inspect.UnionType):
        return " or ".join(_type(t) for t in kind.types if not isinstance(t, inspect.NoneType))
    if isinstance(kind, inspect.LiteralType):
        return ", ".join(f"`{value}`" for value in kind.values)
    return _TYPE_NAMES.get(type(kind), "object")


def _default(field: Declared) -> str:
    if field.default is msgspec.NODEFAULT:
        return "required"
    if field.default in (None, "", (), {}):
        return ""
    return f"`{msgspec.json.format(msgspec.json.encode(field.default), indent=0).decode()}`"


def _markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "".join(
        "| " + " | ".join(c.replace("|", "\\|") for c in line) + " |\n" for line in lines
    )


if __name__ == "__main__":
    for file_name, content in pages().items():
        (FOLDER / file_name).write_text(content, encoding="utf-8")
