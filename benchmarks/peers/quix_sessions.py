"""Sessions in Quix Streams: a stateful function, with one read and one write for each event.

All is at its defaults: JSON by orjson, RocksDB with a changelog topic, a commit every 5 s, and
at-least-once processing, which is less than a worker promises.
"""

from quixstreams import Application, State
from tally import BROKER, GROUP, TOPIC, Tally

tally = Tally()


def keep_session(event: dict, state: State) -> None:
    if session := tally.extend(state.get("session"), event):
        state.set("session", session)
    tally.count()


app = Application(BROKER, consumer_group=GROUP, auto_offset_reset="earliest")
app.dataframe(app.topic(TOPIC, value_deserializer="json")).update(keep_session, stateful=True)
app.run()
