"""Rules: what raises an alert, for whom, and through which gates."""

import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from xxhash import xxh3_64_hexdigest

from schemas.conditions import fields_in, parse_condition
from schemas.fields import doc
from schemas.settings.section import Count, NonNegative, Section, Share

MAX_RULES = 200
MAX_PAYLOAD_BYTES = 4_096

Trigger = Literal[
    "churn_risk",
    "flow_change",
    "slump",
    "predicted_fun",
    "predicted_quit",
    "failure_streak",
    "risky_group",
    "level_wall",
    "anomaly",
]
OPERATOR_TRIGGERS = ("level_wall", "anomaly")
MONITORS = ("outage", "churn_drift", "patch_watch")
"""These raise alerts under their own names."""

_TRIGGERS_OF_KEY = {
    "min_risk": ("churn_risk",),
    "max_absent_days": ("churn_risk",),
    "max_answer": ("predicted_fun", "predicted_quit"),
    "failures": ("failure_streak",),
    "max_success": ("risky_group",),
}
_NAME = re.compile(r"[\w-]{1,64}")
_TIME = r"\s*([01]?\d|2[0-4])(?::([0-5]\d))?\s*"
_QUIET_HOURS = re.compile(rf"{_TIME}(?:[-\N{{EN DASH}}]|to){_TIME}")


class Rule(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether the rule raises alerts")] = True
    trigger: Annotated[Trigger, doc("What the rule listens to")] = "churn_risk"
    min_risk: Annotated[Share, doc("`churn_risk`: the least risk")] = 0.5
    max_absent_days: Annotated[
        NonNegative, doc("`churn_risk`: players absent for longer are left alone")
    ] = 7
    max_answer: Annotated[
        float, Meta(ge=1, le=4), doc("`predicted_fun`, `predicted_quit`: the highest answer")
    ] = 2
    failures: Annotated[Count, doc("`failure_streak`: failures in a row, in one session")] = 5
    max_success: Annotated[Share, doc("`risky_group`: the highest predicted success")] = 0.8
    when: Annotated[str, doc("A condition on the player, such as `level >= 10 and spend > 0`")] = ""
    action: Annotated[str, Meta(max_length=200), doc("What the game is asked to do")] = ""
    payload: Annotated[dict[str, Any], doc("The action's arguments, passed on as they are")] = {}
    cooldown_days: Annotated[NonNegative, doc("The least time between a person's alerts")] = 14
    daily_budget: Annotated[
        Count | None, doc("The most alerts on a server in a game day, held-out ones included")
    ] = None
    quiet_hours: Annotated[str, doc("No alerts then, such as `22:00-08:00`, in `day.timezone`")] = (
        ""
    )
    shadow: Annotated[bool, doc("Store the alerts, but publish none")] = False
    holdout: Annotated[
        float, Meta(ge=0, lt=1), doc("The share who get nothing, so that the effect is measured")
    ] = 0
    window_days: Annotated[
        float, Meta(gt=0, le=365), doc("How long after an alert its effect is measured")
    ] = 7

    def __post_init__(self) -> None:
        for key in self.edits():
            if self.trigger not in (triggers := _TRIGGERS_OF_KEY.get(key, (self.trigger,))):
                raise ValueError(
                    f"{key} is for the trigger {' or '.join(triggers)}, not {self.trigger}: "
                    "remove it, or put the test in `when`"
                )
        if self.holdout and self.for_operators:
            raise ValueError(f"holdout: {self.trigger} alerts the operators, so it can have none")
        self.quiet_minutes()
        self._check_condition()
        self._check_payload()

    @property
    def for_operators(self) -> bool:
        return self.trigger in OPERATOR_TRIGGERS

    def edits(self) -> dict[str, Any]:
        """The keys that differ from their defaults."""
        return {
            field.name: msgspec.convert(value, field.type)
            for field in msgspec.structs.fields(self)
            if (value := getattr(self, field.name)) not in (field.default, {})
        }

    def experiment(self, name: str) -> str | None:
        """An id that changes with any edit of the rule, if it has a control."""
        if not self.holdout or self.shadow:
            return None
        return f"{name}-{xxh3_64_hexdigest(msgspec.json.encode(self.edits(), order='sorted'))[:8]}"

    def quiet_minutes(self) -> tuple[int, int] | None:
        """The minutes of the day at which quiet hours begin and end.

        >>> Rule(quiet_hours="22:30-8:00").quiet_minutes()
        (1350, 480)
        """
        if not self.quiet_hours:
            return None
        if times := _QUIET_HOURS.fullmatch(self.quiet_hours):
            start, end = (int(times[at]) % 24 * 60 + int(times[at + 1] or 0) for at in (1, 3))
            if start != end:
                return start, end
        raise ValueError(
            f"quiet_hours {self.quiet_hours!r:.40} is not two different times, such as 22:00-08:00"
        )

    def _check_condition(self) -> None:
        try:
            fields = fields_in(parse_condition(self.when)) if self.when.strip() else set()
        except ValueError as error:
            raise ValueError(f"when: {error}") from None
        if self.trigger == "level_wall" and (others := sorted(fields - {"server", "level"})):
            raise ValueError(f"when: a wall has only a server and a level, not {others[0]}")

    def _check_payload(self) -> None:
        text = msgspec.json.encode(self.payload)
        if len(text) > MAX_PAYLOAD_BYTES:
            raise ValueError(f"payload is over the limit of {MAX_PAYLOAD_BYTES:,} bytes")
        if msgspec.json.decode(text) != self.payload:
            raise ValueError("payload holds a date, a time, nan or inf: put that in quotes")


def check_names(rules: dict[str, Rule]) -> None:
    if len(rules) > MAX_RULES:
        raise ValueError(f"there are over {MAX_RULES} rules")
    for name in rules:
        if name in MONITORS:
            raise ValueError(f"rules.{name}: a monitor has that name, so choose another")
        if not _NAME.fullmatch(name):
            raise ValueError(f"rules.{name!r:.80}: a name is up to 64 letters, digits, _ and -")


DEFAULT_RULES = {
    "high_churn_risk": Rule(action="win_back"),
    "out_of_flow": Rule(
        trigger="flow_change",
        when="flow in [anxiety, boredom]",
        action="suggest_tasks",
        cooldown_days=7,
    ),
    "level_wall": Rule(trigger="level_wall"),
    "anomalous_play": Rule(trigger="anomaly", daily_budget=20),
}
