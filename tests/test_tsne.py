"""t-SNE's parts against their formulas, and its maps against scikit-learn's."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from aeviz.analysis import neighbours, projection, tsne


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("count", "k"), [(7, 6), (503, 1), (1001, 12)])
def test_the_neighbours_are_exact(count, k, random, monkeypatch):
    monkeypatch.setattr(neighbours, "VALUES_PER_BLOCK", 50_000)
    codes = (1000 + random.normal(size=(count, 5))).astype("f")
    distances, rows = KDTree(codes).query(codes, k + 1)
    found = neighbours.nearest(codes, k)
    assert np.allclose(found[0], distances[:, 1:])
    assert (found[1] == rows[:, 1:]).all()


def test_the_affinities_have_their_perplexity():
    """On a ring every point sees the same, so pᵢⱼ is pⱼ|ᵢ / N."""
    angles = 2 * np.pi * np.arange(100) / 100
    p = tsne.affinities(*neighbours.nearest(np.stack([np.cos(angles), np.sin(angles)], 1), 60))
    row = 100 * p.data[p.row == 0]
    assert row.sum() == pytest.approx(1, abs=1e-4)
    assert np.exp(-(row * np.log(row)).sum()) == pytest.approx(20, rel=0.01)


def test_the_forces_are_a_quarter_of_the_gradient_of_the_kl(random):
    p, places = tsne.affinities(*neighbours.nearest(random.normal(size=(40, 5)), 15)), random.normal(size=(40, 2))
    y, dense = torch.tensor(places, requires_grad=True), torch.from_numpy((p + p.T).toarray())
    w = 1 / (1 + (y[:, None] - y).square().sum(2))
    (-dense * (w / (w.sum() - 40)).log()).sum().backward()
    force = tsne.attraction(p, places @ [1, 1j]) - tsne.repulsion(places @ [1, 1j])
    assert np.allclose(4 * force, y.grad.numpy() @ [1, 1j], atol=1e-6)


@pytest.mark.parametrize("spread", [1e-4, 1, 10])
def test_the_grid_gives_nearly_the_exact_repulsion(spread, random, monkeypatch):
    y = (spread * random.normal(size=(800, 2)) @ [1, 1j]).astype(np.complex64)
    found = tsne.repulsion(y)
    monkeypatch.setattr(tsne, "MAX_EXACT", 800)
    assert np.linalg.norm(found - tsne.repulsion(y)) < 0.06 * np.linalg.norm(found)


@pytest.mark.slow
def test_the_map_keeps_as_many_neighbours_as_scikit_learns(mnist):
    from sklearn.manifold import TSNE

    codes = projection.pca(mnist[:700].images.flatten(1), 20)

    def kept(places):
        a, b = (cdist(each, each).argsort()[:, 1:11] for each in (codes, places))
        return (a[:, :, None] == b[:, None]).sum() / a.size

    assert kept(projection.tsne(codes)) > 0.97 * kept(TSNE(perplexity=20, max_iter=500).fit_transform(codes.numpy()))


def test_a_map_loads_no_openmp_runtime():
    program = "import sys, numpy; from aeviz.analysis.neighbours import embed; embed(numpy.eye(9)); print(*sys.modules)"
    assert not {"sklearn", "torch"} & set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
