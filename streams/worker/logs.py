"""A worker's log, on standard error."""

import logging
import time

from aiokafka.errors import GroupCoordinatorNotAvailableError

from streams.kafka import faust_patches

REPEAT_SECONDS = 30


def log_to_stderr(process: str = "") -> None:
    """Each line names the `process`, if the worker has several."""
    named = f"[{process}] " if process else ""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter(f"%(asctime)s %(levelname)s {named}%(message)s"))
    handler.addFilter(_Seldom())
    logging.basicConfig(level=logging.ERROR, handlers=[handler])
    logging.getLogger("streams").setLevel(logging.INFO)
    # Faust's services log each step of their life cycle under the module of their class.
    logging.getLogger(faust_patches.__name__).setLevel(logging.WARNING)


class _Seldom(logging.Filter):
    """While a broker is down, aiokafka logs the same few lines a hundred times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._quiet_until: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith("aiokafka"):
            return True
        if any(isinstance(arg, GroupCoordinatorNotAvailableError) for arg in record.args or ()):
            return False  # A new broker's normal answer, until it has made its offsets topic.
        place, now = (record.pathname, record.lineno), time.monotonic()
        if now < self._quiet_until.get(place, now):
            return False
        self._quiet_until[place] = now + REPEAT_SECONDS
        return True
