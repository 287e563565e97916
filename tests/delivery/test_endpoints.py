"""Endpoints as people configure them."""

import msgspec
import pytest

from schemas.errors import SettingsError
from schemas.settings.load import load_settings
from sinks.webhooks.target import find_targets
from tests.delivery.receiver import SECRET

URL = "http://127.0.0.1/T0KEN"


def settings_of(**keys):
    return load_settings(assignments=[f"delivery.endpoints.game.{k}={v}" for k, v in keys.items()])


def test_secrets_come_from_the_environment_as_they_were_pasted():
    settings = settings_of(url_env="HOOK", secret_env="KEY")
    unpadded = SECRET.removeprefix("whsec_").rstrip("=")
    (target,) = find_targets(settings, {"HOOK": f" {URL}\r\n", "KEY": f"{unpadded}\n"})
    assert str(target.url) == URL
    assert target.keys == (b"a key that is for the tests alone",)


def test_secrets_are_in_no_repr_and_no_settings_record():
    settings = settings_of(url=URL, secret=SECRET)
    shown = repr((settings, find_targets(settings, {})))
    shown += msgspec.json.encode(settings.analysis()).decode()
    assert not [secret for secret in ("T0KEN", SECRET[6:], "tests alone") if secret in shown]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"secret": SECRET}, "game.url must be a URL"),
        ({"url": "127.0.0.1/T0KEN", "secret": SECRET}, "game.url must be a URL"),
        ({"url": "http://127.0.0.1:T0KEN", "secret": SECRET}, "game.url must be a URL"),
        ({"url": URL}, "game needs a `secret`"),
        ({"url": URL, "secret": "my T0KEN!"}, "game.secret must be `whsec_`"),
        ({"url": URL, "secret": "whsec_T0KENé"}, "game.secret must be `whsec_`"),
        ({"url": URL, "secret_env": "KEY"}, "KEY, which is not set"),
        ({"url_env": URL}, "game.url_env: Expected `str` matching"),
        ({"url": URL, "url_env": "HOOK"}, "both given"),
        ({"url": URL, "rules": "high_churn"}, "'high_churn', which is none of .*high_churn_risk"),
    ],
)
def test_a_mistake_is_named_and_not_quoted(keys, message):
    with pytest.raises(SettingsError, match=message) as refusal:
        find_targets(settings_of(**keys), {})
    assert "T0KEN" not in str(refusal.value)


def test_a_disabled_endpoint_needs_no_secrets():
    assert find_targets(settings_of(enabled=False, url_env="HOOK"), {}) == []


@pytest.mark.parametrize(
    ("keys", "taken"),
    [
        ({}, ["high_churn_risk", "outage"]),
        ({"audience": "operator"}, ["outage"]),
        ({"rules": "high_churn_risk"}, ["high_churn_risk"]),
        ({"rules": "high_churn_risk", "audience": "operator"}, []),
    ],
)
def test_filters(keys, taken):
    (target,) = find_targets(settings_of(url=URL, secret=SECRET, **keys), {})
    alerts = [("player", "high_churn_risk"), ("operator", "outage")]
    assert [rule for audience, rule in alerts if target.takes(audience, rule)] == taken
