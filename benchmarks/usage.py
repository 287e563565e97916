"""The CPU time and memory of a process and all its descendants, as Linux reports them."""

import os
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SAMPLE_SECONDS = 0.1


class Usage(NamedTuple):
    cpu_seconds: float
    memory: int
    """In bytes. A page that several processes share is divided between them."""


def usage(pid: int) -> Usage:
    """At this moment. The time includes that of children who have ended."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
    family, ticks, kilobytes = [pid], 0, 0
    for member in family:
        family += [other for other, stat in stats.items() if int(stat[1]) == member]
        ticks += sum(map(int, stats[member][11:15]))
        with suppress(OSError):
            rollup = Path(f"/proc/{member}/smaps_rollup").read_text()
            kilobytes += sum(map(int, re.findall(r"^Pss: +(\d+)", rollup, re.MULTILINE)))
    return Usage(ticks / os.sysconf("SC_CLK_TCK"), kilobytes * 1024)


def until_the_end(process: subprocess.Popen) -> Usage:
    """All its CPU time, and the peak of its memory."""
    samples = []
    # It is left unreaped, so that its last figures can be read.
    while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        samples.append(usage(process.pid))
        time.sleep(SAMPLE_SECONDS)
    samples.append(usage(process.pid))
    process.wait()
    return Usage(*map(max, zip(*samples, strict=True)))
