"""The Processor protocol, which the processors of both stages follow."""

from collections.abc import Sequence
from typing import Any, ClassVar

from processors.runtime.state import Declared


class Spec:
    """What a processor declares. It subscribes to a stage's hooks by overriding them."""

    def __init__(
        self,
        name: str,
        *,
        state: Sequence[Declared[Any]] = (),
        events: Sequence[str] = (),
        features: Sequence[str] = (),
        triggers: Sequence[str] = (),
        rule_fields: Sequence[str] = (),
    ) -> None:
        self.name = name
        self.state = state
        """Every piece that it keeps, timers included."""
        self.events = events
        """The types of event, or the kinds of summary, that it is given."""
        self.features = features
        """What it adds to a character's description, for the models of the people stage."""
        self.triggers = triggers
        """What rules can listen to."""
        self.rule_fields = rule_fields
        """What a rule's `when` can test."""


class Processor:
    """It is built anew when the settings change, so all that it must remember is in its state.

    One that is not `enabled` hears of nothing new. Its timers still fire, and it still erases.
    """

    spec: ClassVar[Spec]

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled

    def flush(self) -> None:
        """Emit unfinished rows that have no single owner. This must change no result."""

    def flush_some(self, most: int) -> int:
        """Emit up to so many of those rows early. Returns how many it had no use for."""
        return most

    def on_rewind(self) -> None:
        """The clock had run ahead, and has gone back. No state may stay dated after it."""

    def on_erase(self, name: str) -> None:
        """This id must no longer stand in any state. What it is the key of goes by itself."""


def overrides(processor: Processor, hook: str) -> bool:
    return hook in vars(type(processor))
