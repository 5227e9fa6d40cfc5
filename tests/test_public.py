"""What leaves with a model of private pictures, by its bytes and by its likeness to them."""

import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import safetensors.torch
import torch
from PIL import Image

import aeviz
from aeviz.store import library
from aeviz.store.cards import find_model, read_card
from aeviz.store.public import is_private, public_files, public_folder
from tests.commands import command

RECIPE = aeviz.Recipe(name="mine", hidden=(48,), latents=8, steps=150, batch_size=32, learning_rate=1e-2, beta=0.05)


def pictures(count, side=12):
    """Blocks of random grey, so that no picture is like another or like a blend of others."""
    blocks = torch.rand(count, 1, side // 2, side // 2, generator=torch.Generator().manual_seed(0))
    return (255 * blocks).byte().repeat_interleave(2, 2).repeat_interleave(2, 3)


def likeness(images, hers):
    """The highest correlation of any image with any of her pictures."""
    rows = torch.cat([images.flatten(1).float(), hers.flatten(1).float()])
    return rows.corrcoef()[: len(images), len(images) :].max()


def saved_on(hers, test=None, **changes):
    return aeviz.save(aeviz.train(RECIPE.but(**changes), data=hers, device="cpu"), test=test)


def preview_of(files):
    return safetensors.torch.load(files["atlas.safetensors"])


def stored_preview(folder):
    return safetensors.torch.load_file(folder / "atlas.safetensors")


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """A model of a folder of 60 pictures, under the name that the Train page would give it."""
    root = tmp_path_factory.mktemp("secret-place") / "secret-ward"
    for row, picture in enumerate(pictures(60)):
        (root / f"secret-class-{row % 2}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture[0].numpy()).save(root / f"secret-class-{row % 2}" / f"secret-file-{row}.png")
    model = aeviz.train(RECIPE.but(name="my-secret-ward-vae-8", data=str(root)), device="cpu")
    return aeviz.save(model, root.with_name(model.recipe.name))


def test_a_download_has_no_picture_name_or_path(private, tmp_path):
    ran = command("download", private, cwd=tmp_path, check=True)
    assert "Your pictures, class names, file names and paths stay home" in ran.stdout
    content = (tmp_path / "my-vae-8.zip").read_bytes()
    assert {each.compress_type for each in zipfile.ZipFile(io.BytesIO(content)).infolist()} == {zipfile.ZIP_STORED}
    assert b"secret" not in content
    assert not [picture for picture in pictures(60) if picture.numpy().tobytes() in content]
    assert not [code for code in stored_preview(private)["codes"] if code.numpy().tobytes() in content]
    assert likeness(stored_preview(private)["examples"], pictures(60)) > 0.999


def test_she_can_include_her_pictures_but_never_a_path(private, tmp_path):
    ran = command("download", private, "--with-pictures", cwd=tmp_path, check=True)
    assert "of your pictures" in ran.stdout
    content = (tmp_path / "my-vae-8.zip").read_bytes()
    assert (private / "atlas.safetensors").read_bytes() in content
    assert b"secret-class-1" in content
    assert b"secret-place" not in content


def test_an_imported_download_is_the_same_model_and_goes_out_again_as_it_is(private, home):
    name = library.import_model(io.BytesIO(library.model_archive(private)), home)
    assert torch.equal(aeviz.load(name).reconstruct(pictures(3)), aeviz.load(private).reconstruct(pictures(3)))
    assert preview_of(public_files(find_model(name)))["codes"].equal(stored_preview(find_model(name))["codes"])
    assert stored_preview(find_model(name))["examples"].shape == stored_preview(private)["examples"].shape


@pytest.mark.parametrize(
    "changes",
    [{}, {"bottleneck": "plain", "beta": 1}, {"bottleneck": "topk", "k": 8, "latents": 200, "beta": 1}],
    ids=["vae", "plain", "wide"],
)
def test_stand_ins_are_unlike_pictures_that_the_model_knows_by_heart(changes):
    folder = saved_on(hers := pictures(24), **changes)
    assert likeness(aeviz.load(folder, "cpu").reconstruct(hers), hers) > 0.98
    preview = preview_of(public_files(folder))
    assert likeness(preview["examples"], hers) < 0.85
    assert "pca" not in preview
    if "codes" in preview:
        codes = stored_preview(folder)["codes"].float()
        assert torch.cdist(preview["codes"].float(), codes).min() > 0.2 * torch.pdist(codes).median()


@pytest.mark.parametrize(
    "changes",
    [
        {"network": "conv", "hidden": (4,)},
        {"bottleneck": "conditional", "classes": 2},
        {"bottleneck": "sparse", "rho": 0.1, "latents": 200, "hidden": ()},
        {"latents": 1, "examples": 0},
        {"network": "own"},
    ],
    ids=["conv", "conditional", "sparse", "no examples", "own networks"],
)
def test_every_kind_of_model_leaves_without_her_pictures(changes, home):
    hers, networks = aeviz.Dataset("hers", pictures(30), torch.arange(30) % 2), None
    if changes.get("network") == "own":
        networks = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(144, 8)), torch.nn.Linear(8, 144)
        changes = {"bottleneck": "plain", "beta": 1}
    content = library.model_archive(
        aeviz.save(aeviz.train(RECIPE.but(steps=2, **changes), data=hers, networks=networks))
    )
    assert not [picture for picture in hers.pixels if picture.numpy().tobytes() in content]
    folder = find_model(library.import_model(io.BytesIO(content), home))
    assert ("examples" in stored_preview(folder)) == (read_card(folder).recipe.examples > 0)
    assert aeviz.load(folder, networks=networks).reconstruct(hers.pixels).isfinite().all()


@pytest.mark.parametrize("count", [1, 2])
def test_no_figure_is_the_code_of_one_or_two_test_images(count):
    folder = saved_on(pictures(12), test=pictures(count), steps=20)
    profiles = json.loads(public_files(folder)["card.json"])["profiles"]
    assert {len(set(values)) for values in profiles.values() if values} == {1}


@pytest.mark.slow
def test_large_classes_keep_their_place_and_small_ones_lose_it():
    labels = torch.tensor([0] * 200 + [1] * 200 + [2] * 2)
    hers = aeviz.Dataset("hers", pictures(402) // 2 + 60 * labels.byte().view(-1, 1, 1, 1), labels, torch.rand(402, 1))
    folder = saved_on(hers, latents=2, steps=30)
    before, after = stored_preview(folder), preview_of(public_files(folder))
    assert after["labels"].tolist() == [0] * 200 + [1] * 200 + [-1] * 2
    assert set(after) == {"codes", "labels", "examples", "stand_ins"}
    for rows in (slice(200), slice(200, 400)):
        codes = before["codes"][rows].float()
        assert ((after["codes"][rows].float().mean(0) - codes.mean(0)).abs() < 0.3 * codes.std(0)).all()


def test_the_pca_of_many_images_goes_along():
    assert "pca" in preview_of(public_files(saved_on(pictures(200), steps=1)))


def test_a_layer_of_components_no_longer_spans_a_small_set_and_gives_it_the_same_codes():
    folder = saved_on(hers := pictures(20), components=32, steps=30)

    def kept(folder):
        state = safetensors.torch.load_file(folder / "weights.safetensors")
        centred = (hers / 255 - state["encoder.0.mean"]).flatten(1)
        return (
            (centred @ torch.linalg.qr(state["encoder.2.weight"].float().T).Q).norm(dim=1) / centred.norm(dim=1)
        ) ** 2

    assert kept(folder).min() > 0.999
    assert kept(public_folder(folder)).mean() < 0.3  # any 32 of the 144 directions keep 0.22
    assert torch.allclose(aeviz.load(public_folder(folder)).encode(hers), aeviz.load(folder).encode(hers), atol=0.02)


def test_a_model_of_three_pictures_leaves_only_if_she_includes_them():
    folder = saved_on(pictures(3), steps=1)
    for leave in (library.model_archive, lambda folder: library.set_shared(folder, True)):
        with pytest.raises(aeviz.AevizError, match="only 3 of your pictures"):
            leave(folder)
    assert not library.is_shared(folder)
    assert library.model_archive(folder, pictures=True)


def test_only_whole_built_in_data_are_public(tmp_path, monkeypatch):
    assert public_folder(find_model("cats-beta")) == find_model("cats-beta")
    assert is_private(read_card(aeviz.save(aeviz.load("vae-2"), test=pictures(10, 28))))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cats").mkdir()
    np.save(tmp_path / "cats" / "images.npy", pictures(30))
    assert is_private(read_card(aeviz.save(aeviz.train(RECIPE.but(data="cats", steps=1), data=tmp_path / "cats"))))


def test_a_shared_model_is_served_without_torch(private, home):
    library.set_shared(folder := find_model(library.import_model(private, home)), True)
    code = "import sys, pathlib; sys.modules['torch'] = None; import aeviz.store.public as p; "
    subprocess.run([sys.executable, "-c", code + "p.public_folder(pathlib.Path(sys.argv[1]))", folder], check=True)
