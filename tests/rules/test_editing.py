"""Editing the rules of a replayed store, by the API and by the command."""

import json
import tomllib
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from playpulse.cli import main
from playpulse.progress import spooled
from playpulse.rules import editing
from playpulse.rules.draft import parse_rule
from playpulse.rules.editing import Conflict, Editing
from playpulse.rules.files import read_rules, to_toml
from playpulse.rules.listing import Rules
from schemas.settings import Settings
from schemas.settings.load import load_settings
from schemas.time import DAY
from schemas.wall_clock import now_millis
from sinks.store import open_store
from streams.replay import run
from tests.dashboard.sites import client_of
from tests.delivery.streaks import STREAK

GREET = {"trigger": "session_start", "action": "greet"}


class Studio:
    def __init__(self, folder):
        self.folder, self.logs = folder, 0

    def run(self, *line, status=0):
        # An embedded store can be opened only once.
        with patch("sinks.store.open_store", lambda *_, **__: self.store.another()):
            done = CliRunner().invoke(main, [*map(str, line)])
        assert done.exit_code == status, done.output
        return done.output

    def play(self, *more, ago=0, server="main"):
        """Replay one new player's visit. Gives the actions that it led to, by rule."""
        self.logs += 1
        log, player = self.folder / f"{self.logs}.jsonl", f"p{self.logs}"
        log.write_text(json.dumps({"ts": now_millis() - ago, "player": player, "server": server}))
        with spooled([str(log)], None, False) as spool:
            settings = load_settings(assignments=[*STREAK, *more])
            self.summary = run.replay(spool, self.store, settings, lambda share: None)
        sql = "SELECT rule, action FROM alerts WHERE player = %(player)s"
        return dict(map(tuple, self.store.query(sql, {"player": player}).rows))

    def file(self, text):
        (path := self.folder / "rules.toml").write_text(text)
        return path


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    studio = Studio(tmp_path_factory.mktemp("editing"))
    with open_store(str(studio.folder / "store")) as studio.store:
        studio.store.claim(run.WRITER)
        assert studio.play() == {}
        with client_of(studio.store) as studio.client:
            yield studio


@pytest.fixture
def studio(opened):
    yield opened
    edits = Editing(opened.store, Settings(), "the tests")
    for version in edits.rules().listed():
        edits.save(version.name, None, version.version)


def put(studio, name, rule, replaces, status=200, **more):
    body = {"rule": rule, "replaces": replaces} | more
    answer = studio.client.put(f"/api/rulebook/{name}", json=body)
    assert answer.status_code == status, answer.text
    return answer.json()


def post(studio, path, status=200, **body):
    answer = studio.client.post(f"/api/rulebook/{path}", json=body)
    assert answer.status_code == status, answer.text
    return answer.json()


def offered(studio):
    answer = studio.client.get("/api/offers", params={"player": f"p{studio.logs}"})
    return [offer["id"] for offer in answer.json()]


@pytest.mark.slow
def test_a_rule_is_made_changed_paused_rolled_back_and_removed(studio):
    put(studio, "hello", GREET, 0, note="first try")
    put(studio, "hello", GREET | {"action": "wave"}, 1)
    assert studio.play() == {"hello": "wave"}
    (offer,) = offered(studio)
    post(studio, "hello/pause", replaces=2)
    assert offered(studio) == []
    assert studio.client.post(f"/api/offers/{offer}/claim").status_code == 404
    post(studio, "hello/resume", replaces=3)
    assert offered(studio) == [offer]
    assert post(studio, "hello/rollback", replaces=4, to=1)["rule"] == GREET
    assert studio.play("rules.hello.trigger=session_start", "rules.hello.action=nod") == {
        "hello": "greet"
    }
    post(studio, "hello/rollback", replaces=5, to=0)
    assert studio.play() == {}

    history = studio.client.get("/api/rulebook/history?rule=hello").json()
    assert [(v["version"], v["author"], (v["rule"] or {}).get("action")) for v in history] == [
        (7, None, None),
        (6, "local", "nod"),
        (5, "local", "greet"),
        *[(number, "local", "wave") for number in (4, 3, 2)],
        (1, "local", "greet"),
    ]
    assert history[-1]["note"] == "first try"


@pytest.mark.slow
def test_an_edit_outlasts_a_rebuild_of_the_people_stage(studio):
    put(studio, "kept", GREET, 0)
    assert studio.play(ago=5 * DAY, server="archive") == {"kept": "greet"}
    assert studio.summary.rebuilt_people
    assert studio.play() == {"kept": "greet"}
    assert Rules(studio.store).newest("kept").version == 1


@pytest.mark.slow
def test_the_settings_withdraw_offers_and_keep_a_rule_that_was_only_paused(studio):
    in_file = ("rules.filed.trigger=session_start", "rules.filed.action=nod")
    assert studio.play(*in_file) == {"filed": "nod"}
    first = {"player": f"p{studio.logs}"}
    for more, waiting in (((*in_file, "rules.filed.enabled=false"), 0), (in_file, 1), ((), 0)):
        studio.play(*more)
        assert len(studio.client.get("/api/offers", params=first).json()) == waiting
    studio.play(*in_file)
    post(studio, "filed/pause", replaces=4)
    assert post(studio, "filed/resume", replaces=5)["source"] == "settings"
    assert studio.play(*in_file, "rules.filed.action=bow") == {"filed": "bow"}
    studio.play()


def test_payloads_are_compared_as_json(studio):
    first = put(studio, "exact", {"holdout": 0.5, "payload": {"xp": 2.0, "on": 1}}, 0)
    paced = {"holdout": 0.5, "daily_budget": 9, "payload": {"on": 1, "xp": 2}}
    assert put(studio, "exact", paced, 1)["experiment"] == first["experiment"]
    changed = put(studio, "exact", paced | {"payload": {"on": True, "xp": 2}}, 2)
    assert changed["rule"]["payload"]["on"] is True
    assert changed["experiment"] != first["experiment"]


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"holdout": 1.5}, "rules.streak.holdout: Expected `float` < 1.0"),
        ({"holdot": 0.1}, "did you mean rules.streak.holdout?"),
        ({"when": "levl > 3"}, "levl"),
        ({"variants": {"a": {"weight": 0}}}, "rules.streak.variants.a.weight"),
        ({"trigger": "event"}, "rules.streak needs `event`"),
        ({"trigger": "prediction", "prediction": "pays"}, "'pays' is not one of the predictions"),
        ({"payload": {"gems": None}}, "rules.streak.payload holds a null"),
        ({"payload": nested(40)}, "rules.streak.payload is nested more than 16 deep"),
        ({"payload": {"text": "x" * 5000}}, "payload is over the limit"),
    ],
)
def test_an_invalid_rule_is_refused_with_its_field_and_the_old_one_stays(studio, keys, said):
    before = Rules(studio.store).newest("streak")
    assert said in put(studio, "streak", keys, before.version, 422)["detail"]
    assert Rules(studio.store).newest("streak") == before


def test_bad_names_notes_and_bodies_are_refused(studio):
    assert "a monitor has that name" in put(studio, "outage", GREET, 0, 422)["detail"]
    assert "a name is up to 64" in put(studio, "two words", GREET, 0, 422)["detail"]
    assert "one line" in put(studio, "fine", GREET, 0, 422, note="a\nb")["detail"]
    assert "no rule is named" in post(studio, "nothing/pause", 422, replaces=0)["detail"]
    assert studio.client.put("/api/rulebook/fine", json={"note": "x" * 200_000}).status_code == 413
    lone = b'{"replaces": 0, "rule": {"action": "\\ud800"}}'
    headers = {"Content-Type": "application/json"}
    answer = studio.client.put("/api/rulebook/fine", content=lone, headers=headers)
    assert answer.json() == {"detail": "rules.fine.action is not valid Unicode"}


def test_an_edit_of_an_older_version_is_refused(studio):
    put(studio, "shared", GREET, 0)
    for refusal in (
        put(studio, "shared", {"action": "mine"}, 0, 409),
        post(studio, "shared/pause", 409, replaces=0),
        post(studio, "shared/rollback", 409, replaces=0),
    ):
        assert refusal["detail"].startswith("local saved version 1 of shared")
    assert Rules(studio.store).newest("shared").rule == GREET


def test_of_two_edits_that_cross_only_one_stands(studio, monkeypatch):
    """Bo's whole edit comes between Ana's check and her insert."""
    judge, ana, bo = editing.judge, *(Editing(studio.store, Settings(), n) for n in ("ana", "bo"))

    def judge_and_let_bo_in(*arguments):
        monkeypatch.undo()
        bo.save("raced", parse_rule("raced", GREET), 0)
        return judge(*arguments)

    monkeypatch.setattr(editing, "judge", judge_and_let_bo_in)
    with pytest.raises(Conflict, match="bo saved version 1"):
        ana.save("raced", parse_rule("raced", {"action": "hers"}), 0)
    assert [(v.author, v.rule) for v in Rules(studio.store).history("raced")] == [("bo", GREET)]


def test_the_command_applies_a_file_and_spares_the_edits_of_others(studio):
    file = studio.file('[rules.hi]\ntrigger = "session_start"\naction = "greet"\n')
    assert studio.run("rules", "apply", file, "--author=ana") == "hi is on, at version 1\n"
    assert studio.run("rules", "apply", file, "--author=bo") == "hi is unchanged, at version 1\n"
    assert studio.run("rules", "pause", "hi", "--author=bo") == "hi is paused, at version 2\n"
    assert "--replaces hi 2" in studio.run("rules", "apply", file, "--author=ana", status=1)
    studio.run("rules", "apply", file, "--author=ana", "--replaces", "hi", 2, "--note=back on")
    assert tomllib.loads(studio.run("rules", "export"))["rules"]["hi"] == GREET
    assert studio.run("rules", "rollback", "hi") == "hi is paused, at version 4\n"
    assert "back on" in studio.run("rules", "history", "hi")
    assert ["hi", "4", "paused"] in [
        line.split()[:3] for line in studio.run("rules", "list").splitlines()
    ]


def test_a_file_with_one_bad_rule_changes_none(studio):
    file = studio.file('[rules.good]\nshadow = true\n[rules.bad]\ntrigger = "event"\n')
    assert "rules.bad needs `event`" in studio.run("rules", "apply", file, status=2)
    assert "good" not in Rules(studio.store).in_force


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("high_churn_risk", {"top_share": 0.1}),
        ("high_churn_risk", {"min_risk": 0.7, "action": "win_back"}),
        ("high_churn_risk", {"trigger": "fading"}),
        ("out_of_flow", {"trigger": "flow_change"}),
        ("level_wall", {}),
        ("été", {"variants": {"a": {}, "b-2": {"payload": {"x y": ['"\n', 1.5]}, "weight": 2}}}),
    ],
)
def test_an_export_gives_the_same_rule_as_settings_and_to_apply(tmp_path, name, keys):
    rule = parse_rule(name, keys)
    (path := tmp_path / "rules.toml").write_text(to_toml({name: rule}), encoding="utf-8")
    assert load_settings(path).rules[name] == rule
    assert read_rules(path) == {name: rule}
