"""Group tasks."""

from typing import Annotated

from schemas.fields import Time, Word, doc
from schemas.table import Row, table


@table("group_tasks", key=("server", "id"))
class GroupTaskRow(Row):
    """Each task that a party, raid or team did together, beside what was predicted for it."""

    server: Annotated[Word, doc("The world")]
    id: Annotated[str, doc("Made from its first event")]
    party: Annotated[str, doc("The same for all tasks with exactly these members")]
    group: Annotated[str | None, doc("The log's `group`; NULL if the group was inferred")]
    task: Annotated[str | None, doc("Which task")]
    kind: Annotated[Word | None, doc("The sort of task")]
    zone: Annotated[Word | None, doc("Where it was done")]
    challenge: Annotated[float | None, doc("Its difficulty")]
    end: Annotated[Time, doc("The first finish, or the last failure of a wipe")]
    day: Annotated[int, doc("The game day on which it counts for familiarity, from 1970")]
    members: Annotated[tuple[str, ...], doc("The players seen in it, sorted")]
    dead: Annotated[tuple[str, ...], doc("Those of them who failed")]
    size: Annotated[int, doc("How many members were seen")]
    group_size: Annotated[int | None, doc("How many the log says there were")]
    deaths: Annotated[int, doc("How many members failed")]
    wipe: Annotated[bool, doc("Nobody finished")]
    seconds: Annotated[float | None, doc("The end less the mean of the members' beginnings")]
    xp: Annotated[float | None, doc("All members' points")]
    efficiency: Annotated[float | None, doc("All members' XP per minute")]
    success: Annotated[float | None, doc("The share of members who did not fail")]
    mean_level: Annotated[float | None, doc("The members' mean level")]
    level_diversity: Annotated[float | None, doc("Mean level difference over all pairs")]
    class_diversity: Annotated[float | None, doc("1 less the sum of the classes' squared shares")]
    familiarity1: Annotated[float | None, doc("Share of pairs who did an earlier task together")]
    familiarity2: Annotated[
        float | None, doc("Earlier shared tasks per pair in 30 days, times `familiarity1`")
    ]
    efficiency_mean: Annotated[
        float | None, doc("Baseline: the mean of earlier tasks, with freaks clipped")
    ]
    efficiency_composition: Annotated[float | None, doc("Predicted from size and diversities")]
    efficiency_familiarity: Annotated[float | None, doc("Predicted from both familiarities")]
    efficiency_all: Annotated[float | None, doc("Predicted from all five")]
    success_mean: Annotated[float | None, doc("Baseline: the mean of earlier tasks")]
    success_composition: Annotated[float | None, doc("Predicted from size and diversities")]
    success_familiarity: Annotated[float | None, doc("Predicted from both familiarities")]
    success_all: Annotated[float | None, doc("Predicted from all five")]
    open: Annotated[bool, doc("More events may yet join it")]
    version: int
