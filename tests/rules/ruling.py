"""A short way to rules that fire: a failure streak of one."""

from schemas.settings.rules import DEFAULT_RULES
from tests.driving import Run, at

NO_DEFAULTS = [f"rules.{name}.enabled=false" for name in DEFAULT_RULES]


def rule(name="help", trigger="failure_streak", **keys):
    if trigger == "failure_streak":
        keys = {"failures": 1} | keys
    return [f"rules.{name}.{key}={value}" for key, value in ({"trigger": trigger} | keys).items()]


def ruled(*assignments):
    return Run("churn.enabled=false", "outages.min_hours=1e6", *NO_DEFAULTS, *assignments)


def fail(player, minutes=0, days=0, **fields):
    return {"ts": at(minutes, days=days), "player": player, "outcome": "failure"} | fields


def alerts(run, *columns, **where):
    rows = sorted(
        run.rows("alerts", **where), key=lambda row: (row["at"], row["rule"], row["version"])
    )
    return [
        row[columns[0]] if len(columns) == 1 else tuple(row[c] for c in columns) for row in rows
    ]
