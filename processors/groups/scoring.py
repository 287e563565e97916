"""Works out a group task's indices, and what the regressions expected of it."""

from collections.abc import Callable
from functools import lru_cache

from online_models.group_regression import Features, GroupRegression, to_features
from processors.groups.indices import class_diversity, level_diversity, party_id
from processors.groups.task import GroupTask
from processors.world import World
from schemas.tables.groups import GroupTaskRow
from schemas.tables.models import ModelRow
from schemas.time import MINUTE, SECOND

Familiarity = Callable[[str, tuple[str, ...], int], tuple[float, float]]
"""Both indices, given a party's id, its members and the day."""

_LARGEST_CACHED = 64


def _describe(
    members: tuple[str, ...], levels: tuple[int | None, ...], classes: tuple[str | None, ...]
) -> tuple[str, float | None, float | None, float | None]:
    known = [level for level in levels if level is not None]
    mean_level = sum(known) / len(known) if known else None
    return party_id(members), mean_level, level_diversity(levels), class_diversity(classes)


# A party mostly does many tasks between one member's level and the next.
_describe_cached = lru_cache(maxsize=8_192)(_describe)


class Scoring:
    def __init__(self, world: World) -> None:
        settings = world.settings.groups
        self._world = world
        self._familiar_size = settings.max_familiar_size
        self._efficiency = world.state.model("groups/efficiency", GroupRegression)
        self._success = world.state.model("groups/success", GroupRegression)
        self._efficiency.min_examples = self._success.min_examples = settings.min_examples

    def score(
        self, task: GroupTask, familiarity: Familiarity, is_open: bool, version: int
    ) -> tuple[GroupTaskRow, Features]:
        by_name, end = task.members, task.end
        members = tuple(sorted(by_name))
        levels, classes = [], []
        dead: list[str] = []
        elapsed = timed = 0
        xp = None
        for name in members:
            member = by_name[name]
            levels.append(member.level)
            classes.append(member.class_)
            if member.died is not None:
                dead.append(name)
            if member.begins is not None:
                elapsed += end - member.begins
                timed += 1
            if member.xp is not None:
                xp = member.xp if xp is None else xp + member.xp

        size, deaths, day = len(members), len(dead), self._world.calendar.day(end)
        describe = _describe_cached if size <= _LARGEST_CACHED else _describe
        party, mean_level, by_level, by_class = describe(members, tuple(levels), tuple(classes))
        first = second = None
        if 1 < size <= self._familiar_size:
            first, second = familiarity(party, members, day)
        features = to_features(size, by_level, by_class, first, second)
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
            xp,
            xp * MINUTE * timed / elapsed if xp is not None and elapsed > 0 else None,
            (size - deaths) / size if deaths or task.succeeded else None,
            mean_level,
            by_level,
            by_class,
            first,
            second,
            *self._efficiency.predict(features),
            *self._success.predict(features),
            is_open,
            version,
        )
        return row, features

    def learn(self, scored: list[tuple[GroupTaskRow, Features]]) -> None:
        for row, features in scored:
            if row.efficiency is not None:
                self._efficiency.learn(features, row.efficiency)
            if row.success is not None:
                self._success.learn(features, row.success)

    def report_models(self, at: int, version: int) -> None:
        world = self._world
        for outcome, model in (("efficiency", self._efficiency), ("success", self._success)):
            ready = model.examples >= model.min_examples
            for method, parameters in model.parameters().items():
                name = f"groups/{outcome}/{method}"
                world.emit(
                    ModelRow(world.server, name, at, model.examples, ready, parameters, version)
                )
