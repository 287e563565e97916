"""What is remembered about one player."""

from dataclasses import dataclass

from mypy_extensions import mypyc_attr

from processors.saving import Saved


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class GroupingState(Saved):
    repeats: int = 0
    """Tasks begun by an event no newer than their last, whose time alone can't name the task."""
