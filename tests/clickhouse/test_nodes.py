"""Set-ups with more than one server."""

from contextlib import closing

import pytest

from schemas.errors import PlaypulseError, SettingsError
from sinks.store import open_store
from tests.clickhouse.setups import Balancer, administer, configured

BACKUPS = "<clickhouse><backups><allowed_path>{}</allowed_path></backups></clickhouse>"


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    configs = [BACKUPS.format(tmp_path_factory.getbasetemp())]
    with configured(configs=configs) as one, configured(configs=configs) as other:
        yield one, other


def test_a_load_balancer_is_refused_before_anything_is_made(pair):
    with closing(Balancer(*pair)) as balancer, pytest.raises(PlaypulseError) as refusal:
        open_store(f"clickhouse://{balancer.address}/spread")
    assert "load balancer" in str(refusal.value)
    for server in pair:
        assert f":{server.port}" in str(refusal.value)
        assert administer(server, "EXISTS DATABASE spread") == [(0,)]


@pytest.mark.parametrize("database", ["on_both", "on_one"])
@pytest.mark.slow
def test_a_failover_is_refused_at_every_reconnect(pair, database):
    one, other = pair
    if database == "on_both":
        open_store(f"clickhouse://{other.address}/{database}").close()
    with closing(Balancer(one)) as balancer:
        store = open_store(f"clickhouse://{balancer.address}/{database}")
        balancer.send_to(other)
        for connection in (store, store, store.another()):
            with pytest.raises(PlaypulseError, match="no longer leads to the database"):
                connection.execute("INSERT INTO store_notes VALUES ('stray', '', 1)")
        balancer.send_to(one)
        with store:
            store.note("back", "yes")
            assert "stray" not in store.notes()
    if database == "on_both":
        assert not administer(other, "SELECT * FROM on_both.store_notes WHERE name = 'stray'")


@pytest.mark.slow
def test_a_restart_goes_unnoticed_and_a_moved_store_needs_a_new_start(pair, tmp_path):
    one, other = pair
    with closing(Balancer(one)) as balancer:
        url = f"clickhouse://{balancer.address}/moving"
        with open_store(url) as store:
            store.claim("replay")
            one.kill()
            one.start()
            store.note("after", "a restart")
            administer(one, f"BACKUP DATABASE moving TO File('{tmp_path}/backup')")
            administer(other, f"RESTORE DATABASE moving FROM File('{tmp_path}/backup')")
            balancer.send_to(other)
            with pytest.raises(PlaypulseError, match="start this command again"):
                store.notes()
        with open_store(url) as store:
            store.claim("replay")
            assert store.notes()["after"] == "a restart"


@pytest.mark.parametrize("option", ["alt_hosts=127.0.0.1:{}", "round_robin=true"])
def test_a_url_of_several_hosts_is_refused(pair, option):
    with pytest.raises(SettingsError, match=option.partition("=")[0]):
        open_store(f"clickhouse://{pair[0].address}/game?{option.format(pair[1].port)}")


def test_the_cloud_is_read_but_not_written(url_for):
    with pytest.raises(PlaypulseError, match="ClickHouse Cloud"):
        open_store(url_for("cloud"))
    with open_store(url_for("owner")) as store:
        store.claim("replay")
    with open_store(url_for("cloud")) as store:
        assert store.notes()["writer"] == "replay"
        for write in (lambda: store.claim("replay"), lambda: store.note("a", "b")):
            with pytest.raises(PlaypulseError, match="ClickHouse Cloud"):
                write()
