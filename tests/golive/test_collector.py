import gzip
import itertools
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import orjson
import pytest

from tests.golive.studio import START, ended, play

KEY = "a-key-for-the-tests"
MIB = 1 << 20
GZIP = {"Content-Encoding": "gzip"}


def collect(live, *arguments):
    process = live.start("collect", "--port", 0, *arguments)
    line = process.stdout.readline()
    assert line, process.stderr.read()
    url = line.split()[-1].removesuffix("/v1/events")
    return process, httpx.Client(base_url=url, timeout=60, trust_env=False)


def post(client, body, headers=None):
    headers = {"Authorization": f"Bearer {KEY}"} | (headers or {})
    return client.post("/v1/events", content=body, headers=headers)


@pytest.mark.slow
def test_each_event_gets_a_verdict(live):
    mapping = '[fields]\nplayer = "uid"\nts = "time"\n[skip]\nuid = "qa*"\n'
    keys = f"collector.api_keys=an-older-key-of-ours,{KEY}"
    process, client = collect(live, "--mapping", live.write("m.toml", mapping), "--set", keys)
    records = [{"uid": uid, "time": START} for uid in ("a", "qa1", None)]
    records += [{"uid": "b", "time": time.time() + 3600}, 7]
    body = orjson.dumps(records)

    for wrong in ({}, {"X-API-Key": KEY[:-1]}, {"Authorization": b"Bearer \xe9"}):
        assert client.post("/v1/events", content=body, headers=wrong).status_code == 401
    assert post(client, body[:-1]).status_code == 400
    assert post(client, gzip.compress(body)[:-9], GZIP).status_code == 400
    assert post(client, gzip.compress(body)).status_code == 415
    assert post(client, body, {"Content-Encoding": "br"}).status_code == 415
    assert live.read("events") == []

    answer = post(client, gzip.compress(body), GZIP).json()
    assert (answer["accepted"], answer["skipped"], answer["rejected"]) == (1, 1, 3)
    verdicts = [result.get("cause", result["status"]) for result in answer["results"]]
    assert verdicts == ["accepted", "skipped", "no player", "in the future", "not an object"]
    one = client.post("/v1/events", json={"uid": 7, "time": START}, headers={"X-API-Key": KEY})
    assert one.json()["accepted"] == 1
    assert live.players() == ["a", "7"]
    assert list(map(orjson.loads, live.rejects())) == records[2:]
    process.terminate()
    assert KEY not in ended(process)


def test_it_needs_keys_off_loopback(live, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
    assert "COLLECTOR_API_KEYS" in live.do("collect", "--set", "web.host=0.0.0.0", status=2)


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="it needs Linux's /proc")
def test_what_is_past_a_limit_is_refused_under_a_memory_cap(live):
    import resource

    live.settings += ["collector.max_requests=2", "collector.body_seconds=2"]
    process, client = collect(live)
    assert post(client, gzip.compress(play("first")), GZIP).status_code == 200
    status = Path(f"/proc/{process.pid}/status").read_text()
    cap = int(status.partition("VmData:")[2].split()[0]) * 1024 + 100 * MIB
    resource.prlimit(process.pid, resource.RLIMIT_DATA, (cap, cap))

    bomb = gzip.compress(b" " * (10 * MIB)) * 300
    assert len(bomb) < 4 * MIB, "3 GB in a body that is small enough as sent"
    assert post(client, bomb, GZIP).status_code == 413
    assert post(client, b"[" + b"0," * (2 * MIB - 2) + b"0]").status_code == 413
    assert post(client, b"{}\n" * MIB).status_code == 413
    assert post(client, play("page"), {"Origin": "https://example.com"}).status_code == 403

    def begin(headers, start=b""):
        """A request whose body never ends."""
        connection = socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30)
        connection.sendall(b"POST /v1/events HTTP/1.1\r\nHost: x\r\n%b\r\n\r\n" % headers + start)
        return connection

    def status_of(connection):
        with connection:
            return int(connection.recv(100).split()[1])

    assert status_of(begin(b"Content-Length: 9000000000")) == 413
    assert status_of(begin(b"Transfer-Encoding: chunked", b"ffffffff\r\n" + b" " * 5 * MIB)) == 413
    slow = [begin(b"Content-Length: 9") for _ in range(3)]
    assert sorted(map(status_of, slow)) == [408, 408, 429]

    assert post(client, play("last")).status_code == 200
    assert live.players() == ["first", "last"]


@pytest.mark.slow
def test_nothing_is_lost_when_the_broker_is_killed_under_load(live, kafka_process):
    """A bridge reads the collector's topic meanwhile, and must neither lose nor double."""
    _, client = collect(live, "--set", "collector.kafka_seconds=1")
    onward = f"{live.prefix}.onward"
    source = f"kafka://{live.broker}/{live.prefix}.events"
    bridge = live.start("send", source, "--follow", "--set", f"kafka.prefix={onward}")
    assert "Following" in bridge.stderr.readline()
    acknowledged, statuses, numbers, stop = [], Counter(), itertools.count(), threading.Event()

    def keep_posting():
        while not stop.wait(0.02):
            players = [f"p{next(numbers)}" for _ in range(20)]
            body = b"\n".join(play(player, server=player[-1]) for player in players)
            status = post(client, body).status_code
            statuses[status] += 1
            acknowledged.extend(players if status == 200 else ())

    with ThreadPoolExecutor() as pool:
        posters = [pool.submit(keep_posting) for _ in range(4)]
        try:
            live.wait_for(lambda: statuses[200] > 40)
            assert client.get("/healthz").status_code == 200
            kafka_process.kill()
            try:
                live.wait_for(lambda: statuses[503] > 4)
                assert client.get("/healthz").status_code == 503
            finally:
                before = statuses[200]
                kafka_process.start()
            live.wait_for(lambda: statuses[200] > before + 40)
        finally:
            stop.set()
    assert [poster.result() for poster in posters] == [None] * 4

    assert statuses.keys() == {200, 503}
    assert client.get("/healthz").status_code == 200
    stored = Counter(live.players())
    assert {stored[player] for player in acknowledged} == {1}

    live.prefix = onward
    live.settings += [f"kafka.prefix={onward}"]
    live.wait_for(lambda: len(live.players()) >= stored.total())
    assert Counter(live.players()) == stored
