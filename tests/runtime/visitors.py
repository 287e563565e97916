"""A game whose visitors came once, and have been gone for over a week."""

from processors.runtime.archive import expand
from processors.runtime.state import ARCHIVE
from tests.driving import Run, at

VISITORS = [f"visitor{number:02}" for number in range(40)]


def archived(run, server="main"):
    pages = run.engine.play.worlds[server].state.scalars(ARCHIVE).items.values()
    return {key for page in pages for key in expand(page).get("characters", {})}


def long_after_a_visit(*settings):
    run = Run(*settings)
    run.feed({"ts": at(n), "player": name, "level": 3, "xp": 7} for n, name in enumerate(VISITORS))
    for hours in range(12, 9 * 24, 12):
        run.feed({"ts": at(hours=hours), "player": f"regular{n}"} for n in range(6)).flush()
    return run
