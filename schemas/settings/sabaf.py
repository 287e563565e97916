"""Settings of sequence alignment."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Count, Section

# These three keep every alignment score exact in 16 bits.
STEPS_PER_POINT = 20
MAX_SCORE = 5
MAX_LETTERS = 128

Score = Annotated[float, Meta(ge=-MAX_SCORE, le=MAX_SCORE)]
Penalty = Annotated[float, Meta(ge=-MAX_SCORE, le=0)]


class SabafSettings(Section, frozen=True):
    enabled: Annotated[bool, doc("Whether this analysis runs")] = True
    length: Annotated[
        int, Meta(ge=1, le=MAX_LETTERS), doc("How many of a level's last tasks make its string")
    ] = 64
    sample_size: Annotated[
        int, Meta(ge=4, le=1_024), doc("Strings kept of stayers, and of leavers, for each band")
    ] = 32
    band_levels: Annotated[Count, doc("Levels pooled while one alone has too few leavers")] = 10
    min_leavers: Annotated[Count, doc("A band gives verdicts once it has learnt this many")] = 30
    match: Annotated[
        float, Meta(gt=0, le=MAX_SCORE), doc("The score of two equal letters, in steps of 0.05")
    ] = 1
    mismatch: Annotated[Penalty, doc("The score of two different letters")] = -1
    gap: Annotated[Penalty, doc("The score of a letter against a gap")] = -1
    pairs: Annotated[
        dict[str, Score], doc("Pairs of letters with a score of their own, in either order")
    ] = msgspec.field(default_factory=lambda: dict.fromkeys(("TG", "AG", "VB", "VC"), -0.5))
    letters: Annotated[
        dict[str, str], doc("A capital letter for a kind of task that is no fight")
    ] = msgspec.field(default_factory=lambda: {"quest": "Q"})

    def __post_init__(self) -> None:
        for kind, letter in self.letters.items():
            if not re.fullmatch("[A-Z]", letter):
                raise ValueError(f"letters.{kind} is {letter!r}; give one capital, such as K")
        for pair in self.pairs:
            if not re.fullmatch("[A-Z]{2}", pair):
                raise ValueError(f"pairs has {pair!r}; name a pair by two capitals, such as TG")
        scores = {"match": self.match, "mismatch": self.mismatch, "gap": self.gap}
        for name, score in (scores | {f"pairs.{p}": s for p, s in self.pairs.items()}).items():
            if abs(score * STEPS_PER_POINT - round(score * STEPS_PER_POINT)) > 1e-9:
                raise ValueError(f"{name} is {score}; give a multiple of {1 / STEPS_PER_POINT}")
