"""A server gives the values that ClickHouse itself writes for the embedded store."""

import pytest

from sinks.connection import StoreError
from sinks.store import open_store
from tests.cli import playpulse

EXPRESSIONS = r"""
10376.0; 0.1 + 0.2; -0.0; 1e15; 1e17 / 3; 1e20; 123456789012345678901.0; 1e21; 1e300; 1e-7; 5e-324
nan; inf; -inf; toFloat32(0.1); toFloat32(16777216); toFloat32(1e10 / 3); toFloat32(3.4e38)
toFloat32(1e-7); toFloat32(nan); toBFloat16(0.1); toBFloat16(3)
toDecimal32(5, 2); toDecimal64(-1.25, 3); toDecimal128('12345678901234567890.123456789', 9)
toDecimal256('1234567890123456789012345678901234567890', 5); toDecimal64('0.000001', 9)
toUInt64(18446744073709551615); toInt64(-9223372036854775808); toInt128(-1); true; NULL
toUInt256('115792089237316195423570985008687907853269984665640564039457584007913129639935')
toDate('2026-03-01'); toDate32('1900-01-01'); toDate32('2299-12-31'); toDateTime(0)
toDateTime(1793511000); toDateTime(1793514600); toDateTime(1772395380, 'Asia/Kolkata')
toDateTime64('2026-03-01 20:03:00.123456789', 9, 'Asia/Tokyo'); toDateTime64(1772395380, 0)
toDateTime64('1969-12-31 23:59:59.5', 1, 'UTC'); toDateTime64('2026-03-01 20:03:00', 6, 'UTC')
'12:30:05'::Time; '-100:00:01.250'::Time64(3); INTERVAL 3 DAY; INTERVAL 2 QUARTER
'a(,''b'::Enum8('a(,''b' = -1, 'c' = 2); 'x\ny = 1'::Enum16('x\ny = 1' = 300)
toUUID('61f0c404-5cb3-11e7-907b-a6006ad3dba0'); toIPv4('10.0.0.1'); toIPv6('::ffff:10.0.0.1')
toIPv6('2001:db8::1'); 'a\0龍'; unhex('61FFFE62C3'); toFixedString('ab', 4); toFixedString('', 1)
toLowCardinality('a'); toLowCardinality(toNullable('a')); toNullable(2.0); NULL::Nullable(Date)
[]; [NULL]; [1.0, NULL, nan]; [[toDate(1)], []]; tuple(); (1.0, 'a', [toFloat32(0.1)])
(toDateTime(1), toDateTime64(1, 3)); (1, 2)::Tuple(`a, (b` Float64, c Decimal(9, 2)); (1, 2)::Point
map(); map('a', 1.0); map(1.5, 2); map(true, 1); map(toDate(1), (1.0, map('b', toDecimal32(1, 1))))
map(toDateTime(5), [toUUID('61f0c404-5cb3-11e7-907b-a6006ad3dba0')]); [map('a', 1.0), map()]
map(toLowCardinality('a'), 2.0); [(1, true)]::Nested(a Float64, b Bool); [(1, 2)]::Ring
2::SimpleAggregateFunction(max, Float64); (1, NULL)
"""
QUERIES = [
    *(
        f"SELECT {each} AS x"
        for line in EXPRESSIONS.split("\n")
        if line
        for each in line.split(";")
    ),
    "SELECT number % 2 AS odd, sum(number / 2) FROM numbers(9) GROUP BY odd WITH TOTALS ORDER BY 1",
    "SELECT reinterpretAsFloat64(intHash64(number)), reinterpretAsFloat32(intHash32(number)), "
    "round(exp2(number / 25)), toFloat32(round(exp2(number / 25))) FROM numbers(2000)",
    "SELECT toFloat64(1) AS x WHERE 0",
]


@pytest.mark.parametrize("name", ["owner", "reader"])
def test_both_stores_give_the_same_values(store, url_for, name):
    open_store(url_for("owner")).close()
    with open_store(url_for(name)) as server:
        assert server.query("SELECT serverTimezone()").rows == [["America/New_York"]]
        pairs = ((sql, repr(server.query(sql)), repr(store.query(sql))) for sql in QUERIES)
        assert [pair for pair in pairs if pair[1] != pair[2]] == []
        for unreadable in ("1::Dynamic", "map((1, 'a'), 2)", "sumState(1)"):
            with pytest.raises(StoreError, match="toString"):
                server.query(f"SELECT {unreadable}")


@pytest.mark.slow
def test_query_prints_the_same_from_both(tmp_path, url_for):
    sql = "SELECT 10376.0 AS xp, toFloat32(0.1) AS share, map('a', 2.0) AS counts"
    expected = {
        "csv": 'xp,share,counts\n10376,0.1,"{""a"":2}"\n',
        "jsonl": '{"xp":10376,"share":0.1,"counts":{"a":2}}\n',
        "table": '   xp  share  counts\n-----  -----  -------\n10376    0.1  {"a":2}\n',
    }
    for location in (str(tmp_path / "store"), url_for("owner")):
        open_store(location).close()
        for form, text in expected.items():
            assert playpulse("query", sql, "--store", location, "--format", form).stdout == text
