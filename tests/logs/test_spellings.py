"""Times, numbers, ids and absent values in the cells of a table."""

import pytest

from schemas.errors import SettingsError
from tests.logs.reading import at

T = "2026-03-01T20:03:00Z"


def times(*texts):
    return "player\tts\n" + "".join(f"p\t{text}\n" for text in texts)


def numbers(*texts, delimiter=";"):
    rows = "".join(f'{T}|p|"{text}"\n' for text in texts)
    return f"ts|player|xp\n{rows}".replace("|", delimiter)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-21T20:03:00Z",
        "2026-03-21t20:03:00z",
        "2026-03-21 20:03",
        "2026-03-21 20:03:00 UTC",
        "2026-03-21T20:03:00.0000000Z",
        "2026-03-22 04:03:00+08",
        "2026-03-21 15:03:00 -0500",
        "2026/3/21 20:03",
        "2026-03-21 20.03",
        "2026-03-21 20.03.00",
        "2026-03-21T22.03+02:00",
        "21.03.2026 20:03:00",
        "21-03-26 20:03",
        "3/21/2026 8:03:00 PM",
        "3/21/26, 8:03\u202fpm",
        "21-Mar-26 20:03",
        "March 21st, 2026 8:03 p.m.",
        "Sat, 21 Mar 2026 20:03:00 GMT",
        "Sat Mar 21 2026 21:03:00 GMT+0100 (Central European Time)",
        "2026年3月21日 20:03",
        "20260321200300",
        "1774123380",
        "1774123380.0",
        "1774123380000",
        "1,774,123,380,000",
        "1774123380000000000",
        "1.77412338e+09",
    ],
)
def test_spellings_of_one_time(read, text):
    assert read(times(text)).column("ts") == [at("2026-03-21T20:03")]


def test_a_spreadsheets_day_numbers_are_read_only_when_the_mapping_says_so(read):
    log = times("46102.8354166667")
    assert 'unit = "spreadsheet"' in read(log).rejects[0].detail
    mapping = 'fields = { player = "player", ts = { from = "ts", unit = "spreadsheet" } }'
    assert read(log, mapping).column("ts") == [at("2026-03-21T20:03")]


def test_midnight_noon_and_bare_dates(read):
    result = read(times("3/21/2026 12:00 AM", "3/21/2026 12:00 PM", "2026-03-21", "20260321"))
    assert [ts - at("2026-03-21T00:00") for ts in result.column("ts")] == [0, 43_200_000, 0, 0]


@pytest.mark.parametrize(
    "text",
    [
        "soon",
        "2026-02-30",
        "21/3/2026 13:00 PM",
        "2026-03-21 20:03 CST",
        "1.77412E+12",
        "1.774123E+12",
        "1.7741234E+09",
        "1.77412e+09",
    ],
)
def test_a_time_that_cannot_be_known_is_a_dead_letter(read, text):
    result = read(times(text, T))
    assert (result.causes, len(result.events)) == ([(2, "bad ts")], 1)
    assert text in result.rejects[0].detail


@pytest.mark.parametrize("text", ["0", "1970-01-21T12:48:43Z", "1971-06-01", "9999-12-31"])
def test_a_time_far_off_is_not_mistaken_for_another_unit(read, text):
    assert read(times(text)).causes == [(2, "time out of range")]


@pytest.mark.parametrize(("proof", "first"), [("13/04/2026", "04-03"), ("04/13/2026", "03-04")])
def test_the_last_row_can_settle_day_and_month(read, proof, first):
    result = read(times(*["03/04/2026"] * 9_000, proof))
    assert result.events[0].ts == at(f"2026-{first}T00:00")


def test_another_column_can_settle_them(read):
    result = read("player,start,ts\np,28/02/2026,01/03/2026\n")
    assert result.column("ts") == [at("2026-03-01T00:00")]


@pytest.mark.parametrize("dates", [["03/04/2026"], ["03.04.2026"], ["13/04/2026", "04/13/2026"]])
def test_day_and_month_are_never_guessed(read, dates):
    with pytest.raises(SettingsError, match=rf"{dates[0]} on line 2 .*date_order"):
        read(times(*dates))


def test_dates_that_are_the_same_in_either_order_need_no_setting(read):
    assert read(times("01/01/08 00:02:04")).column("ts") == [at("2008-01-01T00:02:04")]


@pytest.mark.parametrize(
    ("order", "date"), [("dmy", "2005-04-03"), ("mdy", "2005-03-04"), ("ymd", "2003-04-05")]
)
def test_a_stated_order(read, order, date):
    result = read(times("03/04/05"), f'input.date_order = "{order}"')
    assert result.column("ts") == [at(f"{date}T00:00")]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1.234,5", "-2"], [1234.5, -2]),
        (["1'234.5", "\u22122", "+3", "1e3", ".5"], [1234.5, -2, 3, 1000, 0.5]),
        (["(1.5)", "2-", "\uff11\uff12\uff0e\uff15"], [-1.5, -2, 12.5]),
        (["12,34,567"], [1234567]),
        (["NA", "null", "#N/A", "-", "NaN", "\\N", ""], [None] * 7),
    ],
)
def test_numbers(read, texts, values):
    assert read(numbers(*texts)).column("xp") == values


@pytest.mark.parametrize("texts", [["1,234"], ["1.234"], ["1,234", "0,5", "0.5"]])
def test_thousands_and_fractions_are_never_guessed(read, texts):
    with pytest.raises(SettingsError, match=rf"{texts[0]} on line 2 .*decimal ="):
        read(numbers(*texts))


def test_a_point_is_decimal_in_a_file_of_commas_or_where_stated(read):
    assert read(numbers("1.234", delimiter=",")).column("xp") == [1.234]
    assert read(numbers("1.234"), 'input.decimal = ","').column("xp") == [1234]


@pytest.mark.parametrize("text", ["many", "1,2,3", "1_000", "inf", "1e999", ".", "9" * 5000])
def test_what_is_no_number_is_a_dead_letter(read, text):
    assert read(numbers(text)).causes == [(2, "bad xp")]


def test_an_id_is_one_player_with_every_digit_as_number_or_text(read):
    log = '{"t": 1772395380, "u": 76561198122624102}\n{"t": 1772395380, "u": "76561198122624102"}\n'
    result = read(
        log + '{"t": 1772395380, "u": 7.656119812262410e16}', 'fields = { ts = "t", player = "u" }'
    )
    assert result.column("player") == ["76561198122624102"] * 2
    assert result.causes == [(3, "bad player")]


def test_an_id_that_a_spreadsheet_rounded_is_a_dead_letter(read):
    result = read(f"ts;player\n{T};7.65612E+16\n{T};7,65612E+16\n{T};12e34\n")
    assert result.column("player") == ["12e34"]
    assert ["spreadsheet" in reject.detail for reject in result.rejects] == [True, True]


def test_na_is_a_place_as_a_server_or_tag_and_nothing_elsewhere(read):
    (event,) = read(f"ts,player,server,tags.country,group,level\n{T},p,NA,NA,NA,NA\n").events
    assert (event.server, event.tags, event.group, event.level) == (
        "NA",
        {"country": "NA"},
        None,
        None,
    )


def test_cells_take_their_fields_types(read):
    (event,) = read(
        "End,Player,Type,Level,Outcome,Group Size,duration,tags.Build,counts\n"
        f'{T},007,Task,16.0,SUCCESS,3,1:02:03,1.10,"{{""deaths"": 2}}"\n'
    ).events
    assert (event.player, event.level, event.outcome, event.group_size) == ("007", 16, "success", 3)
    assert (event.duration, event.tags, event.counts) == (3723, {"build": "1.10"}, {"deaths": 2})


def test_an_id_with_a_fraction_of_zero_is_the_integer(read):
    ids = ["1001", "1001.0", "1001.000000000", "1001.10", "9007199254740992.0"]
    result = read("ts,player,account,guild\n" + "".join(f"{T},{i},{i},{i}\n" for i in ids))
    for field in ("player", "account", "guild"):
        assert result.column(field) == ["1001", "1001", "1001", "1001.10"]
    assert result.causes == [(6, "bad account")]


def test_filters_and_value_tables_know_such_an_integer_too(read):
    mapping = (
        'skip.player = 7\n[fields]\nts = "ts"\nplayer = "player"\n'
        'outcome = { from = "won", values = { 1 = "success" } }'
    )
    result = read(f"ts,player,won\n{T},7.0,1.0\n{T},70,1.0\n", mapping)
    assert [(e.player, e.outcome) for e in result.events] == [("70", "success")]


def test_an_offset_after_a_bare_date_is_no_time_of_day(read):
    assert read(times("2026-03-21+08:00")).column("ts") == [at("2026-03-20T16:00")]


@pytest.mark.parametrize("cells", ["21.03.2026 20:03\tx", f"{T}\t4,99"])
def test_a_point_is_unclear_in_a_continental_file_of_tabs(read, cells):
    with pytest.raises(SettingsError, match=r"1.250 on line 2 .*decimal ="):
        read(f"player\txp\tts\tother\np\t1.250\t{cells}\n")
    assert read(numbers("1.250", delimiter="\t")).column("xp") == [1.25]
