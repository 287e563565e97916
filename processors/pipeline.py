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
from processors.profiles import Profiles
from processors.rules import Rules
from processors.sabaf.processor import Sabaf
from processors.sessions.processor import Sessions
from processors.walls.processor import Walls
from processors.world import World


def attach_processors(world: World) -> None:
    Profiles(world)
    IdlePlayers(world)
    outages = Outages(world)
    sessions = Sessions(world)
    levels = Levels(world, sessions)
    groups = Groups(world, sessions, levels)
    Mentoring(world, sessions, levels)
    flow = Flow(world, sessions, levels)
    Enjoyment(world, sessions, levels, flow)
    Sabaf(world, sessions, levels, outages)
    Forecasts(world, sessions, levels)
    Walls(world, sessions, levels)
    Anomalies(world, sessions, levels)
    churn = Churn(world, sessions, levels, outages, groups)
    Rules(world, outages, churn)
