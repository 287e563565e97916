"""Works out a group task's indices, and what the regressions expected of it."""

from collections.abc import Callable

from online_models.group_inputs import Features, to_features
from online_models.group_regression import GroupRegression
from processors.groups.indices import class_diversity, level_diversity, sorted_party_id
from processors.groups.task import GroupTask
from processors.world import World
from schemas.tables.groups import GroupTaskRow
from schemas.tables.models import ModelRow
from schemas.time import MINUTE, SECOND

Familiarity = Callable[[str, tuple[str, ...], int], tuple[float, float]]
"""Both indices, given a party's id, its members and the day."""


class Scored:
    def __init__(self, row: GroupTaskRow, features: Features) -> None:
        self.row = row
        self.features = features


class Scoring:
    def __init__(self, world: World) -> None:
        settings = world.settings.groups
        self._world = world
        self._familiar_size = settings.max_familiar_size
        self._efficiency = world.state.model("groups/efficiency", GroupRegression).fits
        self._success = world.state.model("groups/success", GroupRegression).fits
        self._efficiency.min_examples = self._success.min_examples = settings.min_examples

    def score(
        self, task: GroupTask, familiarity: Familiarity, is_open: bool, version: int
    ) -> Scored:
        by_name, end = task.members, task.end
        names = sorted(by_name)
        members = tuple(names)
        levels: list[int | None] = []
        classes: list[str | None] = []
        dead: list[str] = []
        elapsed = timed = levelled = level_sum = 0
        xp, earned = 0.0, False
        for name in names:
            member = by_name[name]
            levels.append(member.level)
            classes.append(member.class_)
            if member.level is not None:
                level_sum += member.level
                levelled += 1
            if member.died is not None:
                dead.append(name)
            if member.begins is not None:
                elapsed += end - member.begins
                timed += 1
            if member.xp is not None:
                xp, earned = xp + member.xp, True

        size, deaths, day = len(members), len(dead), self._world.calendar.day(end)
        party, by_level, by_class = (
            sorted_party_id(names),
            level_diversity(levels),
            class_diversity(classes),
        )
        first: float | None = None
        second: float | None = None
        if 1 < size <= self._familiar_size:
            first, second = familiarity(party, members, day)
        features = to_features(size, by_level, by_class, first, second)
        rate_mean, rate_composition, rate_familiarity, rate_all = self._efficiency.predict(features)
        win_mean, win_composition, win_familiarity, win_all = self._success.predict(features)
        # By position: so many keywords would cost more than all the rest.
        row = GroupTaskRow(
            self._world.server,
            task.id,
            party,
            task.group,
            task.task,
            task.kind,
            task.zone,
            task.challenge,
            end,
            day,
            members,
            tuple(dead),
            size,
            task.group_size,
            deaths,
            not task.finished,
            elapsed / timed / SECOND if elapsed > 0 else 0.0 if timed else None,
            xp if earned else None,
            xp * MINUTE * timed / elapsed if earned and elapsed > 0 else None,
            (size - deaths) / size if deaths or task.succeeded else None,
            level_sum / levelled if levelled else None,
            by_level,
            by_class,
            first,
            second,
            rate_mean,
            rate_composition,
            rate_familiarity,
            rate_all,
            win_mean,
            win_composition,
            win_familiarity,
            win_all,
            is_open,
            version,
        )
        return Scored(row, features)

    def learn(self, scored: Scored) -> None:
        if (efficiency := scored.row.efficiency) is not None:
            self._efficiency.learn(scored.features, efficiency)
        if (success := scored.row.success) is not None:
            self._success.learn(scored.features, success)

    def report_models(self, at: int, version: int) -> None:
        world = self._world
        for outcome, model in (("efficiency", self._efficiency), ("success", self._success)):
            ready = model.examples >= model.min_examples
            for method, parameters in model.parameters().items():
                name = f"groups/{outcome}/{method}"
                world.emit(
                    ModelRow(world.server, name, at, model.examples, ready, parameters, version)
                )
