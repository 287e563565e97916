"""`playpulse replay`."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from playpulse.options import use_plugins, warn_if_unsplit, with_logs, with_period, with_settings
from schemas.adjustments import MEANINGS
from schemas.errors import PlaypulseError, SettingsError

if TYPE_CHECKING:
    from schemas.settings import Settings
    from streams.logs.period import Period
    from streams.replay.summary import Summary

_SET_ASIDE = "SELECT model, note FROM models WHERE verdict = 'set aside' ORDER BY model"


@click.command()
@with_logs
@with_period
@click.option("--dry-run", is_flag=True, help="Count and explain, but store nothing.")
@click.option("--replace", is_flag=True, help="Empty the store first.")
@click.option("--json", "as_json", is_flag=True, help="Print the summary as one JSON object.")
@with_settings
def replay(
    settings: Settings,
    files: tuple[str, ...],
    mapping: str | None,
    as_logged: bool,
    period: Period,
    dry_run: bool,
    replace: bool,
    as_json: bool,
) -> None:
    """Run archived logs through the engine, into the store. No alert is delivered.

    A FILE may also be a folder, a glob, - for standard input, a SQL URL, another store,
    or a topic: kafka://HOST:PORT/TOPIC.
    """
    import msgspec

    from playpulse.progress import progress_bar
    from playpulse.replay_start import Start
    from sinks.location import same_store
    from streams.logs import find_logs

    if not dry_run and any(same_store(file, settings.store) for file in files):
        raise SettingsError("a store cannot be replayed into itself: give --store another")
    use_plugins(settings)
    with ExitStack() as stack:
        logs = list(find_logs(files, mapping, period, settings))
        start = Start(stack, settings, logs, as_logged=as_logged, dry_run=dry_run)
        from playpulse.reports.feed_health import count_misdated
        from playpulse.reports.game import describe_game
        from streams.replay import run

        if dry_run:
            spool = start.spool()
            summary = run.dry_run(spool, settings, stack.enter_context(progress_bar("Replaying")))
        else:
            children = start.children()
            start.open_early()
            spool = start.spool()
            report = stack.enter_context(progress_bar("Replaying"))
            if replace:
                run.require_an_event(spool, settings)
            store = start.store()
            store.claim(run.WRITER, replace=replace)
            summary = run.replay(spool, store, settings, report, children)
            summary.wrong_clock = count_misdated(store, describe_game(store))
            summary.set_aside = dict(map(tuple, store.query(_SET_ASIDE).rows))

    warn_if_unsplit(settings.kafka.key)
    _print_notices(summary)
    if as_json:
        click.echo(msgspec.json.encode(summary))
    else:
        _print_summary(summary, examples=dry_run)
    example = summary.commonest_reject()
    if example and not (summary.accepted or summary.duplicates or summary.resumed_after):
        raise PlaypulseError(
            f"every record was rejected; for example {example.origin}: {example.reason}. "
            "`playpulse inspect FILE` proposes a mapping"
        )
    if summary.over_limit:
        passed = ", ".join(f"{count:,} past {name}" for name, count in summary.over_limit.items())
        again = "" if dry_run else " and replay the logs again with --replace"
        raise PlaypulseError(
            f"events were rejected for passing a limit: {passed}. Raise it with --set, "
            f"or mend the mapping if that field should have fewer values,{again}".rstrip(",")
        )


def _print_notices(summary: Summary) -> None:
    for name in summary.already_replayed:
        click.echo(f"Left out {name}: its content has been replayed already.", err=True)
    for name in summary.continued:
        click.echo(f"Left out the beginning of {name}: it has been replayed already.", err=True)
    for name in summary.overlapping:
        click.echo(f"Warning: {name} repeats an event of an earlier log, counted again.", err=True)
    if summary.resumed_after:
        click.echo(f"Resumed after {summary.resumed_after:,} records.", err=True)
    if summary.rebuilt_people:
        notice = "A log reached far behind the others, so people, scores and alerts were made anew."
        click.echo(notice, err=True)
    if trained := [name for name in summary.trained if not name.endswith("/baseline")]:
        click.echo(f"Trained on the store's history: {', '.join(trained)}.", err=True)
    for name, why in summary.set_aside.items():
        click.echo(f"Warning: {name} is set aside: {why}", err=True)
    if summary.rewound:
        click.echo("A server's clock had run ahead of its players, and has gone back.", err=True)
    if summary.settings_changed:
        click.echo("The settings differ from the last replay's, and apply from here on.", err=True)


def _print_summary(summary: Summary, *, examples: bool) -> None:
    click.echo(
        f"{summary.read:,} read: {summary.accepted:,} accepted, {summary.duplicates:,} duplicates, "
        f"{summary.rejected:,} rejected, {summary.skipped:,} skipped"
    )
    for how, meaning in MEANINGS.items():
        if count := getattr(summary, how):
            click.echo(f"  {count:,} {meaning}")
    for cause, rejects in sorted(summary.rejects.items(), key=lambda item: -item[1].count):
        click.echo(f"\n{rejects.count:,} rejected: {cause}")
        for example in rejects.examples[: None if examples else 1]:
            click.echo(f"  {example.origin}: {example.reason}")
            if examples:
                click.echo(f"    {example.record!r}")
