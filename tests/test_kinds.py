"""Models of tables, signals and vectors: their scaling, their losses, and their checkpoints."""

import json
import math
import shutil
from dataclasses import replace

import pytest
import torch
from torch.distributions import Categorical, Normal

import aeviz
from aeviz import paths
from aeviz.model.scalings import UNSEEN_NATS, VectorScaling
from aeviz.recipes.kinds import Kind
from aeviz.store.cards import names_of, read_card
from aeviz.store.library import import_model, model_archive
from aeviz.training.step import Trainer

KIND = Kind(name="table", columns=("salary", "colour", "ratio"), categories={"colour": ("blue", "green", "red")})
QUICK = aeviz.Recipe(name="quick", hidden=(24,), latents=2, steps=150, batch_size=64, learning_rate=2e-2)
NAN = math.nan


@pytest.fixture(scope="module")
def table():
    """One cause decides all three columns, whose units differ by a factor of 10⁹."""
    u = torch.rand(400, generator=torch.Generator().manual_seed(0))
    return aeviz.Dataset("staff", torch.stack([5e5 + 1e6 * u, (3 * u).floor(), 1e-3 * (1 - u)], 1), kind=KIND)


@pytest.fixture(scope="module")
def model(table):
    return aeviz.train(QUICK.but(noise={"masking": 0.4}, steps=300), data=table, device="cpu")


@pytest.fixture
def scaling():
    return VectorScaling(QUICK, KIND.model_copy(update={"centre": (10, 0, 1), "scale": (2, 1, 4)}))


def test_a_table_is_scaled_by_column_and_a_signal_by_one_scale():
    values = torch.tensor([[0, 0, 10], [2, 2, NAN], [NAN, 1, 16]])
    fitted = VectorScaling.fitted(KIND, values)
    assert (fitted.centre, fitted.scale) == ((1, 0, 13), (1, 1, 3))
    signal = VectorScaling.fitted(Kind(name="signal", columns=("0", "1")), values[:, ::2])
    assert signal.scale == pytest.approx([math.sqrt(5)] * 2)


def test_the_encoder_is_given_standard_scores_and_one_hot_categories(scaling):
    x = torch.tensor([[14, 2, -3], [NAN, NAN, 1], [10, 3, 5]])
    assert scaling.inputs(x).tolist() == [[2, 0, 0, 1, -1], [0, 0, 0, 0, 0], [0, 0, 0, 0, 1]]


def test_the_loss_is_the_likelihood_of_the_cells_that_are_there(scaling):
    output = torch.tensor([[0.5, 1.0, 2.0, -1.0, 0.0]] * 3, requires_grad=True)
    x, log_sigma = torch.tensor([[14, 1, -3], [NAN, NAN, -3], [NAN, 3, NAN]]), torch.tensor([-1.0, 0.0, 0.5])
    salary, ratio = (-Normal(m, log_sigma[j].exp()).log_prob(torch.tensor(v)) for m, j, v in [(0.5, 0, 2), (0, 2, -1)])
    colour = -Categorical(logits=torch.tensor([1.0, 2.0, -1.0])).log_prob(torch.tensor(1))
    found = scaling.distortion("gaussian", output, x, log_sigma)
    assert found.tolist() == pytest.approx([float(salary + colour + ratio), float(ratio), UNSEEN_NATS])
    assert torch.autograd.grad(found.sum(), output)[0][1, :4].tolist() == [0, 0, 0, 0]
    assert scaling.examples(output)[0].tolist() == [11, 1, 1]


def test_a_model_decodes_into_the_units_of_the_file(model, table):
    rebuilt = model.decode(model.encode(table))
    assert ((rebuilt - table.values).abs().mean(0) / table.values.std(0)).max() < 0.2
    assert model.recipe.likelihood == "gaussian"


def test_a_missing_cell_is_filled_in_and_has_no_residual(model, table):
    holed = table.values.clone().index_fill_(1, torch.tensor(0), NAN)
    assert (model.reconstruct(holed) - table.values)[:, 0].abs().mean() < 0.3 * table.values[:, 0].std()
    assert not model.residuals(holed)[:, 0].any()


def test_columns_and_categories_are_matched_by_name(model, table):
    kind = Kind(name="table", columns=KIND.columns[::-1], categories={"colour": KIND.categories["colour"][::-1]})
    values = table.values.flip(1)
    values[:, 1] = 2 - values[:, 1]
    assert torch.equal(model.encode(replace(table, values=values, kind=kind)), model.encode(table))


def test_infinity_is_refused_by_its_column(model):
    with pytest.raises(aeviz.AevizError, match="'ratio' holds infinity"):
        model.encode(torch.tensor([[1, 1, math.inf]]))


def test_a_saved_model_keeps_its_scaling_and_its_download_holds_no_row(model, table, home, tmp_path):
    folder = aeviz.save(model)
    assert read_card(folder).format == 3
    assert torch.allclose(aeviz.load(folder).encode(table), model.encode(table), atol=0.02)
    (tmp_path / "model.zip").write_bytes(model_archive(folder))
    copy = home / "models" / import_model(tmp_path / "model.zip", home)
    assert aeviz.load(copy).kind == model.kind
    assert not any(row.numpy().tobytes() in (copy / "atlas.safetensors").read_bytes() for row in table.values)


def test_a_card_of_images_names_no_kind(tiny):
    assert "kind" not in json.loads((aeviz.save(tiny) / "card.json").read_text())


@pytest.mark.parametrize(
    "changes",
    [
        {"bottleneck": "plain", "noise": {"gaussian": 0.5, "masking": 0.5, "salt_and_pepper": 0.2, "block": 0.5}},
        {"bottleneck": "topk", "k": 1},
        {"bottleneck": "sparse", "rho": 0.1},
        {"objective": "iwae", "samples": 3},
        {"method": "wake-sleep"},
        {"binarize": True, "objective": "beta_tcvae"},
    ],
    ids=str,
)
def test_every_loss_trains_on_a_table_without_waiting_for_the_device(table, changes):
    trained = aeviz.train(QUICK.but(steps=30, **changes), data=table, report_every=15, device="cpu")
    assert trained.history[-1]["distortion"] < trained.history[0]["distortion"]
    assert read_card(aeviz.save(trained)).measures["mse"].unit.endswith("after scaling")
    assert Trainer(trained.recipe, table.values, torch.device("meta"), kind=KIND).step()["loss"].is_meta


def test_a_recipe_for_images_only_is_refused(table):
    with pytest.raises(aeviz.AevizError, match="conv network, which is for images"):
        aeviz.train(QUICK.but(network="conv"), data=table)


def test_a_model_that_is_shipped_later_does_not_take_a_users_name(model, tmp_path):
    shipped = aeviz.save(model, tmp_path / "shipped" / "sales")
    own = shutil.copytree(paths.SHIPPED / "ae-2", tmp_path / "own" / "sales")
    assert names_of([shipped], [own]) == {"sales": own, "sales (shipped)": shipped}
    assert names_of([own], [shipped]) == {"sales": own, "sales (yours)": shipped}
