import pytest
import torch
from torch.distributions import Normal

import aeviz
from aeviz.analysis import disentanglement as scores
from aeviz.analysis import manifold, projection
from aeviz.analysis.evaluation import evaluate
from aeviz.analysis.traversal import traverse


@pytest.fixture(scope="module")
def codes():
    """Factors, and codes that are perfect (shuffled, among noise), rotated by 45°, and random."""
    generator = torch.Generator().manual_seed(0)
    factors, noise = torch.rand(10_000, 4, generator=generator), torch.rand(10_000, 6, generator=generator)
    perfect = torch.cat([factors, noise[:, :2]], 1)
    rotated = scores.rotate(scores.rotate(perfect, 0, 1, 45), 2, 3, 45)
    order = [4, 2, 0, 5, 3, 1]
    return factors, perfect[:, order], rotated[:, order], noise


def test_mig(codes):
    factors, *kinds = codes
    perfect, rotated, random = (scores.mig(each, factors) for each in kinds)
    assert perfect > 0.98
    assert rotated < 0.05
    assert random < 0.01


def test_the_ceiling_of_mig_is_that_of_a_perfect_gaussian_code(codes):
    factors = codes[0]
    assert scores.mig_ceiling(factors) == pytest.approx(scores.mig(torch.special.ndtri(factors), factors), abs=0.02)
    assert scores.mig_ceiling(factors) == pytest.approx(0.67, abs=0.02)
    assert scores.mig_ceiling((3 * factors).floor()) > 0.99


@pytest.mark.slow
def test_dci(codes):
    factors, *kinds = codes
    perfect, rotated, random = (scores.dci(each[:3000], factors[:3000]) for each in kinds)
    assert min(perfect.values()) > 0.98
    assert rotated["disentanglement"] == pytest.approx(0.5, abs=0.05)
    assert rotated["informativeness"] > 0.95
    assert max(random.values()) < 0.05


def test_dci_is_finite_for_constant_latents_and_discrete_factors(codes):
    factors, perfect, *_ = codes
    found = scores.dci(torch.cat([perfect, 0 * perfect], 1)[:1000], (3 * factors[:1000]).floor())
    assert found["disentanglement"] > 0.9


def test_higgins_score(codes):
    factors, *kinds = codes
    perfect, rotated, random = (scores.higgins_score(each, factors) for each in kinds)
    assert perfect > 0.99
    assert rotated == pytest.approx(0.5, abs=0.1)
    assert random == pytest.approx(0.25, abs=0.08)


def test_correlation_and_active_units(codes):
    factors, perfect, _, random = codes
    assert scores.spearman(perfect.exp(), factors).abs().max(1).values.min() > 0.999
    assert scores.mean_correlation(perfect) < 0.02
    assert scores.mean_correlation(random) < 0.02
    stretched = factors[:, :2] * torch.tensor([3.0, 1.0])  # variances 9 : 1, so at 45° r = 8 / 10
    assert scores.mean_correlation(scores.rotate(stretched, 0, 1, 45)) == pytest.approx(0.8, abs=0.02)
    assert scores.active(perfect * torch.tensor([1, 1, 0.01, 1, 0, 1])).tolist() == [1, 1, 0, 1, 0, 1]


def test_total_correlation(generator):
    prior = Normal(torch.zeros(500, 5), torch.ones(500, 5))
    assert scores.total_correlation(prior, generator) == pytest.approx(0, abs=1e-4)
    twins = torch.randn(1500, 1, generator=generator).expand(-1, 2)  # r = 0.8, so −½ log(1 − r²) = 0.51
    assert scores.total_correlation(Normal(twins, 0.5), generator) == pytest.approx(0.51, abs=0.07)
    narrow = Normal(torch.randn(500, 10, generator=generator), 0.1)
    assert scores.total_correlation(narrow, generator) == pytest.approx(0, abs=0.1)
    angle = 2 * torch.pi * torch.rand(1000, generator=generator)  # a ring: dependent, but not correlated
    assert scores.total_correlation(Normal(torch.stack([angle.cos(), angle.sin()], 1), 0.1), generator) > 0.5


def test_intrinsic_dimension_of_a_line_a_plane_and_a_sphere(generator):
    def embedded(points):
        return points @ torch.linalg.qr(torch.randn(30, points.shape[1], generator=generator)).Q.T

    sphere = torch.nn.functional.normalize(torch.randn(2000, 3, generator=generator))
    line, plane = (torch.rand(2000, d, generator=generator) for d in (1, 2))
    found = [projection.intrinsic_dimension(embedded(points)) for points in (line, plane, sphere)]
    assert found == pytest.approx([1, 2, 2], abs=0.1)


def test_pca_finds_the_widest_direction(generator):
    rows = torch.randn(2000, 3, generator=generator) * torch.tensor([1.0, 0.1, 3.0])
    assert projection.principal_components(rows, 1)[1].abs()[0].tolist() == pytest.approx([0, 0, 1], abs=0.03)
    assert projection.explained_variance(rows)[0].item() == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize("count", [1, 2, 20])
def test_manifold_steps_are_the_middle_quantiles(count):
    steps = manifold.steps(count)
    assert torch.allclose(Normal(0, 1).cdf(steps), (torch.arange(count) + 0.5) / count, atol=1e-6)
    assert torch.allclose(steps, -steps.flip(0))


def test_the_prior_is_standard_normal(generator):
    z = manifold.prior_codes(10_000, 2, generator)
    assert [z.mean().item(), z.var().item()] == pytest.approx([0, 1], abs=0.03)
    assert z.max() > 3


def test_sheets_decode_the_codes_that_they_claim(tiny):
    top_right = tiny.decode(torch.tensor([[0, 1.5, 0, 1.5]]))[0]
    assert torch.allclose(manifold.manifold(tiny, 2, (1, 3), "linear")[0, 1], top_right, atol=1e-6)
    assert torch.allclose(traverse(tiny, torch.tensor([0, 1.5, 0, 0]), [0, 3], 3, 1.5)[1, 2], top_right, atol=1e-6)
    with pytest.raises(aeviz.AevizError, match="two different"):
        manifold.manifold(tiny, 2, (0, 9))


def test_one_image_gives_no_diagnosis(mnist):
    report = evaluate(aeviz.load("vae-2", "cpu"), mnist[:1])
    assert report.warnings == []
    assert report["active_units"] == 2


def test_a_model_with_labels_asks_for_them():
    model = aeviz.load("digits-style", "cpu")
    z = torch.zeros(1, model.latents)
    with pytest.raises(aeviz.AevizError, match="labels="):
        model.decode(z)
    assert torch.allclose(traverse(model, z[0], [0], 3, labels=7)[0, 1], model.decode(z, 7)[0], atol=1e-6)
    assert torch.allclose(manifold.manifold(model, 1, labels=7)[0], model.decode(z, 7), atol=1e-6)
