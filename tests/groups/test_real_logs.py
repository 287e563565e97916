import csv
import gzip
from collections import defaultdict

import pytest

from playpulse.evaluation.groups import report
from tests.cli import ROOT, query, replay

pytestmark = pytest.mark.slow

ONLY_GROUPS = [f"--set={name}.enabled=false" for name in ("churn", "flow", "enjoyment", "sabaf")]


@pytest.mark.parametrize(
    ("log", "team", "player", "count"),
    [
        ("halo2-teams", ("match", "team"), "gamer", 1_944),
        ("dota2-league", ("team",), "player", 1_798),
        ("lostark-raids", ("raid",), "player", 20_722),
    ],
)
def test_each_real_team_is_one_group_task(real_data, tmp_path, log, team, player, count):
    file, store = real_data / f"{log}.csv.gz", tmp_path / "store"
    teams = defaultdict(set)
    with gzip.open(file, "rt") as text:
        for row in csv.DictReader(text):
            teams[tuple(row[column] for column in team)].add(row[player])

    mapping = ROOT / "examples" / "mappings" / f"{log}.toml"
    replay(file, "--mapping", mapping, "--store", store, *ONLY_GROUPS)

    found = [row["members"] for row in query(store, "SELECT members FROM group_tasks")]
    assert len(found) == count
    assert sorted(found) == sorted(map(sorted, teams.values()))


def test_an_empty_store_says_what_is_missing(store):
    (section,) = report(store)
    assert section.rows == []
    assert "group_size" in section.note
