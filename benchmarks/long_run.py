"""Memory while the same players play the same four weeks again and again, with new event ids."""

import click
import orjson

from benchmarks.engine_work import Host, resident
from benchmarks.logs import millis, simulated
from benchmarks.targets import markdown, verdict
from schemas.time import DAY, to_text

LAP_DAYS, LAP_PLAYERS = 28, 200
FLAT = 0.02
"""The most that memory and the checkpoint may grow over the second half of the long run."""


def show_long_run(laps: int) -> None:
    with simulated(LAP_PLAYERS, LAP_DAYS).open("rb") as file:
        events = [(millis(event["ts"]), event) for event in map(orjson.loads, file)]

    def again(ts: int, event: dict, lap: int) -> bytes:
        fresh = {"ts": to_text(ts + lap * LAP_DAYS * DAY), "id": f"{event['id']}-{lap}"}
        # Standing parties keep their ids, but those of strangers' groups never return.
        if event.get("group", "").startswith("g"):
            fresh["group"] = f"{event['group']}-{lap}"
        return orjson.dumps(event | fresh)

    host, sizes, rows = Host(), {}, []
    host.saved = {}
    for lap in range(1, laps + 1):
        host.feed(again(ts, event, lap) for ts, event in events)
        if lap in (1, laps // 4, laps // 2, 3 * laps // 4, laps):
            host.save()
            sizes[lap] = resident(), sum(len(key) + len(value) for key, value in host.saved.items())
            megabytes = [f"{size / 1e6:,.2f}" for size in sizes[lap]]
            rows.append([f"{lap * LAP_DAYS:,}", f"{host.events:,}", *megabytes])
            click.echo(f"Day {rows[-1][0]}: {megabytes[0]} MB resident")
    growth = [end / middle - 1 for middle, end in zip(sizes[laps // 2], sizes[laps], strict=True)]
    markdown(
        f"Simulated, {len({event['player'] for _, event in events})} players. Over the second "
        f"half the process grew by {growth[0]:.1%} and the checkpoint by {growth[1]:.1%}, where "
        f"{FLAT:.0%} is allowed: {verdict(max(growth) <= FLAT)}.",
        ["Day", "Events", "Resident MB", "Checkpoint's MB"],
        rows,
    )
