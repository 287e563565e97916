"""The definitions of docs/methods/groups.md, worked out from a whole sorted log, pair by pair."""

from collections import Counter, defaultdict
from itertools import combinations
from statistics import fmean

DAY = 86_400_000


def group_tasks(events):
    by_key, previous = defaultdict(list), {}
    for place, event in enumerate(events):
        before = previous.get(event["player"])
        recent = before is not None and event["ts"] - before <= 1_800_000
        begins = event.get("start", before if recent else None)
        previous[event["player"]] = event["ts"]
        if "group" in event:
            by_key[event["task"], event["group"]].append(event | {"begins": begins, "place": place})
    tasks = [task for found in by_key.values() for task in _divide(found)]
    tasks.sort(key=lambda task: (task[0], task[1][0]["place"]))
    rows = []
    for end, task in tasks:
        rows.append(_indices(end, task, rows))
    return rows


def _divide(events):
    """One key's events, of which each player has at most a failure and then a finish."""
    size = events[0]["group_size"]
    while events:
        finishes = [event for event in events if event["outcome"] != "failure"]
        failures = [event for event in events if event["outcome"] == "failure"]
        end = finishes[0]["ts"] if finishes else None
        if len(failures) == size or end is None:
            task = failures
        else:
            task = [event for event in failures if event["ts"] < end - 300_000]
        if task:
            end = task[-1]["ts"]
        else:
            for event in events:
                seen = {member["player"] for member in task}
                awaited = size and len(seen) < size
                if event["ts"] <= end + (30_000 if awaited else 5_000):
                    task.append(event)
        yield end, task
        events = [event for event in events if event not in task]


def _indices(end, events, earlier):
    firsts = {event["player"]: event for event in reversed(events)}
    members = tuple(sorted(firsts))
    dead = {event["player"] for event in events if event["outcome"] == "failure"}
    begins = [event["begins"] for event in firsts.values() if event["begins"] is not None]
    seconds = max(fmean(end - begin for begin in begins) / 1000, 0) if begins else None
    points = [event["xp"] for event in events if event.get("xp") is not None]
    judged = any(event["outcome"] != "draw" for event in events)
    classes = Counter(event["class"] for event in firsts.values())
    row = {
        "group": events[0]["group"],
        "task": events[0]["task"],
        "end": end,
        "members": members,
        "size": len(members),
        "deaths": len(dead),
        "seconds": seconds,
        "xp": sum(points) if points else None,
        "efficiency": 60 * sum(points) / seconds if points and seconds else None,
        "success": 1 - len(dead) / len(members) if judged else None,
        "class_diversity": 1 - sum((count / len(members)) ** 2 for count in classes.values()),
    }
    pairs = list(combinations(members, 2))
    if not pairs:
        return row | dict.fromkeys(("level_diversity", "familiarity1", "familiarity2"))
    ages = [
        [end // DAY - old["end"] // DAY for old in earlier if {*pair} <= {*old["members"]}]
        for pair in pairs
    ]
    known = fmean(any(age <= 365 for age in shared) for shared in ages)
    return row | {
        "level_diversity": fmean(abs(firsts[a]["level"] - firsts[b]["level"]) for a, b in pairs),
        "familiarity1": known,
        "familiarity2": known * fmean(sum(age <= 29 for age in shared) for shared in ages),
    }
