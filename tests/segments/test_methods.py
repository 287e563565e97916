from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import minimize

from playpulse.segments.archetypes import is_possible
from playpulse.segments.factors import factorise
from playpulse.segments.sivm import convex_mixes, find_vertices
from playpulse.segments.xmeans import xmeans


def squared_volume(points):
    """Up to a factor that depends only on their number: the Cayley-Menger determinant."""
    bordered = np.ones((len(points) + 1,) * 2)
    bordered[0, 0] = 0
    bordered[1:, 1:] = ((points[:, None] - points) ** 2).sum(axis=2)
    return abs(np.linalg.det(bordered))


@pytest.mark.parametrize("seed", range(5))
def test_sivm_finds_planted_corners_and_the_planted_mixes(seed):
    rng = np.random.default_rng(seed)
    corners, mixes = 70 * rng.random((6, 40)), rng.dirichlet(np.ones(6), 500)
    places = rng.choice(500, 6, replace=False)
    mixes[places] = np.eye(6)
    rows = (mixes @ corners).astype(np.float32)
    assert sorted(find_vertices(rows, k=8, seed=seed)) == sorted(places)
    assert convex_mixes(rows, corners) == pytest.approx(mixes, abs=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_each_step_of_sivm_is_the_one_that_a_brute_force_search_takes(seed):
    rows = np.random.default_rng(seed).normal(50, 10, (25, 7))
    vertices = find_vertices(rows, k=6, seed=seed)
    farthest = [np.linalg.norm(rows - row, axis=1).argmax() for row in rows]
    assert vertices[0] in {farthest[other] for other in farthest}
    searched = vertices[:1]
    while len(searched) < 6:
        searched.append(max(range(25), key=lambda row: squared_volume(rows[[*searched, row]])))
    assert vertices == searched


def test_a_mix_is_the_nearest_point_of_the_simplex():
    rng = np.random.default_rng(1)
    vertices, rows = rng.normal(size=(4, 6)), 2 * rng.normal(size=(10, 6))
    for row, mix in zip(rows, convex_mixes(rows, vertices), strict=True):
        solved = minimize(
            lambda weights, row=row: ((weights @ vertices - row) ** 2).sum(),
            np.full(4, 0.25),
            bounds=[(0, 1)] * 4,
            constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
            tol=1e-12,
        )
        assert mix == pytest.approx(solved.x, abs=1e-4)


@pytest.mark.parametrize("k", range(2, 9))
def test_xmeans_finds_a_planted_k(k):
    rng = np.random.default_rng(k)
    centres = rng.normal(0, 8, (k, 5))
    points = np.vstack([rng.normal(centre, 1, (rng.integers(40, 120), 5)) for centre in centres])
    weights = np.array([1, 1, 0.7, 0.5, 0.2])
    found = xmeans(points * weights) / weights
    assert len(found) == k
    assert np.linalg.norm(centres[:, None] - found, axis=2).min(axis=1).max() < 1


def test_xmeans_finds_four_clusters_in_a_square():
    rng = np.random.default_rng(0)
    corners = [(0, 0), (0, 10), (10, 0), (10, 10)]
    assert len(xmeans(np.vstack([rng.normal(at, 1, (100, 2)) for at in corners]))) == 4


def test_cmeans_settles_where_its_two_equations_hold():
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(at, 2, (50, 4)) for at in (10, 18, 30)])
    basis = factorise(rows, "cmeans", 3)
    apart = np.linalg.norm(rows[:, None] - basis.curves, axis=2)
    memberships = 1 / ((apart[:, :, None] / apart[:, None]) ** 2).sum(axis=2)
    assert basis.mixes(rows) == pytest.approx(memberships)
    weights = memberships**2
    assert basis.curves == pytest.approx(weights.T @ rows / weights.sum(0)[:, None], abs=0.01)


@pytest.mark.parametrize("method", ["sivm", "kmeans", "cmeans", "nmf", "pca"])
def test_three_kinds_of_curve_need_no_more_than_three_basis_curves(method):
    kinds = np.array([[1, 2, 3, 4, 5], [1, 1, 1, 9, 9], [7, 7, 7, 7, 7]], np.float32)
    rows = np.repeat(kinds, 5, axis=0)
    basis = factorise(rows, method, 8)
    assert len(basis.curves) == (2 if method == "pca" else 3)
    assert basis.error(rows, basis.mixes(rows)) < 0.02


def test_the_error_of_pca_is_what_the_left_out_singular_values_say():
    rows = np.random.default_rng(0).random((60, 9))
    basis = factorise(rows, "pca", 3)
    rest = np.linalg.svd(rows - rows.mean(axis=0), compute_uv=False)[3:]
    assert basis.error(rows, basis.mixes(rows)) == pytest.approx(np.sqrt(rest @ rest / rows.size))


def test_a_possible_curve():
    orders = [order for order in permutations([1, 2, 3]) if is_possible(np.array(order), "level")]
    assert orders == [(1, 2, 3)]
    assert not is_possible(np.array([-1, 2]), "level")
    assert not is_possible(np.linspace(70, 69, 5_000), "level")
    assert is_possible(np.array([24, 0, 3]), "hours")
    assert not is_possible(np.array([25, 0]), "hours")
