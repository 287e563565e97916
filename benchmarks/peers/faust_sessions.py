"""Sessions in stock Faust: an agent and a Table, with one read and one write for each event.

It has its compiled extensions, orjson and uvloop, and neither models nor a web server. The rest
is at its defaults: the Table is in memory with a changelog topic, and processing is at least once.
"""

import asyncio

import faust
import uvloop
from tally import BROKER, GROUP, TOPIC, Tally

asyncio.set_event_loop(loop := uvloop.new_event_loop())
app = faust.App(GROUP, broker=f"kafka://{BROKER}", topic_partitions=1, web_enabled=False, loop=loop)
sessions = app.Table("sessions")
tally = Tally()


@app.agent(app.topic(TOPIC, key_type=str, value_serializer="json"))
async def keep_sessions(events: faust.Stream) -> None:
    async for player, event in events.items():
        if session := tally.extend(sessions.get(player), event):
            sessions[player] = session
        tally.count()


faust.Worker(app, loop=loop, loglevel="warning").execute_from_commandline()
