"""What the commands that write to the events topic share."""

import asyncio
import logging

from schemas.settings import Settings
from sinks.erasure import ErasureList
from sinks.location import is_server, is_store
from sinks.store import open_store
from streams.live.topics import Topics, open_topics


def open_events(settings: Settings) -> Topics:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    for ours in ("playpulse", "streams.bridge"):
        logging.getLogger(ours).setLevel(logging.INFO)
    # It logs each fault that it goes on to raise.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    return asyncio.run(open_topics(settings))


def load_erasures(settings: Settings) -> ErasureList:
    """Empty if there is no store to ask. History may well be sent before the first worker runs."""
    if not is_store(settings.store):
        return ErasureList()
    with open_store(settings.store, create=is_server(settings.store)) as store:
        return ErasureList.load(store)
