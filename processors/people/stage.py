"""The people stage: summaries in; rows, alerts and orders to erase characters out."""

from collections.abc import Collection, Mapping
from typing import Any, Final

import msgspec

from processors.people import game
from processors.people.game import Game
from processors.people.handover.processor import Handovers
from processors.people.patch_watch.processor import PatchWatch
from processors.people.pipeline import PIPELINE
from processors.runtime import stage
from processors.runtime.checkpoint import NewerState, Restored
from processors.runtime.stage import Stage, restoring
from processors.runtime.state import Declared, State
from processors.runtime.timers import Firing
from schemas.rule_edits import RuleEdit, judge
from schemas.settings import Analysis
from schemas.tables.rules import RuleVersion
from schemas.tables.summaries import SUMMARY_FORMAT, Summary

DECLARED: Final[list[Declared[Any]]] = [
    *game.STATE,
    *[declared for kind in PIPELINE for declared in kind.spec.state],
]


class PeopleStage(Stage):
    def __init__(self, settings: Analysis, state: State | None = None) -> None:
        super().__init__(settings, DECLARED, state or State())
        self._open_game()

    @classmethod
    def restore(cls, records: Mapping[str, bytes]) -> "PeopleStage":
        """The stage whose changes, applied in order, left these records."""
        with restoring():
            restored = Restored(records, DECLARED)
            people = PeopleStage(restored.settings, restored.states[""])
        people.converted = restored.converted
        return people

    def process(self, summary: Summary) -> None:
        if summary.format > SUMMARY_FORMAT:
            raise NewerState(f"summaries of format {summary.format}")
        if summary.kind == "settings":
            self.configure(msgspec.json.decode(summary.body, type=Analysis), summary.received)
        elif summary.kind == "edit":
            self.finish_handover()
            self._edit(msgspec.json.decode(summary.body, type=RuleEdit))
        elif summary.kind == "handover":
            self._handovers.hold(summary)
        else:
            if summary.received:
                self.finish_handover()
            if summary.kind != "counts" and not self._handovers.was_published(summary):
                self.game.process(summary)
            self._watch.hear(summary)

    def finish_handover(self) -> None:
        """All partitions have handed over. The processors are built anew from what they gave."""
        if self._handovers.waiting:
            self._handovers.take_over()
            self.game.flush()
            skipped = self.game.timers.skipped
            self._open_game()
            self.game.timers.skipped = skipped

    def configure(self, settings: Analysis, at: int = 0) -> None:
        """Use these settings from the next summary on. `at` dates what that does to the rules."""
        if settings != self.settings:
            self.flush()
            former, self.settings = self.settings, settings
            self._open_game()
            for version in self.game.rulebook.changed_by(former, settings, at):
                self._decide(version)

    def follow(self, version: RuleVersion) -> None:
        """Put an accepted edit in force."""
        game = self.game
        game.rulebook.follow(version)
        game.rules = game.rulebook.in_force(self.settings)
        for processor in game.enabled:
            processor.on_rules()

    def skip_timers(self, firings: Collection[Firing]) -> None:
        self.game.timers.skipped = frozenset(firings)

    def flush(self) -> None:
        self.game.flush()
        if self.game.people.loaded > stage.ALWAYS_LOADED:
            self.state.unload_unused(self.game.now)

    def flush_some(self, most: int) -> int:
        return self.game.flush_some(most)

    def _edit(self, edit: RuleEdit) -> None:
        newest = self.game.rulebook.number(edit.rule)
        if not (edit.echo and edit.replaces < newest):
            self._decide(judge(edit, newest, self.game.rules, self.settings))

    def _decide(self, version: RuleVersion) -> None:
        """The play stage is told as well, since it reports only the triggers that rules need."""
        self.game.emit(version)
        if version.refusal is None:
            self.follow(version)
            self.output.messages.append(version)

    def _open_game(self) -> None:
        self.game: Game = Game(self.settings, self.state, self.output, PIPELINE)
        self._handovers: Handovers = self.game.processor(Handovers)
        self._watch: PatchWatch = self.game.processor(PatchWatch)
