"""Making the people stage and its rows anew from the stored summaries.

It is needed once a run has reached far behind the game's clock. It can be cut short anywhere: the
store says that it is due until the new state is saved, and each try begins by deleting the rows.
"""

from processors.engine import Engine
from processors.people.rules.state import FORMER_IDS
from processors.people.stage import PeopleStage
from processors.runtime.state import State
from schemas.errors import Rejected
from schemas.shard import PEOPLE_FIRST_STEP
from schemas.table import Row
from schemas.tables import all_tables
from schemas.tables.alerts import Alert
from schemas.tables.churn import ChurnOutcome, ChurnScore
from schemas.tables.dead_letters import DeadLetter, dead_letter
from schemas.tables.experiments import ExperimentRow
from schemas.tables.offers import OfferRow
from schemas.tables.summaries import Summary
from schemas.wall_clock import now_millis
from sinks.blocks import Blocks, Rows
from sinks.ddl import data_table
from sinks.lost_claims import note_lost_claims
from sinks.mutations import mutate
from sinks.store import Store
from streams.replay.checkpoint import Checkpoint, Rebuild
from streams.replay.feed import drop_messages
from streams.replay.rule_edits import follow_edits
from streams.replay.steps import EngineFailed, PeopleSteps, StepFailed
from streams.replay.stored_summaries import stored_summaries

INSERT_EVERY = 50_000


def rebuild(store: Store, checkpoint: Checkpoint, engine: Engine, due: Rebuild) -> Engine:
    """Returns the engine as it is then saved. Raises EngineFailed."""
    note_lost_claims(store)
    for table in all_tables():
        mutate(store, data_table(table), "DELETE", f"version >= {PEOPLE_FIRST_STEP}")
    state = State()
    for present, former in engine.people.state.scalars(FORMER_IDS).items.items():
        state.scalars(FORMER_IDS).put(present, former)
    people, inherited = PeopleStage(engine.settings, state), _Inherited(store)
    end, engine = engine.people.game.clock.now, Engine(engine.settings, engine.play, people)
    follow_edits(store, engine)
    position, rows = 0, Blocks()

    def letter(position: int, why: Rejected, raw: bytes, part: str) -> DeadLetter:
        return dead_letter("summaries", f"rebuild:{position}{part}", now_millis(), why, raw)

    steps = PeopleSteps(people, due.failures, letter)
    try:
        for position, summary in enumerate(stored_summaries(store), 1):
            steps.hear(summary, position)
            if summary.at <= inherited.last:
                rows.add(inherited.screen(people.take_finished_rows(), summary.at))
            if position % INSERT_EVERY == 0:
                drop_messages(engine)
                rows.add(inherited.screen(people.take_rows()))
                store.insert_all([rows])
                rows = Blocks()
        steps.hear(Summary("mark", "", end, end, end), position + 1)
    except StepFailed as error:
        where = f"on stored summary {error.failure.offset:,}"
        raise EngineFailed(where, error.failure) from error
    drop_messages(engine)
    rows.add(inherited.screen(people.take_rows()))
    store.insert_all([rows])
    checkpoint.progress.rebuild = None
    checkpoint.save(engine, new_people=True)
    return engine


class _Inherited:
    """An upgraded store keeps its earlier alerts, scores and experiments. None is given again."""

    def __init__(self, store: Store) -> None:
        # The rows of this release have been deleted by now.
        ends = """
            SELECT server, toUnixTimestamp64Milli(max(at)) FROM (
                SELECT server, at FROM summaries_data WHERE serial < 0
                UNION ALL SELECT server, at FROM alerts_data
                UNION ALL SELECT server, at FROM churn_scores_data
            ) GROUP BY server
        """
        self.until: dict[str, int] = dict(map(tuple, store.query(ends).rows))
        self.last = max(self.until.values(), default=0)
        self._experiments = set(map(tuple, store.query("SELECT server, id FROM experiments").rows))

    def screen(self, rows: Rows, at: int | None = None) -> Rows:
        """`at` is when they arose, unless that was after the upgrade."""

        def is_new(row: Row) -> bool:
            if isinstance(row, ExperimentRow):
                return (row.server, row.id) not in self._experiments
            if isinstance(row, Alert | OfferRow | ChurnScore):
                return row.at > self.until.get(row.server, 0)
            # An outcome bears the time of its score, and may have been pending at the upgrade.
            if at is not None and isinstance(row, ChurnOutcome):
                return at > self.until.get(row.server, 0)
            return True

        return {kind: list(filter(is_new, batch)) for kind, batch in rows.items()}
