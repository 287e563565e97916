"""The resemblance figures, from a log alone. `python -m tests.simulator.figures` prints them."""

import sys
from collections import Counter, defaultdict
from datetime import datetime
from statistics import median

from playpulse.simulator import Game, Scenario

GONE_AFTER_SECONDS = 14 * 86_400


def seconds(event):
    return datetime.fromisoformat(event["ts"]).timestamp()


def measure(events):
    count, xp, minutes, success = Counter(), Counter(), Counter(), defaultdict(Counter)
    last, level, sessions, roles = {}, {}, defaultdict(list), defaultdict(dict)
    for event in events:
        count["events"] += 1
        if event.get("type", "task") not in ("task", "presence"):
            continue
        player, now = event["player"], seconds(event)
        gap = now - last.get(player, 0)
        last[player], level[player] = now, event["level"]
        if gap > 1800:
            sessions[player].append(0)
        if "task" not in event:
            continue
        sessions[player][-1] += 1
        size, band = event.get("group_size", 1), "low" if event["level"] <= 20 else "high"
        count.update(["tasks", band, event["kind"]])
        count["grouped", band] += size > 1
        count["near"] += abs(event["challenge"] - event["level"]) <= 2
        for cut in ("all", event["class"], event["level"]):
            success[cut][event["outcome"]] += 1
        if "role" in event:
            roles[event["role"]].setdefault(player, event["level"])
        else:
            xp[event["level"], size] += event["xp"]
            minutes[event["level"], size] += gap / 60

    leavers = [level[player] for player in last if now - last[player] > GONE_AFTER_SECONDS]
    rates = {cut: outcomes["success"] / outcomes.total() for cut, outcomes in success.items()}
    return {
        "events": count["events"],
        "players": len(last),
        "session_tasks": median(tasks for played in sessions.values() for tasks in played),
        "grouped": (count["grouped", "low"] + count["grouped", "high"]) / count["tasks"],
        "grouped_low": count["grouped", "low"] / count["low"],
        "grouped_high": count["grouped", "high"] / count["high"],
        "kills": count["kill"] / count["tasks"],
        "near": count["near"] / count["tasks"],
        "success": rates.pop("all"),
        "success_by_class": {cut: rate for cut, rate in rates.items() if isinstance(cut, str)},
        "success_by_level": {cut: rate for cut, rate in rates.items() if isinstance(cut, int)},
        "efficiency_by_size": [_against_solo(xp, minutes, size) for size in range(1, 7)],
        "mentors": len(roles["mentor"]) / len(last),
        "apprentices": len(roles["apprentice"]) / len(last),
        "lowest_mentor": min(roles["mentor"].values()),
        "lowest_apprentice": min(roles["apprentice"].values()),
        "leavers": len(leavers),
        "left_by": [sum(at <= top for at in leavers) / len(leavers) for top in (15, 23, 42)],
    }


def _against_solo(xp, minutes, size):
    """XP earned at this group size, over what the same minutes earn alone at the same levels."""
    levels = [level for level, at in minutes if at == size and minutes[level, 1]]
    alone = sum(minutes[level, size] * xp[level, 1] / minutes[level, 1] for level in levels)
    return sum(xp[level, size] for level in levels) / alone


if __name__ == "__main__":
    game = Game(Scenario(seed=int(sys.argv[1]) if sys.argv[1:] else 1))
    for name, value in measure(game.events()).items():
        if isinstance(value, dict):
            value = [rate for cut, rate in value.items() if cut not in game.truth.walls]
            value = [min(value), max(value)]
        print(name, *(round(each, 3) for each in (value if isinstance(value, list) else [value])))
