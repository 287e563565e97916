"""The rate of a bare `orjson.loads` loop on the measured core, sampled while other things run.

A shared machine's speed can halve from one minute to the next, so runs that follow each other are
compared by their shares of this rate. The samples take about 2% of the core.
"""

import os
import threading
import time
from itertools import islice
from pathlib import Path
from statistics import harmonic_mean

import orjson

from benchmarks.cores import MEASURED

LINES, WARMING = 400, 100
PAUSE_SECONDS = 0.06


class Speedometer:
    def __init__(self, log: Path) -> None:
        with log.open("rb") as file:
            self._lines = list(islice(file, 100 * LINES))
        self._samples: list[tuple[float, float]] = []
        threading.Thread(target=self._sample, daemon=True).start()

    def over_the_last(self, seconds: float) -> float:
        """Lines a second."""
        since = time.monotonic() - seconds
        return harmonic_mean([rate for at, rate in self._samples if at >= since])

    def _sample(self) -> None:
        os.sched_setaffinity(0, [MEASURED])
        while True:
            for first in range(0, len(self._lines), LINES):
                lines = self._lines[first : first + LINES]
                # The others have emptied the processor's caches meanwhile.
                for line in lines[:WARMING]:
                    orjson.loads(line)
                began = time.thread_time()
                for line in lines:
                    orjson.loads(line)
                self._samples.append((time.monotonic(), len(lines) / (time.thread_time() - began)))
                time.sleep(PAUSE_SECONDS)
