"""What the rows of one table prove about another.

The engine writes each fact to several tables, so a lost insert leaves them at odds. A row's
version is its world's step count, so a table also shows when another is out of date.
"""

from typing import NamedTuple

from schemas.shard import FIRST_STEP, STEPS
from sinks.store import Store


class Tally(NamedTuple):
    """An amount for each server and key."""

    table: str
    key: str = "player"
    amount: str = "1"
    where: str = "true"


class Proof(NamedTuple):
    claimed: Tally
    held: Tally
    """Its table has lost rows if it has less than is claimed, for any key."""


_ANY = "''"
_PLAYED = "active AND NOT late"
_TASK = "type = 'task' AND NOT late"
_NEWEST = "max(version)"
# An erasure takes a player's rows, and leaves what the models counted.
_NONE_ERASED = "server NOT IN (SELECT server FROM events_data WHERE type = 'erase')"
# An analysis may have been switched on or off when the settings changed.
_SAME_SETTINGS = (
    "server IN (SELECT server FROM analysis_settings_data FINAL "
    f"WHERE version % {STEPS} IN (0, {FIRST_STEP}))"
)


def _some_row(table: str, witness: str, where: str = "true") -> Proof:
    return Proof(Tally(witness, _ANY, "1", where), Tally(table, _ANY))


def _each_row(table: str, witness: str, key: str, where: str = "true") -> Proof:
    return Proof(Tally(witness, key, "1", where), Tally(table, key))


def _learnt(model: str) -> str:
    return f"model LIKE '{model}' AND examples > 0 AND {_NONE_ERASED}"


_SURVEY = "concat('enjoyment/', question, '/', features)"
_SESSION_ENDS = "cityHash64(player, ts) IN (SELECT cityHash64(player, end) FROM sessions)"
_UNDEFINED = "experiment IS NOT NULL AND experiment NOT IN (SELECT id FROM experiments_data)"

PROOFS = (
    Proof(
        Tally("sessions", amount="sum(tasks)"),
        Tally("events", "player", "count()", "type = 'task'"),
    ),
    Proof(Tally("sessions", "player, end"), Tally("events", "player, ts", "1", _SESSION_ENDS)),
    Proof(
        Tally("players", amount="sum(purchases)"),
        Tally("events", "player", "count()", "type = 'purchase'"),
    ),
    _each_row("events", "players", "player"),
    Proof(Tally("events", "player", _NEWEST, "type != 'erase'"), Tally("players", amount=_NEWEST)),
    Proof(Tally("sessions", amount="count()"), Tally("players", amount="sum(sessions)")),
    Proof(Tally("players", amount="sum(sessions)"), Tally("sessions", amount="count()")),
    Proof(Tally("events", "player", _NEWEST, _PLAYED), Tally("sessions", amount=_NEWEST)),
    Proof(Tally("events", "player", "count()", _TASK), Tally("sessions", amount="sum(tasks)")),
    Proof(
        Tally("events", "player", _NEWEST, f"{_PLAYED} AND level IS NOT NULL"),
        Tally("levels", amount=_NEWEST),
    ),
    Proof(
        Tally("events", "player", "count()", f"{_TASK} AND level IS NOT NULL"),
        Tally("levels", amount="sum(tasks)"),
    ),
    _each_row("levels", "forecasts", "player, level"),
    _some_row("analysis_settings", "players"),
    _each_row("churn_scores", "churn_outcomes", "player, at"),
    Proof(
        Tally("players", "player, assumeNotNull(flow)", "1", "flow IS NOT NULL"),
        Tally("flow_states", "player, state"),
    ),
    Proof(
        Tally("flow_states", "player, assumeNotNull(previous)", "count()", "previous IS NOT NULL"),
        Tally("flow_states", "player, state", "count()"),
    ),
    Proof(
        Tally("mentoring_levels", "player, role", "sum(tasks)"),
        Tally("mentoring", "player, role", "sum(tasks)"),
    ),
    Proof(
        Tally(
            "mentoring",
            "player, role",
            "sum(tasks)",
            "(server, player) NOT IN (SELECT server, player FROM events_data "
            "WHERE role IS NOT NULL AND level IS NULL)",
        ),
        Tally("mentoring_levels", "player, role", "sum(tasks)"),
    ),
    _each_row("forecasts", "slumps", "player, level, metric"),
    _some_row("forecasts", "models", _learnt("forecasts/%")),
    _each_row(
        "next_levels",
        "forecasts",
        "player",
        f"metric = 'efficiency' AND actual IS NOT NULL AND {_SAME_SETTINGS}",
    ),
    Proof(
        Tally("models", _ANY, "max(examples)", "model LIKE 'groups/%'"),
        Tally("group_tasks", _ANY, "count()"),
    ),
    Proof(
        Tally("models", "model", "sum(examples)", _learnt("enjoyment/%")),
        Tally("enjoyment_predictions", _SURVEY, "count()"),
    ),
    Proof(
        Tally("enjoyment_predictions", _SURVEY, "count()"),
        Tally("models", "model", "sum(examples)"),
    ),
    _some_row("alignment_verdicts", "models", _learnt("sabaf/%")),
    Proof(
        Tally("alerts", _ANY, "1", _UNDEFINED),
        Tally("experiments", _ANY, "0"),
    ),
    _some_row("alerts", "experiments", _NONE_ERASED),
    _some_row("walls", "alerts", f"rule = 'level_wall' AND {_SAME_SETTINGS}"),
    _some_row("anomalies", "alerts", f"rule = 'anomalous_play' AND {_SAME_SETTINGS}"),
)


# A person's score is under one of their characters, perhaps on another server.
_UNSCORED = (
    "risk_at IS NOT NULL AND risk_at NOT IN (SELECT at FROM churn_scores_data) "
    "AND NOT EXISTS (SELECT 1 FROM events_data WHERE type = 'erase')"
)
# An erasure empties a shared character's totals, and leaves the other people's play on it.
_UNSHARED = (
    "(owner IS NULL OR version > (SELECT max(version) FROM events_data WHERE type = 'erase'))"
)


def has_people(store: Store) -> bool:
    """False for a store of 0.1.0, which `doctor` does not migrate."""
    return "_people" in store.notes().get("migrations", "")


def proofs_for(store: Store) -> tuple[Proof, ...]:
    current = has_people(store)
    risks = Tally("player_risks" if current else "players", _ANY, "1", _UNSCORED)
    found = [Proof(risks, Tally("churn_scores", _ANY, "0"))]
    if current:
        found.append(_each_row("predictions", "prediction_outcomes", "name, player, at"))
    for claimed, held in PROOFS:
        if current and claimed.table in ("events", "sessions"):
            claimed = claimed._replace(where=f"{claimed.where} AND {_UNSHARED}")
        if current and claimed.table == "sessions":
            claimed = claimed._replace(where=f"{claimed.where} AND NOT merged")
        found.append(Proof(claimed, held))
    return tuple(found)
