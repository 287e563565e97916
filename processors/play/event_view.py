"""The event in hand, as processors see it."""

from typing import Final, get_args

from mypy_extensions import mypyc_attr

from schemas.event import Event, EventType

EVENT_TYPES: Final = [name for name in get_args(EventType) if name != "erase"]
_NO_TAGS: Final[dict[str, str]] = {}


@mypyc_attr(acyclic=True, free_list_len=1)
class EventView:
    """The fields that are read for most events, since compiled code reads its own classes at a
    tenth of the cost. The other fields are in `row`.
    """

    def __init__(self, row: Event) -> None:
        self.row = row
        self.ts = row.ts
        self.player = row.player
        self.type = row.type
        self.name = row.event
        self.start = row.start
        self.class_ = row.class_
        self.level = row.level
        self.kind = row.kind
        self.task = row.task
        self.outcome = outcome = row.outcome
        self.xp = row.xp
        self.challenge = row.challenge
        self.group = group = row.group
        self.group_size = size = row.group_size
        self.role = row.role
        self.tags = row.tags
        self.counts = row.counts

        self.is_task = self.type == "task"
        self.succeeded = outcome == "success"
        self.failed = outcome == "failure"
        self.grouped = group is not None if size is None else size > 1

        self.tags_in_force = _NO_TAGS
        self.first_visit = False
        """Whether it counted in the character's first visit to its level."""

        # What the engine finds. They end up in the row.
        self.season = ""
        self.version = 0
        self.owner: str | None = None
        self.active = False
        self.late = False
        self.begins_visit = False
        self.revenue: float | None = None
