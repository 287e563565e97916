"""The real time. It stands apart from `schemas.time`, since the engine must not read it."""

import time


def now_millis() -> int:
    return time.time_ns() // 1_000_000
