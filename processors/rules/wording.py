"""Each trigger's reasons in plain words, and its figures."""

from typing import Final

from processors.alerts import Details
from processors.player import Player
from processors.suggestions import Suggestions
from schemas.tables.groups import GroupTaskRow
from schemas.tables.walls import WallRow

Explained = tuple[list[str], Details]

_SCALES: Final = {"fun": "4 is most fun", "quit": "1 is quitting very soon"}


def flow(player: Player, suggestions: Suggestions) -> Explained:
    state, recent = player.flow_state, player.play.flow
    assert recent is not None
    if state == "flow":
        return ["is in flow: their tasks suit their level"], {"state": state, "tasks": []}
    if state == "anxiety" and (recent.failure_strain or 0) > (recent.gap_strain or 0):
        reason = (
            f"fails {recent.failure_rate:.0%} of tasks, "
            f"where others at their level fail {recent.peer_failure_rate:.0%}"
        )
    else:
        harder = "harder" if state == "anxiety" else "easier"
        reason = f"takes on {harder} tasks than others at their level"
    return [f"{state}: {reason}"], {"state": state, "tasks": suggestions.back_to_flow(player)}


def answer(question: str, expected: float) -> Explained:
    reason = f"plays like those who answer {expected:.1f} of 4, where {_SCALES[question]}"
    return [reason], {question: expected}


def streak(failures: int, task: str | None) -> Explained:
    last = "" if task is None else f", the last at {task}"
    return [f"{failures} failures in a row{last}"], {"failures": failures, "task": task}


def group(task: GroupTaskRow) -> Explained:
    reason = f"is in a group of {task.size} whose predicted success is {task.success_all:.0%}"
    if task.success_mean is not None:
        reason += f", where the mean is {task.success_mean:.0%}"
    details = {"group": task.group, "party": task.party, "task": task.task}
    return [reason], details | {"predicted_success": task.success_all}


def wall(found: WallRow) -> Explained:
    figures = ("unit", "place", "players", "success", "success_nearby")
    return [found.reason], {name: getattr(found, name) for name in figures}
