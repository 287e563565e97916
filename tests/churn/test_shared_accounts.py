import pytest

from tests.driving import Run, at


@pytest.mark.parametrize(
    ("account", "elsewhere"), [("a1", ("B",)), ("0000-0000", ()), (" Guest", ())]
)
def test_a_placeholder_account_does_not_join_strangers(account, elsewhere):
    events = [{"ts": at(), "player": name, "account": account} for name in "AB"]
    run = Run().feed([*events, {"ts": at(60), "player": "C"}])
    assert run.row("players", player="A")["active_elsewhere"] == elsewhere
