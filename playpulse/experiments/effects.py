"""Each experiment's effect on return and revenue, by every person's first assignment."""

from collections import defaultdict
from math import ceil
from typing import Any, Literal

import msgspec

from playpulse.experiments import statistics
from playpulse.experiments.people import CHARACTERS, PERSON, millis
from playpulse.experiments.statistics import Difference, Sample
from playpulse.reports.game import Game
from schemas.time import DAY
from sinks.store import Store

LIFT = 0.05
LEAST_IN_ARM = 30
MISMATCH = 0.001
DELIVER_NOTHING = ("replay", "the demo")
"""Writers of a store."""

Verdict = Literal["too_few", "ratio_mismatch", "unclear", "more_return", "fewer_return"]


class Arm(msgspec.Struct):
    enrolled: int = 0
    measured: int = 0
    """Those whose window is over."""
    returned: int = 0
    return_rate: float | None = None
    revenue: float | None = None
    """For each person."""
    revenue_variance: float | None = None


class Effect(msgspec.Struct, kw_only=True):
    experiment: str
    rule: str
    started: str
    holdout: float
    window_days: float
    treated: Arm
    held_out: Arm
    return_rate: Difference | None = None
    revenue: Difference | None = None
    ratio_p_value: float
    more_needed: int
    """People yet to enrol, for the chosen lift to be found four times in five."""
    verdict: Verdict = "too_few"
    """On the return rate alone, so that chance gets one try and not two."""


class Effects(msgspec.Struct):
    delivered: bool
    """False for a replayed store, in which both arms got nothing: an A/A test."""
    lift: float
    currency: str
    experiments: list[Effect]


_ARMS = f"""
    WITH enrolled AS (
        SELECT experiment, person, argMin(arm, (at, id)) AS side, {millis("min(at)")} AS since,
            since + toInt64(any(days) * {DAY}) AS until
        FROM (
            SELECT id, at, assumeNotNull(experiment) AS experiment, arm,
                assumeNotNull({PERSON}) AS person
            FROM alerts WHERE arm IS NOT NULL AND id NOT IN (SELECT alert FROM withheld_alerts)
        ) AS assigned
        JOIN (SELECT id AS experiment, any(window_days) AS days FROM experiments GROUP BY id)
            AS designs USING experiment
        GROUP BY experiment, person
    ),
    windows AS (
        SELECT server, player, experiment, person, since, until
        FROM ({CHARACTERS}) AS characters JOIN enrolled USING person
    ),
    outcomes AS (
        SELECT experiment, person, max(visit) AS came, sum(paid) AS spent
        FROM (
            SELECT server, player, {millis("start")} AS moment, 1 AS visit, 0.0 AS paid
            FROM sessions
            UNION ALL
            SELECT server, player, {millis("ts")}, 0, assumeNotNull(revenue)
            FROM events WHERE type = 'purchase' AND revenue IS NOT NULL
        ) AS deeds JOIN windows USING (server, player)
        WHERE moment > since AND moment <= until
        GROUP BY experiment, person
    )
    SELECT experiment, side, count() AS enrolled, countIf(over) AS measured,
        sumIf(came, over) AS returned, avgIfOrNull(came, over) AS return_rate,
        avgIfOrNull(spent, over) AS revenue,
        if(measured > 1, varSampStableIf(spent, over), NULL) AS revenue_variance
    FROM (SELECT *, until <= %(now)s AS over FROM enrolled) AS people
    LEFT JOIN outcomes USING (experiment, person)
    GROUP BY experiment, side
"""


def measure_effects(store: Store, game: Game, lift: float = LIFT) -> Effects:
    """The newest experiment first. Alerts that a worker withheld enrol nobody, in either arm."""
    designs = store.query(
        """
        SELECT id AS experiment, any(rule) AS rule, min(started) AS started,
            any(holdout) AS holdout, any(window_days) AS window_days
        FROM experiments GROUP BY id ORDER BY started DESC, id
        """
    ).dicts()
    arms: dict[tuple[str, str], Arm] = defaultdict(Arm)
    for row in store.query(_ARMS, {"now": game.now}).dicts() if designs else ():
        arms[row["experiment"], row["side"]] = msgspec.convert(row, Arm)
    effects = [
        _judge(design, arms[name, "treated"], arms[name, "held_out"], lift)
        for design in designs
        for name in [design["experiment"]]
    ]
    return Effects(store.notes().get("writer") not in DELIVER_NOTHING, lift, game.currency, effects)


def _judge(design: dict[str, Any], treated: Arm, control: Arm, lift: float) -> Effect:
    holdout, enrolled = design["holdout"], treated.enrolled + control.enrolled
    enough = min(treated.measured, control.measured) >= LEAST_IN_ARM
    # An even chance needs the most people, so it stands in until the rate is known.
    rate = control.returned / control.measured if enough else 0.5
    needed = max(
        statistics.people_needed(rate, lift, holdout),
        ceil(LEAST_IN_ARM / min(holdout, 1 - holdout)),
    )
    effect = Effect(
        **design,
        treated=treated,
        held_out=control,
        ratio_p_value=statistics.ratio_p_value(control.enrolled, enrolled, holdout),
        more_needed=max(needed - enrolled, 0),
    )
    if effect.ratio_p_value < MISMATCH:
        effect.verdict = "ratio_mismatch"
    elif enough:
        effect.return_rate = change = statistics.rate_difference(
            treated.returned, treated.measured, control.returned, control.measured
        )
        effect.revenue = statistics.mean_difference(_spending(treated), _spending(control))
        effect.verdict = (
            "more_return" if change.low > 0 else "fewer_return" if change.high < 0 else "unclear"
        )
    return effect


def _spending(arm: Arm) -> Sample:
    return Sample(arm.measured, arm.revenue or 0.0, arm.revenue_variance or 0.0)
