"""A replay: leave out what is finished, resume what is not, and checkpoint on the way."""

import itertools
import time
from collections.abc import Callable, Sequence

import msgspec
from xxhash import xxh3_128_hexdigest

from processors.engine import Engine
from schemas.errors import PlaypulseError
from schemas.event import Event
from schemas.settings import Analysis, Settings
from schemas.wall_clock import now_millis
from sinks.background import BackgroundInserts
from sinks.erasure import ErasureList, wait_for_deletes
from sinks.store import Store
from streams.live.failures import Failure
from streams.ordering import Spool, SpooledLog
from streams.replay.checkpoint import Checkpoint, Unfinished
from streams.replay.feed import EngineFailed, feed
from streams.replay.overlap import new_logs
from streams.replay.summary import Summary

WRITER = "replay"

Report = Callable[[float], None]
"""Is told the share of the records that is done."""


def replay(spool: Spool, store: Store, settings: Settings, report: Report) -> Summary:
    """Add the spooled logs to a store that `WRITER` has claimed."""
    checkpoint, summary, analysis = Checkpoint(store), Summary(), settings.analysis()
    logs = new_logs(spool, checkpoint.progress.finished, summary)
    if not logs:
        return summary
    engine = checkpoint.restore(analysis)
    run = _begin(checkpoint, logs, (spool.as_logged, analysis))
    summary.resumed_after = run.position
    summary.settings_changed = engine.settings != analysis
    engine.configure(analysis)

    total = sum(log.records for log in logs)
    records = itertools.islice(spool.records(logs), run.position, None)
    # A resumed run must skip just what it did before, so its own erasures don't count.
    erased = ErasureList.load(store, recorded_before=run.began)
    save_at = time.monotonic() + settings.replay.checkpoint_seconds
    try:
        with BackgroundInserts(store) as inserts:
            for rows in feed(
                engine, records, spool.logs, run.began, summary, erased or None, run, inserts.gather
            ):
                inserts.add(rows)
                report(run.position / total)
                if run.position < total and time.monotonic() > save_at:
                    inserts.flush()
                    checkpoint.save(engine)
                    save_at = time.monotonic() + settings.replay.checkpoint_seconds
            inserts.add(engine.take_rows())
            inserts.flush()
    except EngineFailed as error:
        raise PlaypulseError(f"{error.what}. {_way_on(store, error.failure)}") from error

    checkpoint.progress.unfinished = None
    # A log that gave nothing may be tried again, with a mended mapping.
    checkpoint.progress.finished += [
        log.content for log in logs if run.rejected.get(log.key, 0) < log.records
    ]
    checkpoint.save(engine)
    checkpoint.prune()
    wait_for_deletes(store)
    return summary


def load_numba() -> None:
    """Most of a second's work, which the first model to run would do otherwise."""
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()


def amend(store: Store, settings: Settings, events: Sequence[Event]) -> None:
    """Apply a few events to a replayed store, under the settings that it was replayed with."""
    checkpoint = Checkpoint(store)
    if run := checkpoint.progress.unfinished:
        raise PlaypulseError(f"finish the interrupted replay of {', '.join(run.logs):.300} first")
    engine = checkpoint.restore(settings.analysis())
    for event in events:
        engine.process(event, event.ts)
    store.insert(engine.take_rows())
    checkpoint.save(engine)
    checkpoint.prune()


def dry_run(spool: Spool, settings: Settings, report: Report) -> Summary:
    """Count what a replay into an empty store would, and store nothing."""
    summary = Summary()
    logs = new_logs(spool, [], summary)
    total = sum(log.records for log in logs)
    engine = Engine(_without_models(settings.analysis()))
    for _ in feed(engine, spool.records(logs), spool.logs, now_millis(), summary):
        report((summary.read - summary.skipped) / total)
    return summary


def require_an_event(spool: Spool, settings: Settings) -> None:
    """A wrong file or mapping must not cost a store its contents."""
    summary = Summary()
    engine = Engine(_without_models(settings.analysis()))
    records = spool.records(new_logs(spool, [], summary))
    if not any(summary.accepted for _ in feed(engine, records, spool.logs, now_millis(), summary)):
        example = summary.commonest_reject()
        why = f"; for example {example.origin}: {example.reason}" if example else ""
        raise PlaypulseError(f"the logs hold no usable event, so the store was not emptied{why}")


def _begin(checkpoint: Checkpoint, logs: Sequence[SpooledLog], options: object) -> Unfinished:
    identity = xxh3_128_hexdigest(msgspec.json.encode(([log.content for log in logs], options)))
    run = checkpoint.progress.unfinished
    if run is None:
        run = Unfinished(identity, [log.name for log in logs], now_millis())
        checkpoint.progress.unfinished = run
        checkpoint.commit()
    elif run.identity != identity:
        raise PlaypulseError(
            f"a replay of {', '.join(run.logs):.300} into this store was interrupted: run it again "
            "with the same files and settings, or empty the store with --replace"
        )
    return run


def _way_on(store: Store, failure: Failure | None) -> str:
    """Note the failure beside the last checkpoint, and say what the user can do."""
    checkpoint = Checkpoint(store)
    if failure is None or checkpoint.progress.unfinished is None:
        return (
            "The last checkpoint stands: a mended release can go on from it, or you can switch "
            "off the analysis that failed and start again with --replace"
        )
    checkpoint.progress.unfinished.failures.append(failure)
    checkpoint.commit()
    change = f"the timer {failure.timer.timer} dropped" if failure.timer else "it as a dead letter"
    return f"Run this again, without --replace, to go on from the last checkpoint with {change}"


def _without_models(settings: Analysis) -> Analysis:
    switched_off = {
        name: msgspec.structs.replace(section, enabled=False)
        for name, section in msgspec.structs.asdict(settings).items()
        if hasattr(section, "enabled")
    }
    return msgspec.structs.replace(settings, **switched_off)
