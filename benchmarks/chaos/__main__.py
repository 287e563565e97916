"""`python -m benchmarks.chaos --faults N --seed S`. docs/running/guarantees.md has the method."""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks.chaos.run import chaos_servers, run
from benchmarks.chaos.schedule import schedule


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chaos")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1, help="of the game and the order of faults")
    parser.add_argument("--outage", type=float, default=60, help="seconds of each ClickHouse fault")
    options = parser.parse_args()
    logs, began = Path(tempfile.mkdtemp(prefix="playpulse-chaos-")), time.monotonic()

    def report(line: str) -> None:
        print(f"{time.monotonic() - began:5.0f} s {line}", file=sys.stderr)

    report(f"The workers' logs are in {logs}")
    faults = schedule(options.faults, Random(options.seed))
    with chaos_servers() as servers:
        verdict = run(faults, options.seed, servers, logs, options.outage, report=report)
    report("Checked")
    print(*verdict.facts, *verdict.wrongs, sep="\n")
    print(", ".join(f"{table} {count:,}" for table, count in verdict.rows.items()))
    print("FAILED" if verdict.wrongs else "Nothing was lost, repeated or changed.")
    sys.exit(bool(verdict.wrongs))


if __name__ == "__main__":
    main()
