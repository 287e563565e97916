"""Small logs of logins, in which some players have daily habits and some leave."""

import random

from tests.driving import Run, at


def login(player, days, minutes=40, **more):
    """A login that ends this many days after the start."""
    return {
        "player": player,
        "type": "presence",
        "ts": at(days=days),
        "duration": minutes * 60,
    } | more


def crowd(days, players=40, seed=1, keenness=lambda day: 1.0, hours=24):
    """Even players come on most days; odd ones seldom, and some of them stop for good."""
    chance, events = random.Random(seed), []
    for number in range(players):
        odd = number % 2
        last = chance.uniform(3, 2 * days) if odd else days
        for day in range(days):
            if day < last and chance.random() < (0.35 if odd else 0.9) * keenness(day):
                events.append(login(f"p{number}", day + chance.random() * hours / 24))
    return events


def heartbeat(first, last):
    """One player's logins every four hours, which keep the feed alive."""
    return [login("pulse", step / 6 + 0.01, minutes=1) for step in range(first * 6, last * 6)]


def play(events, *settings, horizon=3):
    run = Run(f"churn.horizon_days={horizon}", "churn.min_examples=10", *settings)
    return run.feed(in_order(events))


def in_order(events):
    return sorted(events, key=lambda event: event["ts"])


def among_others(events, *settings, days=20, horizon=3):
    return play([*crowd(days), *heartbeat(0, days), *events], *settings, horizon=horizon)


def outcomes(run, player):
    return [row["churned"] for row in run.rows("churn_outcomes", player=player)]
