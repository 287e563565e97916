"""Results beside their targets, as Markdown."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple, TypeVar

import click

T = TypeVar("T")
Figures = Mapping[str, Sequence[float]]
"""By the name of a measure, its value in each run."""

runs_option = click.option("--runs", default=3, show_default=True, type=click.IntRange(1))


class Target(NamedTuple):
    """A bound on the first contender's median, divided by that of another."""

    measure: str
    least: float | None = None
    most: float | None = None
    against: int | None = 1
    """The other's place among the contenders, or None if the bound is on the median itself."""

    def judge(self, result: float) -> list[str]:
        if self.least is not None:
            return [f"at least {_rounded(self.least)}", verdict(result >= self.least)]
        if self.most is not None:
            return [f"at most {_rounded(self.most)}", verdict(result <= self.most)]
        return ["", ""]


def verdict(met: bool) -> str:
    return "met" if met else "missed"


def in_turns(contenders: Sequence[T], runs: int) -> Iterator[T]:
    """Every other run is in reverse order, so that the machine's drift falls on all alike."""
    for run in range(runs):
        yield from reversed(contenders) if run % 2 else contenders


def markdown(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    click.echo(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for row in rows:
        click.echo(f"| {' | '.join(row)} |")
    click.echo()


def show_medians(title: str, figures: Mapping[str, Figures], targets: Sequence[Target]) -> None:
    """`figures` is by contender. A target whose rival did not run is left out."""
    names, ours = list(figures), next(iter(figures.values()))
    rows = [[name, *(_spread(each[name]) for each in figures.values())] for name in ours]
    runs = len(next(iter(ours.values())))
    how = f"The median of {runs} runs, and their range." if runs > 1 else "One run."
    markdown(f"{title} {how}", ["Measure", *names], rows)
    rows = []
    for target in targets:
        result, rival = median(ours[target.measure]), ""
        if target.against is not None:
            if target.against >= len(names):
                continue
            rival = names[target.against]
            result /= median(figures[rival][target.measure])
        rows.append([target.measure, rival, _rounded(result), *target.judge(result)])
    if rows:
        columns = ["Measure", "Divided by that of", "Result", "Target", ""]
        markdown("The medians beside their targets. Nothing is adjusted.", columns, rows)


def _spread(runs: Sequence[float]) -> str:
    middle, least, most = map(_rounded, (median(runs), min(runs), max(runs)))
    return middle if least == most else f"{middle} ({least} to {most})"


def _rounded(figure: float) -> str:
    return f"{figure:,.0f}" if abs(figure) >= 100 else f"{figure:.3g}"
