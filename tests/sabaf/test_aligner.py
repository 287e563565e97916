from statistics import fmean, median, pstdev

import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from hypothesis import example, given
from hypothesis import strategies as st

from online_models.alignment import Aligner
from schemas.errors import SettingsError
from schemas.settings.load import load_settings
from schemas.settings.sabaf import SabafSettings

LETTERS = "SUGVTBACQa"


def default_aligner():
    scoring = SabafSettings()
    return Aligner(scoring.match, scoring.mismatch, scoring.gap, scoring.pairs)


def biopython(mode, match, mismatch, gap, pairs):
    matrix = substitution_matrices.Array(LETTERS, dims=2)
    for a in LETTERS:
        for b in LETTERS:
            matrix[a, b] = pairs.get(a + b, pairs.get(b + a, match if a == b else mismatch))
    return PairwiseAligner(mode=mode, substitution_matrix=matrix, gap_score=gap)


@pytest.mark.parametrize(
    ("first", "second", "scores"),
    [(b"SSUGGQ", b"SSGTQ", [2.5, 2.5]), (b"GGVGQUU", b"SAGBGQ", [-1, 2.5]), (b"U", b"V", [-1, 0])],
)
def test_the_worked_examples_either_way_round(first, second, scores):
    assert default_aligner().scores(first, [second]).ravel().tolist() == scores
    assert default_aligner().scores(second, [first]).ravel().tolist() == scores


def steps(lowest, highest):
    return st.integers(lowest, highest).map(lambda step: step / 20)


strings = st.integers(1, 128).flatmap(lambda n: st.text(LETTERS, min_size=n, max_size=n))


@given(
    string=strings,
    others=st.lists(strings, min_size=1, max_size=6),
    copies=st.integers(1, 30),
    scoring=st.tuples(
        steps(1, 100),
        steps(-100, 0),
        steps(-100, 0),
        st.dictionaries(st.sampled_from(["TG", "AG", "VB", "VC", "QQ"]), steps(-100, 100)),
    ),
)
@example(string="S" * 128, others=["U" * 128, "S" * 128, "S"], copies=22, scoring=(5, -5, -5, {}))
def test_scores_equal_biopythons(string, others, copies, scoring):
    found = Aligner(*scoring).scores(string.encode(), [o.encode() for o in others] * copies)
    for mode, row in zip(("global", "local"), found, strict=True):
        reference = biopython(mode, *scoring)
        expected = [reference.score(string, other) for other in others] * copies
        assert row.tolist() == pytest.approx(expected)


def test_a_profile_sums_up_both_kinds_of_score_against_its_own_sample():
    samples = [b"SSGTQ", b"Q", b"UUU"], [b"SSG", b"QQ", b"VU", b"SSUGGQ"]
    profiles = default_aligner().profiles(b"SSUGGQ", *samples)
    for sample, profile in zip(samples, profiles, strict=True):
        scores = default_aligner().scores(b"SSUGGQ", sample).tolist()
        expected = [summary(row) for row in scores for summary in (fmean, median, pstdev)]
        assert profile == pytest.approx(expected)


@pytest.mark.parametrize("string", [b"S" * 129, b"S\0S", "é".encode()])
def test_a_string_that_would_overflow_is_refused(string):
    with pytest.raises(ValueError, match="too long, or is not ASCII"):
        default_aligner().scores(b"S", [string])


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("sabaf.gap=-0.33", "gap is -0.33; give a multiple of 0.05"),
        ("sabaf.gap=1", "sabaf.gap"),
        ("sabaf.match=6", "sabaf.match"),
        ("sabaf.pairs.TGA=1", "two capitals"),
        ("sabaf.pairs.TG=9", "sabaf.pairs"),
        ("sabaf.letters.craft=craft", "one capital"),
        ("sabaf.length=129", "sabaf.length"),
    ],
)
def test_a_matrix_that_the_kernel_cannot_score_is_refused(assignment, message):
    with pytest.raises(SettingsError, match=message):
        load_settings(assignments=[assignment])
