"""Sequence alignment beside letter counts."""

from playpulse.evaluation import Section
from sinks.store import Store

_JUDGED = "FROM alignment_verdicts WHERE verdict IS NOT NULL AND outcome IN ('left', 'stayed')"
_LEAVERS, _STAYERS = "countIf(outcome = 'left')", "countIf(outcome = 'stayed')"


def _rates(verdict: str, prefix: str = "") -> str:
    return f"""
    countIf(outcome = 'left' AND {verdict} = 'leaver') / nullIf({_LEAVERS}, 0)
        AS {prefix}leavers_found,
    countIf(outcome = 'stayed' AND {verdict} = 'stayer') / nullIf({_STAYERS}, 0)
        AS {prefix}stayers_cleared,
    countIf(outcome = 'stayed' AND {verdict} = 'leaver') / nullIf({_STAYERS}, 0)
        AS {prefix}false_alarms"""


def _overall(method: str, verdict: str, margin: str) -> str:
    return f"""
    SELECT '{method}' AS method, {_LEAVERS} AS leavers, {_STAYERS} AS stayers, {_rates(verdict)},
        countIf({verdict} = 'undecided') / count() AS undecided,
        if(leavers * stayers = 0, NULL,
           arrayAUC(groupArray(assumeNotNull({margin})), groupArray(outcome = 'left'))) AS auc
    {_JUDGED} HAVING count() > 0"""


_BY_LEVEL = f"""
SELECT level, {_LEAVERS} AS leavers, {_STAYERS} AS stayers, {_rates("verdict")},
    {_rates("baseline", "baseline_")}
{_JUDGED} GROUP BY level ORDER BY level
"""


def report(store: Store) -> list[Section]:
    overall = [
        *store.query(_overall("alignment", "verdict", "margin")).dicts(),
        *store.query(_overall("letter_counts", "baseline", "baseline_margin")).dicts(),
    ]
    if not overall:
        return [Section("alignment", "Sequence alignment", [], _what_is_missing(store))]
    note = (
        "Verdicts on a finished level, against leaving during the next. An undecided verdict "
        "neither finds a leaver nor clears a stayer. Leavers are known a horizon later than "
        "stayers, so the two counts are no churn rate."
    )
    by_level = store.query(_BY_LEVEL).dicts()
    return [
        Section("alignment", "Sequence alignment", overall, note),
        Section("alignment_by_level", "Sequence alignment by finished level", by_level),
    ]


def _what_is_missing(store: Store) -> str:
    ((levels, leavers),) = store.query(f"SELECT count(), {_LEAVERS} FROM alignment_verdicts").rows
    if not levels:
        return "No player has finished a level with tasks in it."
    return (
        f"No verdict has its outcome yet. Of {levels:,} finished levels, {leavers:,} were followed "
        "by leaving. Verdicts begin once a server has learnt `sabaf.min_leavers` leavers, each "
        "known `churn.horizon_days` after their last activity."
    )
