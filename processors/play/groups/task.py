"""A group task that may still gain members."""

from dataclasses import dataclass
from typing import Final

from mypy_extensions import mypyc_attr

from processors.runtime.state import Declared


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Member:
    level: int | None
    class_: str | None
    stay: int | None
    """The level that their event counted toward."""
    begins: int | None
    xp: float | None
    died: int | None
    """The time of their last failure."""
    finished: bool

    def __init__(
        self,
        level: int | None,
        class_: str | None,
        stay: int | None,
        begins: int | None,
        xp: float | None,
        died: int | None,
        finished: bool,
    ) -> None:
        self.level, self.class_, self.stay, self.begins = level, class_, stay, begins
        self.xp, self.died, self.finished = xp, died, finished


@mypyc_attr(acyclic=True)
@dataclass(slots=True, eq=False)
class GroupTask:
    id: str
    task: str | None
    group: str | None
    zone: str | None
    group_size: int | None
    kind: str | None
    challenge: float | None
    end: int
    heard: int
    """`end`, or the clock when that was set if it was later: an old task also waits."""
    arrival: int
    """Orders tasks that share their end."""
    members: dict[str, Member]
    finished: bool
    succeeded: bool
    credited: bool
    """Whether its mean level has been added to the members' levels."""
    version: int
    moved: int
    """The version at which its end last changed, or it took members from another task."""

    def __init__(
        self,
        id: str,
        task: str | None,
        group: str | None,
        zone: str | None,
        group_size: int | None,
        kind: str | None,
        challenge: float | None,
        end: int,
        heard: int,
        arrival: int,
        members: dict[str, Member],
        finished: bool,
        succeeded: bool = False,
        credited: bool = False,
        version: int = 0,
        moved: int = 0,
    ) -> None:
        self.id, self.task, self.group, self.zone = id, task, group, zone
        self.group_size, self.kind, self.challenge = group_size, kind, challenge
        self.end, self.heard, self.arrival, self.members = end, heard, arrival, members
        self.finished, self.succeeded, self.credited = finished, succeeded, credited
        self.version, self.moved = version, moved

    @property
    def full(self) -> bool:
        return self.group_size is not None and len(self.members) >= self.group_size


OPEN_TASKS: Final = Declared("groups/tasks", "server", GroupTask, {"member": Member})
