"""Expected values are the rows' own, read back by ClickHouse."""

import math
import random
from datetime import datetime

import msgspec
import pytest
from msgspec import inspect

from schemas.fields import bare, declared_fields
from schemas.table import Row
from schemas.tables import all_tables
from sinks import background
from sinks.background import BackgroundInserts
from sinks.ddl import columns, data_table

TEXTS = ["", "a", "龍\0\n'\\", "x" * 127, "y" * 128, "é" * 9_000]


def any_value(kind, chance):
    match kind := bare(kind):
        case inspect.UnionType():
            return any_value(chance.choice(kind.types), chance)
        case inspect.ListType() | inspect.VarTupleType():
            return [any_value(kind.item_type, chance) for _ in range(chance.randrange(3))]
        case inspect.DictType():
            keys = chance.sample(TEXTS, chance.randrange(3))
            return {key: any_value(kind.value_type, chance) for key in keys}
        case inspect.Metadata():
            return any_value(kind.type, chance)
        case inspect.LiteralType():
            return chance.choice(kind.values)
    return chance.choice(
        {
            inspect.NoneType: [None],
            inspect.BoolType: [False, True],
            inspect.IntType: [0, 1, 1_772_395_380_123],
            inspect.FloatType: [0.0, -113.0, 0.1 + 0.2, 1e-300, 7],
            inspect.StrType: TEXTS,
            inspect.BytesType: [b"", b"raw" * 50],
        }[type(kind)]
    )


def as_given(value, column):
    if column.base64:
        return msgspec.convert(value, bytes)
    if "DateTime" in column.type and value is not None:
        return round(datetime.fromisoformat(value).timestamp() * 1000)
    return value


@pytest.mark.slow
def test_rows_of_every_table_come_back_as_they_went_in(either, monkeypatch):
    monkeypatch.setattr(background, "INSERT_BYTES", 200_000)
    monkeypatch.setattr(background, "ROWS_BETWEEN_LOOKS", 1)
    either._connection.configure({"optimize_on_insert": 0})
    chance = random.Random(1)
    for table in all_tables():
        name, declared = data_table(table), columns(table)
        either.execute(f"SYSTEM STOP MERGES {name}")
        fields = dict(zip(table.row.__struct_fields__, declared_fields(table.row), strict=True))
        rows = [
            table.row(**{name: any_value(field.type, chance) for name, field in fields.items()})
            for _ in range(30)
        ]
        for version, row in enumerate(rows):
            row.version = version
        with BackgroundInserts(either) as inserts:
            for batch in (rows[:1], [], rows[1:20], rows[20:]):
                inserts.gather({table.row: batch})
            inserts.flush()
        stored = either.query(f"SELECT * FROM {name} ORDER BY version").dicts()
        for row, found in zip(rows, stored, strict=True):
            for column, value in zip(declared, msgspec.structs.astuple(row), strict=True):
                if value is None and column.type.startswith(("Map", "Array")):
                    value = {} if column.type.startswith("Map") else []
                assert as_given(found[column.name], column) == value, (name, column.name)


class Odd(Row):
    whole: int
    number: float
    maybe: float | None
    text: str
    numbers: dict[str, float]


def test_values_that_a_column_cannot_hold_and_a_table_of_another_shape(either):
    either.execute(
        "CREATE TABLE odd (added Int64 DEFAULT 5, numbers Map(LowCardinality(String), Float64), "
        "text String, maybe Nullable(Float64), number Float64, whole Int64) ENGINE = Memory"
    )
    rows = [
        Odd(2**63, math.nan, math.inf, "caf\udce9", {"a": -math.inf, "b": 2}),
        Odd(-(2**70), 3, math.nan, "", {}),
        Odd(4.0, True, 1, "", {"b": math.nan}),
    ]
    either.insert_into("odd", Odd, rows)
    assert either.query("SELECT *, isNull(maybe) FROM odd").rows == [
        [5, {"a": 0, "b": 2}, "caf\\udce9", None, 0, 2**63 - 1, 1],
        [5, {}, "", None, 3, -(2**63), 1],
        [5, {"b": 0}, "", 1, 1, 4, 0],
    ]


class Worded(Row):
    words: dict[str, int]


def test_a_column_of_few_values_may_have_many(either):
    either.execute("CREATE TABLE worded (words Map(LowCardinality(String), Int64)) ENGINE = Memory")
    either.insert_into("worded", Worded, [Worded({str(n): n}) for n in range(70_000)])
    right = "SELECT countIf(toInt64(words.keys[1]) = words.values[1]), uniqExact(words) FROM worded"
    assert either.query(right).rows == [[70_000, 70_000]]
