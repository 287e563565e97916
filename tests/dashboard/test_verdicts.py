import pytest

from playpulse.evaluation.verdicts import verdict_sections
from tests.driving import Run
from tests.groups.logs import later, raids, together
from tests.groups.test_best import SETTINGS

TRIO = ["p2.0", "p2.1", "p2.2"]


@pytest.mark.slow
def test_the_list_has_every_stored_verdict_and_pools_servers_that_agree(api, store):
    store.execute(
        "INSERT INTO models_data (server, model, scored, gain, verdict, serving, note) VALUES "
        "('a', 'enjoyment/fun/S3', 40, 0.1, 'no better', 'baseline', NULL), "
        "('b', 'enjoyment/fun/S3', 90, -0.1, 'no better', 'baseline', NULL), "
        "('c', 'enjoyment/fun/S3', 50, 0.5, 'better', 'model', NULL), "
        "('a', 'enjoyment/fun/S1', 40, 0.5, 'better', 'enjoyment/fun/S3', NULL), "
        "('a', 'enjoyment/only_weights', 0, NULL, NULL, NULL, NULL), "
        "('a', 'anomalies', 0, NULL, NULL, NULL, NULL), "
        "('', 'predictions/first_purchase', 7, NULL, 'set aside', 'baseline', 'It raised')"
    )
    store.execute("ALTER TABLE models_data UPDATE examples = 9 WHERE 1 SETTINGS mutations_sync = 2")
    store.execute("INSERT INTO models_data (server, model) VALUES ('', 'retired/model')")
    ask, shown = api([]), ("model", "verdict", "servers", "server", "gain")
    rows = ask("models/verdicts")
    assert [tuple(row[name] for name in shown) for row in rows] == [
        ("anomalies", "not judged", 1, "a", None),
        ("enjoyment/fun/S3", "better", 1, "c", 0.5),
        ("enjoyment/fun/S3", "no better", 2, "b", -0.1),
        ("predictions/first_purchase", "set aside", 1, "", None),
        ("enjoyment/fun/S1", "better", 1, "a", 0.5),
    ]
    fun = next(row for row in ask("models") if row["model"] == "enjoyment/fun/S3")
    assert (fun["verdicts"], fun["on_baseline"]) == (["better", "no better"], 2)
    used, compared = verdict_sections(store)
    assert [row["model"] for row in used.rows + compared.rows] == [row["model"] for row in rows]
    assert "predictions/first_purchase: It raised." in used.note


@pytest.mark.slow
@pytest.mark.parametrize(("signal", "serving"), [(True, "model"), (False, "baseline")])
def test_a_line_up_gets_what_the_engine_would_say(api, signal, serving):
    events = [*raids(400, signal=signal), *later(241_000)]
    ask = api(events, *SETTINGS)
    run = Run(*SETTINGS).feed([*events, *together(TRIO, 241_001, task="boss", level=2)])
    row = run.row("group_tasks", open=True)
    answer = ask("groups/line-up", member=TRIO, task="boss")
    assert answer["tasks"] == ["boss", "rat"]
    for outcome in ("efficiency", "success"):
        said = answer["predictions"][outcome]
        assert said["serving"] == row[f"{outcome}_serving"] == serving
        assert [said["low"], said["predicted"], said["high"]] == pytest.approx(
            [row[f"{outcome}_{part}"] for part in ("low", "best", "high")]
        )

    any_task = ask("groups/line-up", member=TRIO)["predictions"]["efficiency"]
    rates = (2_700, 5_400) if signal else (300, 300)
    assert any_task["predicted"] == pytest.approx(sum(rates) / 2, rel=0.25)
    assert any_task["low"] < rates[0] <= rates[1] < any_task["high"]
    invited = ask("recommendations/candidates", member=TRIO[:2])
    assert {each["serving"] for each in invited} == {serving}
    assert "at the task 'elk'" in ask("groups/line-up", 422, member=TRIO, task="elk")["detail"]


def test_a_store_with_only_the_thesis_regressions_serves_their_mean(api, store):
    ask = api(together(TRIO, 0), *SETTINGS)
    store.execute(
        "INSERT INTO models_data (server, model, ready, parameters) "
        "VALUES ('main', 'groups/success/all', true, {'mean': 0.75, 'size': 9})"
    )
    assert ask("groups/line-up", member=TRIO)["predictions"] == {
        "success": {
            "predicted": 0.75,
            "mean": 0.75,
            "low": None,
            "high": None,
            "serving": "baseline",
        }
    }
