"""A group task that may still gain members."""

import msgspec


class Member(msgspec.Struct, gc=False, array_like=True):
    level: int | None
    class_: str | None
    stay: int | None
    """The level that their event counted toward."""
    begins: int | None
    xp: float | None
    died: int | None
    """The time of their last failure."""
    finished: bool


class GroupTask(msgspec.Struct, gc=False, array_like=True, eq=False):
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
    finished: bool = False
    succeeded: bool = False
    credited: bool = False
    """Whether its mean level has been added to the members' levels."""
    version: int = 0

    @property
    def full(self) -> bool:
        return self.group_size is not None and len(self.members) >= self.group_size
