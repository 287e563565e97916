"""A replay: leave out what is finished, resume what is not, and checkpoint on the way."""

import itertools
import time
from collections import Counter
from collections.abc import Callable, Sequence

import msgspec
from xxhash import xxh3_128_hexdigest

from processors.engine import Engine
from schemas.erasure import Erasure, PersonErasure
from schemas.errors import PlaypulseError
from schemas.event import Event
from schemas.settings import Analysis, Settings
from schemas.summaries import EraseOrder
from schemas.wall_clock import now_millis
from sinks.background import BackgroundInserts
from sinks.blocks import Blocks
from sinks.erased_letters import TABLE as LETTERS
from sinks.erased_letters import sweep
from sinks.erasure import erase
from sinks.erasure_list import ErasureList
from sinks.mutations import mutate
from sinks.store import Store
from streams.children import Child
from streams.ordering import Spool, SpooledLog
from streams.partition.failures import Failure
from streams.partition.stored_ids import Page, read_page
from streams.replay.checkpoint import Checkpoint, Rebuild, Unfinished
from streams.replay.feed import Feed, feed
from streams.replay.overlap import new_logs
from streams.replay.rebuild import rebuild
from streams.replay.remote import Remotes
from streams.replay.rule_edits import follow_edits
from streams.replay.steps import EngineFailed
from streams.replay.summary import Summary
from streams.replay.training import train
from streams.upgrade.replay import is_old_run

WRITER = "replay"

Report = Callable[[float], None]
"""Is told the share of the records that is done."""


def replay(
    spool: Spool, store: Store, settings: Settings, report: Report, children: Sequence[Child] = ()
) -> Summary:
    """Add the spooled logs to a store that `WRITER` has claimed.

    `children` come from `start_child`, and run the play stage if the spool has headers.
    """
    checkpoint, summary, analysis = Checkpoint(store), Summary(), settings.analysis()
    _finish_erasures(store, checkpoint)
    logs = new_logs(spool, checkpoint.progress.finished, summary)
    if not logs:
        # The last run may have failed at these, its last steps.
        has_models = analysis.predictions or analysis.churn.challengers
        if checkpoint.progress.rebuild or (has_models and not checkpoint.progress.unfinished):
            engine = _rebuilt(store, checkpoint, checkpoint.restore(analysis), summary)
            if has_models and not checkpoint.progress.unfinished:
                _configure(store, checkpoint, engine, analysis, now_millis(), summary)
                if summary.settings_changed and not summary.trained:
                    store.insert(engine.take_rows())
                    checkpoint.save(engine)
        checkpoint.prune()
        return summary
    engine = _rebuilt(store, checkpoint, checkpoint.restore(analysis), summary)
    run = _begin(checkpoint, logs, spool.as_logged, analysis, engine.play.log_clock.now)
    summary.resumed_after = run.position
    if not run.position:
        _forget_earlier_tries(store, logs, checkpoint, run)
    _configure(store, checkpoint, engine, analysis, run.began, summary)

    total = sum(log.records for log in logs)
    records = itertools.islice(spool.records(logs), run.position, None)
    # A resumed run must skip just what it did before, so its own erasures don't count.
    erased = ErasureList.load(store, recorded_before=run.began) or None
    try:
        with BackgroundInserts(store) as inserts:

            def stored_ids(server: str, since: int, version: int) -> Page:
                inserts.settle(Event)
                return read_page(store, server, since, version)

            events = sum((log.servers for log in logs), Counter[str]())
            if remotes := Remotes(children, events, inserts, stored_ids):
                engine = remotes.take_over(engine, run.failures)
            feeding = Feed(engine, spool.logs, run, summary, inserts.gather, erased, remotes)
            feeding.local.consult(stored_ids)
            while True:
                save_at = time.monotonic() + settings.replay.checkpoint_seconds
                for _ in feeding.batches(records, until=save_at):
                    report(run.position / total)
                if run.position >= total:
                    break
                changes = remotes.take_changes()
                inserts.flush()
                checkpoint.save(engine, changes)
            feeding.catch_up()
            changes = remotes.take_changes()
            inserts.gather(engine.take_rows())
            inserts.flush()
    except EngineFailed as error:
        raise PlaypulseError(f"{error.what}. {_way_on(store, error.failure)}") from error

    _screen_letters(store, run)
    checkpoint.progress.unfinished = None
    checkpoint.progress.rebuild = Rebuild() if run.far_behind else None
    # A log that gave nothing may be tried again, with a mended mapping.
    checkpoint.progress.finished += [
        log.content for log in logs if run.rejected.get(log.key, 0) < log.records
    ]
    checkpoint.save(engine, changes)
    _rebuilt(store, checkpoint, engine, summary)
    checkpoint.prune()
    return summary


def erase_people(store: Store, settings: Settings, order: EraseOrder) -> None:
    """Erase people from a replayed store, under the settings that it was replayed with."""
    checkpoint = Checkpoint(store)
    engine = _rebuilt(store, checkpoint, checkpoint.restore(settings.analysis()), Summary())
    engine.erase(order)
    rows = Blocks(engine.take_rows())
    orders, rows.erasures = rows.erasures, []
    store.insert_all([rows])
    # Once the engine has forgotten, only this tells a second try which rows are still to go.
    checkpoint.progress.erasures += [each for each in orders if isinstance(each, Erasure)]
    checkpoint.progress.person_erasures += [e for e in orders if isinstance(e, PersonErasure)]
    checkpoint.save(engine)
    _finish_erasures(store, checkpoint)
    checkpoint.prune()


def require_finished(store: Store) -> None:
    if run := Checkpoint(store).progress.unfinished:
        raise PlaypulseError(f"finish the interrupted replay of {', '.join(run.logs):.300} first")


def dry_run(spool: Spool, settings: Settings, report: Report) -> Summary:
    """Count what a replay into an empty store would, and store nothing."""
    summary = Summary()
    logs = new_logs(spool, [], summary)
    total = sum(log.records for log in logs)
    engine = Engine(without_models(settings.analysis()))
    for _ in feed(engine, spool.records(logs), spool.logs, now_millis(), summary):
        report((summary.read - summary.skipped) / total)
    return summary


def require_an_event(spool: Spool, settings: Settings) -> None:
    """A wrong file or mapping must not cost a store its contents."""
    summary = Summary()
    engine = Engine(without_models(settings.analysis()))
    records = spool.records(new_logs(spool, [], summary))
    if not any(summary.accepted for _ in feed(engine, records, spool.logs, now_millis(), summary)):
        example = summary.commonest_reject()
        why = f"; for example {example.origin}: {example.reason}" if example else ""
        raise PlaypulseError(f"the logs hold no usable event, so the store was not emptied{why}")


def _begin(
    checkpoint: Checkpoint,
    logs: Sequence[SpooledLog],
    as_logged: bool,
    settings: Analysis,
    log_clock: int,
) -> Unfinished:
    contents, names = [log.content for log in logs], [log.name for log in logs]
    identity = xxh3_128_hexdigest(msgspec.json.encode((contents, (as_logged, settings))))
    run = checkpoint.progress.unfinished
    if run is None:
        run = Unfinished(identity, names, now_millis(), log_clock=log_clock)
        checkpoint.progress.unfinished = run
        checkpoint.commit()
    elif is_old_run(run.identity, contents, as_logged, names == run.logs):
        run.identity = identity
    elif run.identity != identity:
        raise PlaypulseError(
            f"a replay of {', '.join(run.logs):.300} into this store was interrupted: run it again "
            "with the same files and settings, or empty the store with --replace"
        )
    return run


def _forget_earlier_tries(
    store: Store, logs: Sequence[SpooledLog], checkpoint: Checkpoint, run: Unfinished
) -> None:
    """A log that was rejected whole is read again, so its records are accepted or rejected anew."""
    finished = {content.received for content in checkpoint.progress.finished}
    if digests := [log.digest for log in logs if log.content.received not in finished]:
        earlier = f"source IN {digests} AND toUnixTimestamp64Milli(at) != {run.began}"
        mutate(store, LETTERS, "DELETE", earlier)


def _rebuilt(store: Store, checkpoint: Checkpoint, engine: Engine, summary: Summary) -> Engine:
    """The engine, with its people stage made anew if that is due."""
    if not (due := checkpoint.progress.rebuild):
        return engine
    summary.rebuilt_people = True
    try:
        return rebuild(store, checkpoint, engine, due)
    except EngineFailed as error:
        raise PlaypulseError(f"{error.what}. {_way_on(store, error.failure)}") from error


def _configure(
    store: Store,
    checkpoint: Checkpoint,
    engine: Engine,
    settings: Analysis,
    at: int,
    summary: Summary,
) -> None:
    """Put the settings and the rules' edits in force.

    New models learn the store's history, and so do those whose saved form can't be loaded.
    """
    summary.settings_changed = engine.settings != settings
    follow_edits(store, engine)
    engine.configure(settings, at)
    game = engine.people.game
    game.learners.load_all()
    summary.trained = game.learners.untrained()
    if summary.trained:
        for part in train(store, engine.settings, summary.trained, game.clock.now):
            engine.adopt(part)
        store.insert(engine.take_rows())
        checkpoint.save(engine)


def _finish_erasures(store: Store, checkpoint: Checkpoint) -> None:
    progress = checkpoint.progress
    if progress.erasures or progress.person_erasures:
        erase(store, [*progress.erasures, *progress.person_erasures])
        progress.erasures, progress.person_erasures = [], []
        checkpoint.commit()


def _screen_letters(store: Store, run: Unfinished) -> None:
    """An `erase` event took only the letters stored by then, which depends on the checkpoints."""
    if store.query(f"SELECT 1 FROM erasures WHERE recorded >= {run.began} LIMIT 1").rows:
        sweep(store, ErasureList.load(store), f"toUnixTimestamp64Milli(at) = {run.began}")


def _way_on(store: Store, failure: Failure | None) -> str:
    """Note the failure beside the last checkpoint, and say what the user can do."""
    checkpoint = Checkpoint(store)
    interrupted = checkpoint.progress.rebuild or checkpoint.progress.unfinished
    if failure is None or interrupted is None:
        return (
            "The last checkpoint stands: a mended release can go on from it, or you can switch "
            "off the analysis that failed and start again with --replace"
        )
    interrupted.failures.append(failure)
    checkpoint.commit()
    part = "the summary or time mark that failed" if failure.place else "it"
    change = (
        f"the timer {failure.timer.timer} dropped" if failure.timer else f"{part} as a dead letter"
    )
    return f"Run this again, without --replace, to go on from the last checkpoint with {change}"


def without_models(settings: Analysis) -> Analysis:
    """For a run that only counts."""
    switched_off = {
        name: msgspec.structs.replace(section, enabled=False)
        for name, section in msgspec.structs.asdict(settings).items()
        if hasattr(section, "enabled")
    }
    return msgspec.structs.replace(settings, predictions={}, **switched_off)
