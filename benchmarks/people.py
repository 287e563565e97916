"""The people stage alone: its speed, and its memory for each of a million people.

The play stage turns a simulated game into summaries. The people stage takes them as a worker would:
it decodes each, fires its timers, and encodes its rows and its checkpoints. It first takes the
game's history, up to a day on which 5% of all who ever played are active. Its checkpoint is then
copied under new ids, and all the copies play that day. The memory is the growth of the process over
that restore and that day.
"""

import time
from collections.abc import Iterable
from importlib import import_module
from itertools import islice
from pathlib import Path

import click
import msgspec
import orjson

from benchmarks.copies import MARK, copied, numbers, origins_in
from benchmarks.engine_work import fresh_process, resident
from benchmarks.logs import PLAYERS, by_day, simulated
from benchmarks.million import GAME_DAYS, typical_day
from benchmarks.targets import markdown, verdict
from online_models.warm_up import warm_up
from processors.people.stage import PeopleStage
from processors.play.stage import PlayStage
from processors.runtime.stage import FRESH_FOR
from schemas.event_parser import parse_event
from schemas.settings import Analysis
from schemas.summaries import Envelope
from sinks.blocks import Blocks

TARGET_RATE, TARGET_BYTES = 10_000, 1_536
FLUSH_EVERY, SAVE_EVERY = 10_000, 100_000

_decode = msgspec.msgpack.Decoder(Envelope).decode


def summaries_by_day(log: Path, days: int) -> list[list[bytes]]:
    """Only those that are stored, so that no cheap mark of a clock flatters the rate."""
    play, found = PlayStage(Analysis()), []
    for lines in islice(by_day(log), days):
        for event in map(parse_event, lines):
            event.player += MARK
            event.account = event.account and event.account + MARK
            play.process(event, event.ts)
        play.take_rows()
        stored = [each for each in play.take_messages() if each.summary.serial]
        found.append(list(map(msgspec.msgpack.encode, stored)))
    return found


def host(stage: PeopleStage, summaries: Iterable[bytes]) -> float:
    """Summaries for each second of CPU time."""
    blocks, count, began = Blocks(), 0, time.process_time()
    for count, packed in enumerate(summaries, 1):
        stage.process(_decode(packed).summary)
        if count % FRESH_FOR == 0:
            blocks.add(stage.take_finished_rows())
        if count % FLUSH_EVERY == 0:
            blocks = flush(stage, blocks)
        if count % SAVE_EVERY == 0:
            stage.take_changes()
    flush(stage, blocks)
    stage.take_changes()
    return count / (time.process_time() - began)


def flush(stage: PeopleStage, blocks: Blocks) -> Blocks:
    stage.take_messages()
    blocks.add(stage.take_rows())
    for block in blocks.by_kind.values():
        block.encode()
    return Blocks()


def loop_rate(log: Path) -> float:
    with log.open("rb") as file:
        lines = list(islice(file, 200_000))
    began = time.process_time()
    for line in lines:
        orjson.loads(line)
    return len(lines) / (time.process_time() - began)


def measure(log: Path, days: list[list[bytes]], wanted: int) -> list[list[str]]:
    def row(name: str, stage: PeopleStage, summaries: Iterable[bytes]) -> list[str]:
        loop, rate = loop_rate(log), host(stage, summaries)
        share = 2 * rate / (loop + loop_rate(log))
        figures = f"{len(stage.game.people):,}", f"{rate:,.0f}", f"{share:.3f}"
        return [name, *figures, verdict(rate >= TARGET_RATE)]

    warm_up(Analysis())
    # The stage imports this on its fifteenth day, which is start-up and no work on a summary.
    import_module("river.drift")
    history, small = [packed for day in days[:-1] for packed in day], PeopleStage(Analysis())
    rows = [[*row(f"Days 1 to {len(days) - 1}", PeopleStage(Analysis()), history), "", ""]]
    for packed in history:
        small.process(_decode(packed).summary)
    copies = -(-wanted // len(small.game.people))
    marks, before = [number.encode() for number in numbers(copies)], resident()
    stage = PeopleStage.restore(copied(small.take_changes(), origins_in(small), copies))
    last_day = (each.replace(MARK.encode(), mark) for each in days[-1] for mark in marks)
    rows.append(row(f"Day {len(days)}, copied", stage, last_day))
    size = (resident() - before) / len(stage.game.people)
    rows[-1] += [f"{size:,.0f}", verdict(size <= TARGET_BYTES)]
    return rows


@click.command(help=__doc__)
@click.option("--players", default=PLAYERS, show_default=True, help="Of the simulated game.")
@click.option("--copied", "wanted", default=1_000_000, show_default=True, help="People in all.")
def main(players: int, wanted: int) -> None:
    log = simulated(players, GAME_DAYS)
    days = summaries_by_day(log, typical_day(log)[0] + 1)
    with fresh_process() as process:
        rows = process.submit(measure, log, days, wanted).result()
    columns = ["Simulated", "People", "Summaries a second", "Of the `orjson` loop"]
    columns += [f"{TARGET_RATE:,}", "Bytes each", f"{TARGET_BYTES:,}"]
    markdown("The people stage alone.", columns, rows)


if __name__ == "__main__":
    main()
