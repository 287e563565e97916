"""The processors of a world. Each attaches itself, and hears of things in this order."""

from processors.anomalies.processor import Anomalies
from processors.churn.processor import Churn
from processors.enjoyment.processor import Enjoyment
from processors.flow.processor import Flow
from processors.forecasts.processor import Forecasts
from processors.groups.processor import Groups
from processors.idle import IdlePlayers
from processors.levels.processor import Levels
from processors.mentoring.processor import Mentoring
from processors.outages import Outages
from processors.patch_watch.processor import PatchWatch
from processors.profiles import Profiles
from processors.rules.processor import Rules
from processors.sabaf.processor import Sabaf
from processors.sessions.processor import Sessions
from processors.suggestions import Suggestions
from processors.walls.processor import Walls
from processors.world import World


def attach_processors(world: World) -> None:
    Profiles(world)
    IdlePlayers(world)
    outages = Outages(world)
    sessions = Sessions(world)
    levels = Levels(world, sessions)
    groups = Groups(world, sessions)
    Mentoring(world, sessions)
    flow = Flow(world, sessions, levels)
    suggestions = Suggestions(world, sessions)
    enjoyment = Enjoyment(world, sessions, levels)
    Sabaf(world, sessions, levels, outages)
    forecasts = Forecasts(world, sessions, levels)
    walls = Walls(world, sessions, levels)
    anomalies = Anomalies(world, sessions, levels)
    churn = Churn(world, sessions, outages, groups)
    PatchWatch(world, sessions)
    Rules(
        world,
        outages,
        sessions=sessions,
        churn=churn,
        flow=flow,
        suggestions=suggestions,
        enjoyment=enjoyment,
        forecasts=forecasts,
        groups=groups,
        walls=walls,
        anomalies=anomalies,
    )
