"""How a character's form, mood and attachment change from one session to the next."""

from math import exp
from random import Random

from playpulse.simulator.character import Character
from playpulse.simulator.truth import FlowState, Mood, Reason, TrueFlow
from schemas.time import DAY

STATES: dict[Mood, FlowState] = {
    "matched": "flow",
    "too_hard": "anxiety",
    "failing": "anxiety",
    "too_easy": "boredom",
}
# Below this level there is nothing much easier to do.
_FIRST_BORING_LEVEL = 7


def begin_session(rng: Random, who: Character) -> TrueFlow | None:
    """Set the day's form. Returns the spell that begins with this session, if one does."""
    who.sessions += 1
    who.tasks = who.failures = 0
    who.skill += 0.03 * (who.account.talent - who.skill) + rng.gauss(0, 0.12)
    who.pace = who.class_.pace * exp(0.14 * who.skill + rng.gauss(0, 0.08))
    who.risk = who.class_.risk * exp(-0.35 * who.skill) * (5 if who.mood == "failing" else 1)
    if who.spell is not None and who.spell.cause == who.mood:
        return None
    who.spell = TrueFlow(
        who.record.server, who.id, STATES[who.mood], who.mood, who.clock, who.clock
    )
    return who.spell


def end_session(rng: Random, who: Character) -> None:
    """Take the session in, and decide whether to leave, to take a break or to go on."""
    if who.spell is not None:
        who.spell.end = who.clock
    failure_rate = who.failures / (who.tasks + 10)
    who.frustration = 0.6 * who.frustration + 4 * max(failure_rate - 0.05, 0)
    who.boredom = 0.7 * who.boredom + (0.4 if who.mood == "too_easy" else 0)
    who.loneliness *= 0.8
    if who.fading:
        who.interest *= rng.uniform(0.65, 0.95)
    who.leaving = who.leaving or _reason_to_leave(rng, who)
    if rng.random() < 0.025:
        who.away_until = who.clock + int(rng.lognormvariate(2.1, 0.6) * DAY)
    _drift(rng, who)


def _reason_to_leave(rng: Random, who: Character) -> Reason | None:
    """Reasons compete. Each weighs more on those with little invested and nobody to play with."""
    unattached = (0.009 + 0.19 * exp(-who.level / 5.5)) * (0.7 if who.party else 1)
    who.fading = who.fading or rng.random() < 0.7 * unattached
    hazards: dict[Reason, float] = {
        "frustration": 5 * unattached * who.frustration,
        "boredom": (0.05 + 4 * unattached) * who.boredom,
        "friends_left": (0.08 + 4 * unattached) * who.loneliness,
        "faded": 0.5 if who.interest < 0.5 else 0,
        "unexplained": 0.7 * unattached,
    }
    for reason, hazard in hazards.items():
        if rng.random() < hazard:
            return reason
    return None


def _drift(rng: Random, who: Character) -> None:
    """Choose the next session's mood."""
    if who.mood != "matched":
        who.sessions_left_in_spell -= 1
        if who.sessions_left_in_spell == 0:
            who.mood, who.stretch = "matched", 0.0
    elif rng.random() < 0.06:
        who.sessions_left_in_spell = rng.randint(2, 5)
        draw = rng.random()
        if draw < 0.25:
            who.mood = "failing"
        elif draw < 0.55:
            who.mood, who.stretch = "too_hard", rng.uniform(2.5, 5)
        elif who.level >= _FIRST_BORING_LEVEL:
            who.mood, who.stretch = "too_easy", -rng.uniform(3, 6)
