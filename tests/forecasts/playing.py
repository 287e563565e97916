"""Small games whose indices are set by hand."""

from random import Random

from tests.driving import Run, at

OTHERS_OFF = [f"{name}.enabled=false" for name in ("churn", "sabaf", "enjoyment", "anomalies")]


class Table:
    """Players take turns at playing a whole level, on a clock that only goes forward."""

    def __init__(self, *settings):
        self.run = Run(*OTHERS_OFF, *settings)
        self.minute = 0
        self.events = []

    def enter(self, player, level, **fields):
        return self.report(player, level, type="presence", **fields)

    def play(self, player, level, efficiency, wins=1, losses=0, minutes=10, **fields):
        """One session of `minutes`, long after their last."""
        self.minute += 40
        self.enter(player, level)
        for outcome in ["failure"] * losses + ["success"] * (wins - 1):
            self.report(player, level, outcome=outcome, **fields)
        self.minute += minutes
        xp = None if efficiency is None else efficiency * minutes
        return self.report(player, level, xp=xp, outcome="success" if wins else None, **fields)

    def climb(self, player, efficiencies, first=1, **fields):
        """Complete a level for each efficiency, and enter the one after."""
        self.enter(player, first - 1, **fields)
        for level, efficiency in enumerate(efficiencies, first):
            self.play(player, level, efficiency, **fields)
        return self.enter(player, first + len(efficiencies))

    def said(self, player, level, metric="efficiency", column="predicted"):
        rows = self.run.rows("forecasts", player=player, level=level, metric=metric)
        return {row["method"]: row[column] for row in rows}

    def report(self, player, level, **fields):
        self.events.append({"ts": at(self.minute), "player": player, "level": level, **fields})
        self.run.feed(self.events[-1:])
        return self


def crowd(*settings, players=45, levels=6):
    """Players of two classes with a lasting talent, who advance in a shuffled order."""
    rng, table = Random(5), Table(*settings)
    talents = {f"p{number}": rng.uniform(0.6, 1.6) for number in range(players)}
    reached = dict.fromkeys(talents, 0)
    turns = list(talents) * (levels + 2)
    rng.shuffle(turns)
    for player in turns:
        level, reached[player] = reached[player], reached[player] + 1
        fields = {"class": "monk" if int(player[1:]) % 3 else "fury"}
        if rng.random() < 0.5:
            fields |= {"group_size": 2}
        if rng.random() < 0.3:
            fields |= {"role": rng.choice(["mentor", "apprentice"])}
        efficiency = talents[player] * (20 + 5 * level) * rng.uniform(0.8, 1.2)
        table.play(player, level, efficiency, rng.randint(2, 9), rng.randint(0, 3), **fields)
        for _ in range(rng.randint(1, 4) if "role" in fields else 0):
            partner = {"partner": rng.choice("abcd"), "partner_class": rng.choice("xyz")}
            table.report(player, level, **fields, **partner)
    return table
