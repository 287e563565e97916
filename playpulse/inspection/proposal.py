"""A first mapping for a log, from its columns' names and values."""

import json
import re
from collections.abc import Sequence

import msgspec

from playpulse.inspection.clocks import with_dates_joined
from playpulse.inspection.sample import Column
from schemas.mapping import Input
from streams.mappings.paths import loosely
from streams.mappings.targets import KEYED, PLAIN

# Besides its own name, what studios call each field; the likeliest first.
_NAMES = {
    "player": "player_id character_id char_id character char user_id pid uid gamer gamertag "
    "steam_id avatar avatar_id user username player_name distinct_id account_id device_id",
    "start": "start_time session_start started_at start_ts started login_time login begin",
    "ts": "end end_time session_end ended_at end_ts finished_at logout_time logout timestamp "
    "event_time event_timestamp event_ts time datetime occurred_at created_at date",
    "duration": "duration_s duration_seconds duration_ms duration_minutes duration_min seconds "
    "minutes length session_length playtime time_played time_spent seconds_played minutes_played "
    "mins_played hours_played playtime_seconds playtime_minutes playtime_hours session_duration "
    "session_seconds session_minutes duration_sec duration_hours hours elapsed",
    "id": "event_uuid event_id uuid insert_id",
    "server": "server_id server_name realm world shard",
    "account": "account_id",
    "name": "character_name player_name nickname display_name",
    "class": "char_class character_class player_class hero hero_id champion profession",
    "guild": "guild_id guild_name clan clan_id",
    "zone": "map area location",
    "created": "install_time install_date signup_date registered_at",
    "level": "player_level char_level character_level user_level lvl",
    "kind": "task_type activity activity_type",
    "task": "quest quest_id mission encounter boss dungeon stage level_name mode game_mode variant",
    "outcome": "result win won success victory status",
    "xp": "xp_gained exp exp_gained experience_gained",
    "xp_total": "total_xp total_experience experience",
    "challenge": "difficulty monster_level enemy_level",
    "group": "group_id party party_id team_id team squad squad_id raid raid_id",
    "group_size": "party_size team_size squad_size",
    "amount": "price revenue",
    "item": "item_id product product_id sku",
    "tags.build": "build app_version client_version version",
    "tags.platform": "platform os",
    "tags.country": "country country_code",
    "counts.deaths": "deaths",
    "counts.kills": "kills",
}
_OUTCOMES = {
    "success": "success win won victory true 1 yes complete completed cleared",
    "failure": "failure fail failed loss lose lost defeat false 0 no death died",
    "draw": "draw tie",
}
_PRESETS = {
    "gameanalytics": ("category", "user_id", "client_ts"),
    "gameanalytics-warehouse": ("event_client_ts",),
    "playfab-v2": ("Entity.Id", "FullName.Name"),
    "playfab": ("EntityId", "EventName"),
    "ga4": ("user_pseudo_id", "event_timestamp"),
    "unity": ("userID", "eventUUID"),
    "aws": ("event_id", "event_timestamp", "application_id"),
}


def propose(columns: Sequence[Column], given: Input) -> str:
    """The text of a mapping file. What needs the user's judgement has a comment."""
    stated = msgspec.structs.asdict(given).items() - msgspec.structs.asdict(Input()).items()
    kept = "".join(f"input.{key} = {_quoted(value)}\n" for key, value in sorted(stated))
    return kept + _rules(columns)


def wrapping_key(columns: Sequence[Column]) -> str | None:
    """The key of the array that holds the real records, if the log is one object around them."""
    player = _choose(columns).get("player")
    if player is None or any(column.values.total() > 1 for column in columns):
        return None
    found = re.search(r"([^.]+)\.1\.", player.path)
    return found[1] if found else None


def _rules(columns: Sequence[Column]) -> str:
    chosen = _choose(columns)
    if preset := _preset(columns):
        own = f"\n[fields]\n{_player(chosen)}\n" if preset == "aws" else ""
        return f'extends = "{preset}"\n{own}'
    lines = ["[fields]", _player(chosen)]
    if "ts" not in chosen and "start" not in chosen:
        lines.append("# ts = ...  Name the column that says when it happened.")
    for target, column in chosen.items():
        if target != "player":
            lines.append(f"{target} = {_rule(target, column, columns)}")
    if "type" not in chosen:
        lines += _type(chosen)
    return "\n".join(lines) + "\n"


def _preset(columns: Sequence[Column]) -> str | None:
    paths = ["." + loosely(column.path) for column in columns]
    for preset, marks in _PRESETS.items():
        if all(any(path.endswith("." + loosely(mark)) for path in paths) for mark in marks):
            return preset
    return None


def _choose(columns: Sequence[Column]) -> dict[str, Column]:
    free = {column.path: column for column in with_dates_joined(columns) if column.values}
    chosen = {}
    for target in dict.fromkeys([*_NAMES, *PLAIN]):
        names = [loosely(name) for name in (target, *_NAMES.get(target, "").split())]
        fitting = [
            (names.index(name), column.path)
            for column in free.values()
            for name in (loosely(column.path), loosely(column.path.rpartition(".")[2]))
            if name in names and _fits(target, column)
        ]
        if fitting:
            chosen[target] = free.pop(min(fitting)[1])
    for path, column in list(free.items()):
        if path.partition(".")[0] in KEYED and re.fullmatch(r"\w+\.\w+", path, re.ASCII):
            chosen.setdefault(path, column)
        elif column.sort == "time" and not chosen.keys() & {"ts", "start"}:
            chosen["ts"] = column
    if "start" in chosen and not chosen.keys() & {"ts", "duration"}:
        chosen["ts"] = chosen.pop("start")
    return chosen


def _fits(target: str, column: Column) -> bool:
    sort = PLAIN.get(target) or KEYED[target.partition(".")[0]]
    if target == "id":
        # Many exports call the event's name its id; taken as one, it would drop most events.
        return len(column.values) > 0.95 * column.values.total()
    if target == "outcome":
        return all(_outcome(value) for value in column.values)
    if target == "type":
        return bool(column.values.keys() & {"task", "presence", "snapshot", "survey"})
    if target == "role":
        return column.values.keys() <= {"mentor", "apprentice"}
    if sort == "time":
        return column.sort == "time"
    return sort in ("text", "duration") or column.sort != "text"


def _outcome(value: str) -> str | None:
    return next((name for name, words in _OUTCOMES.items() if value.lower() in words.split()), None)


def _player(chosen: dict[str, Column]) -> str:
    if "player" in chosen:
        return f"player = {_quoted(chosen['player'].path)}"
    return "# player = ...  Name the column that says whose record it is."


def _rule(target: str, column: Column, columns: Sequence[Column]) -> str:
    path, name = _quoted(column.path), loosely(column.path)
    if column.date:
        return f"{{ join = [{_quoted(column.date)}, {path}] }}"
    if target == "outcome" and not column.values.keys() <= _OUTCOMES.keys():
        table = ", ".join(f'{_quoted(v)} = "{_outcome(v)}"' for v in sorted(column.values))
        return f"{{ from = {path}, values = {{ {table} }} }}"
    if target == "duration":
        long = all(v.isdecimal() and int(v) > 43_200 for v, _ in column.values.most_common(9))
        unit = "min" if "min" in name else "ms" if name.endswith("ms") or long else "s"
        unit = "h" if "hour" in name else unit
        return f'{{ from = {path}, unit = "{unit}" }} # check the unit'
    if target == "group" and "team" in name:
        for match in columns:
            if loosely(match.path) in ("match", "matchid", "gameid"):
                return f"{{ join = [{_quoted(match.path)}, {path}] }}"
    if target == "xp_total":
        return f"{path} # if these are the points gained, write xp instead, and drop the type"
    return path


def _type(chosen: dict[str, Column]) -> list[str]:
    kind = "task"
    if not chosen.keys() & {"task", "kind", "outcome", "xp"}:
        kind = "snapshot" if "xp_total" in chosen else "presence"
    if chosen.keys() & {"fun", "quit"} and kind == "presence":
        kind = "survey"
    lines = ["", "[constants]", f'type = "{kind}"']
    if "amount" in chosen:
        when = f'when = {{ {_quoted(chosen["amount"].path)} = "*" }}'
        lines += ["", "[[cases]]", when, 'constants.type = "purchase"']
    return lines


def _quoted(text: str | bool) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
