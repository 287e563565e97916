"""From a fresh clone to the demo's first page, beside release 0.1.0.

Each run clones the last commit, or the release's, into a temporary folder, and starts `make demo`
there. The time ends when the dashboard's front page is served. Both use the caller's pip cache:
set `PIP_NO_CACHE_DIR=1` to include the downloads.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import click

from benchmarks.releases import BASELINE, BASELINE_COMMIT, alone_option, clone, environment
from benchmarks.targets import Target, in_turns, runs_option, show_medians
from scripts.deployment import ROOT
from scripts.servers import free_ports

SECONDS = "Seconds to the first page"
PATIENCE_SECONDS = 1_800


def is_served(port: int) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/", timeout=60) as page:
        return b"<html" in page.read()
    return False


def first_page(command: list[str], folder: Path) -> float:
    """When it was served, by `time.monotonic`."""
    (port,), deadline = free_ports(1), time.monotonic() + PATIENCE_SECONDS
    # The demo's store is temporary too, and a killed demo would leave it behind.
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w+") as log:
        env = environment() | {"PLAYPULSE_WEB_PORT": str(port), "TMPDIR": scratch}
        demo = subprocess.Popen(
            command, cwd=folder, env=env, stdout=log, stderr=log, start_new_session=True
        )
        try:
            while not is_served(port):
                if demo.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise click.ClickException(f"the demo served no page:\n{log.read()[-4000:]}")
                time.sleep(0.2)
            return time.monotonic()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(demo.pid, signal.SIGKILL)
            demo.wait()


def from_a_clone(commit: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        clone(commit, Path(folder))
        return first_page(["make", "demo", f"PYTHON={sys.executable}"], Path(folder)) - began


@click.command(help=__doc__)
@runs_option
@alone_option
def main(runs: int, alone: bool) -> None:
    last = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], cwd=ROOT, text=True)
    commits = {f"Commit {last.strip()}": last.strip()}
    commits |= {} if alone else {BASELINE: BASELINE_COMMIT}
    figures = {name: {SECONDS: []} for name in commits}
    for name in in_turns(list(commits), runs):
        figures[name][SECONDS].append(seconds := from_a_clone(commits[name]))
        click.echo(f"{name}: {seconds:.0f} s")
    show_medians("`make demo` in a fresh clone.", figures, [Target(SECONDS, most=1 / 2)])


if __name__ == "__main__":
    main()
