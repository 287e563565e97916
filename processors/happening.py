"""The event in hand, as processors see it."""

from schemas.event import Event


class Happening:
    """The fields that are read for most events, since compiled code reads its own classes at a
    tenth of the cost. The other fields are in `row`.
    """

    def __init__(self, row: Event) -> None:
        self.row = row
        self.ts = row.ts
        self.player = row.player
        self.type = row.type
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

        # What the engine finds. They end up in the row.
        self.version = 0
        self.active = False
        self.late = False
        self.revenue: float | None = None
