"""What is remembered about one player."""

import msgspec


class GroupingState(msgspec.Struct, gc=False, omit_defaults=True):
    repeats: int = 0
    """Tasks begun by an event no newer than their last, whose time alone can't name the task."""
