"""Play partitions in child processes. A child answers each request, in order."""

import gc
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from processors.engine import Engine
from processors.play.stage import PlayStage
from processors.runtime.state import State
from schemas.settings import Analysis
from sinks.background import BackgroundInserts
from sinks.blocks import Blocks, Encoded
from streams.children import Channel, Child, deal
from streams.partition.failures import Failure
from streams.partition.stored_ids import Page
from streams.replay.messages import Played, Work
from streams.replay.partition import Partition, ReadPage

States = dict[str, Any]
"""What `State.export` gives, by server. The stage's own state has the empty name."""

CHANGES = "changes"


class Setup(NamedTuple):
    settings: Analysis
    states: States
    failures: list[Failure]


class PageWanted(NamedTuple):
    """A child's question in the middle of its work. Only the parent has the store."""

    server: str
    since: int
    version: int


def start_child() -> Child:
    """It waits until `Remotes` gives it servers."""
    return Child(_serve, "runs a part of the play stage")


class Remotes:
    """The partitions from 1 on. Servers are dealt to them by their numbers of `events`."""

    def __init__(
        self,
        children: Sequence[Child],
        events: Mapping[str, int],
        inserts: BackgroundInserts,
        read_page: ReadPage,
    ) -> None:
        hands = deal(events, len(children)) if children else []
        self._children = children[: len(hands)]
        self._dealt = {server: number for number, hand in enumerate(hands, 1) for server in hand}
        self._inserts, self._read_page = inserts, read_page
        self.servers: list[str] = []
        """Those whose worlds were taken over."""

    def __len__(self) -> int:
        return len(self._children)

    def partition_of(self, server: str) -> int:
        return self._dealt.get(server) or 1 + xxh3_64_intdigest(server.encode()) % len(self)

    def take_over(self, engine: Engine, failures: list[Failure]) -> Engine:
        """Returns an engine to use instead, whose play stage has no server."""
        play = engine.play
        self._inserts.gather(play.take_rows())
        self.servers = play.worlds.names()
        own = {"": play.state.export()}
        shares = [dict(own) for _ in self._children]
        for server in self.servers:
            shares[self.partition_of(server) - 1][server] = play.worlds[server].state.export()
        for child, states in zip(self._children, shares, strict=True):
            child.send(Setup(play.settings, states, failures))
        emptied = _stage(play.settings, own)
        emptied.converted = play.converted
        return Engine(play.settings, emptied, engine.people)

    def ask(self, work: Sequence[Work]) -> None:
        for child, own in zip(self._children, work, strict=True):
            child.send(own)

    def answers(self) -> Iterator[Played]:
        """To the oldest work that is under way. Rows go straight to the inserts."""
        for child in self._children:
            while not isinstance(message := child.receive(), Played):
                if isinstance(message, Encoded):
                    self._inserts.gather_encoded(message)
                else:
                    child.send(self._read_page(*message))
            yield message

    def take_changes(self) -> Iterator[dict[str, bytes | None]]:
        """The children begin at once, and the iterator waits for them. No work may be under way."""
        for child in self._children:
            child.send(CHANGES)
        return (child.receive() for child in self._children)


def _stage(settings: Analysis, states: States) -> PlayStage:
    return PlayStage(settings, states={name: State(*saved) for name, saved in states.items()})


def _serve(parent: Channel) -> None:
    gc.freeze()
    setup: Setup = parent.receive()
    play, rows = _stage(setup.settings, setup.states), Blocks()
    partition = Partition(play, setup.failures, rows.add, leads=False)
    del setup
    requests: deque[object] = deque()

    def read_page(server: str, since: int, version: int) -> Page:
        parent.send(rows.take_encoded())
        parent.send(PageWanted(server, since, version))
        while not isinstance(message := parent.receive(), Page):
            requests.append(message)
        return message

    partition.consult(read_page)
    while True:
        request = requests.popleft() if requests else parent.receive()
        if isinstance(request, Work):
            played = partition.apply(request)
            if request.ends_batch and not played.failure:
                parent.send(rows.take_encoded())
            parent.send(played)
        else:
            # What belongs to no server is saved by the parent's own stage.
            parent.send({name: value for part in play.changes_of_servers() for name, value in part})
