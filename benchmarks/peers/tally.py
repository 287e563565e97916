"""What both peers do with an event, and their stopwatch. This runs in the peers' environment."""

import json
import os
import sys
import time
import uuid
from datetime import datetime
from pathlib import Path

BROKER, TOPIC = sys.argv[1:3]
RECORDS, SECONDS = int(sys.argv[3]), float(sys.argv[4])
GROUP = f"sessions-{uuid.uuid4().hex[:12]}"
"""Each run begins the topic anew, with a changelog of its own."""
IDLE_MS = 30 * 60 * 1000
WARM_UP_EVENTS = 5_000


class Tally:
    def __init__(self) -> None:
        self._events = self._sessions = 0
        self._began = self._cpu = 0.0

    def extend(self, session: dict | None, event: dict) -> dict | None:
        """The player's session after this event, or None if the event is no activity."""
        if event.get("type", "task") not in ("task", "presence"):
            return None
        ts = round(datetime.fromisoformat(event["ts"]).timestamp() * 1000)
        if session is None or ts - session["end"] > IDLE_MS:
            self._sessions += 1
            return {"start": ts, "end": ts, "events": 1}
        return {"start": session["start"], "end": ts, "events": session["events"] + 1}

    def count(self) -> None:
        """Ends the process once the time is up, or the topic is."""
        events = self._events = self._events + 1
        if events == WARM_UP_EVENTS:
            self._began, self._cpu = time.perf_counter(), time.process_time()
        elif events > WARM_UP_EVENTS and (events % 100 == 0 or events == RECORDS):
            seconds = time.perf_counter() - self._began
            if seconds >= SECONDS or events == RECORDS:
                timed = events - WARM_UP_EVENTS, seconds, time.process_time() - self._cpu
                Path("report.json").write_text(json.dumps([timed, events, self._sessions]))
                os._exit(0)
