"""What users stored with a release opens whole.

The files in `released/` were written by c591ef8 (`checkpoint`, the snapshot, `links.json`) and by fb6f689 (`home`, a
user's aeviz folder with a checkpoint of format 2; `course.toml`; `links-2.json`). Never write them again.
"""

import io
import json
import os
import shutil

import pytest
import torch

import aeviz
from aeviz.experiments.runs import train_and_save
from aeviz.store import library
from aeviz.store.cards import find_model, read_card
from aeviz.store.names import load_names
from aeviz.store.uploads import uploads
from aeviz.ui.lecture.course import load_course
from aeviz.ui.lecture.links import read_link
from tests.support import ROOT

RELEASED = ROOT / "tests" / "released"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())


@pytest.fixture
def small(mnist):
    return aeviz.Dataset("small", mnist.pixels[:96, :, ::4, ::4].contiguous())


def test_shipped_names_keep_their_weights():
    for name, sha256 in json.loads((RELEASED / "weights.json").read_text()).items():
        assert read_card(find_model(name)).weights_sha256 == sha256


def test_a_checkpoint_opens_whole(small):
    model, card = aeviz.load(RELEASED / "checkpoint"), read_card(RELEASED / "checkpoint")
    assert torch.allclose(model.encode(small.pixels[:3]), torch.tensor(EXPECTED["codes"]), atol=1e-4)
    assert json.loads(card.model_dump_json()) == json.loads((RELEASED / "checkpoint" / "card.json").read_text())


def test_a_snapshot_is_found_and_resumed(small, home, monkeypatch):
    monkeypatch.setattr("aeviz.training.step.has_fast_bfloat16", lambda device: False)  # as when it was written
    (home / "interrupted").mkdir(parents=True)
    shutil.copy(RELEASED / "snapshot.safetensors", home / "interrupted" / f"{EXPECTED['snapshot_name']}.safetensors")
    recipe, steps = read_card(RELEASED / "checkpoint").recipe, []
    folder = train_and_save(
        recipe, splits=(small, small[:20]), device="cpu", on_progress=lambda p: steps.append(p.step)
    )
    assert steps[0] == 21
    assert torch.allclose(aeviz.load(folder).encode(small.pixels[:3]), torch.tensor(EXPECTED["codes"]), atol=0.02)


@pytest.fixture
def orchard(home):
    """The model in a copy of the released folder. Git keeps no times, so they are set as they were."""
    shutil.copytree(RELEASED / "home", home)
    folder = find_model("my-orchard-vae-2")
    os.utime(folder / "weights.safetensors", (1e9, 1e9))
    os.utime(next(home.glob("shared/*")), (1e9 + 1, 1e9 + 1))
    return folder


def test_a_checkpoint_of_format_2_opens_whole_on_its_upload(orchard, home):
    (upload,), card = uploads(home), read_card(orchard)
    data = aeviz.load_dataset(upload.path, "all", size=12)
    assert (card.format, upload.name, data.label_names) == (2, "My orchard", ("apples", "quinces"))
    assert torch.allclose(aeviz.load(orchard).encode(data.pixels[:3]), torch.tensor(EXPECTED["codes_2"]), atol=1e-4)
    assert json.loads(card.model_dump_json()) == json.loads((orchard / "card.json").read_text("utf-8"))


def test_names_are_found_beside_a_model_and_for_a_shipped_one(orchard, home):
    own, shipped = load_names(read_card(orchard), home, orchard), read_card(find_model("vae-2"))
    assert own.model_dump() == {"latents": {0: "größe"}, "directions": [{"name": "ripe", "vector": [0.5, -1]}]}
    assert load_names(shipped, home, find_model("vae-2")).latents == {1: "slant"}
    assert load_names(shipped.model_copy(update={"atlas_sha256": "of other rows"}), home).latents == {1: "slant"}


def test_a_shared_model_stays_shared_without_its_later_copies(orchard, home):
    copy = find_model(library.import_model(orchard, home))
    assert library.is_shared(orchard)
    assert not library.is_shared(copy)
    library.set_shared(orchard, False)
    assert not library.is_shared(orchard)


def test_a_released_model_leaves_without_its_pictures_and_with_its_names(orchard, home):
    content = library.model_archive(orchard)
    pictures = aeviz.load_dataset(uploads(home)[0].path, "all", size=12).pixels
    assert not [word for word in (b"orchard", b"uploads", b"quinces") if word in content]
    assert not [picture for picture in pictures if picture.numpy().tobytes() in content]
    folder = find_model(library.import_model(io.BytesIO(content), home))
    assert load_names(read_card(folder), home, folder).latents == {0: "größe"}
    assert torch.allclose(aeviz.load(folder).encode(pictures), aeviz.load(orchard).encode(pictures), atol=0.02)


def test_a_course_opens_whole():
    course = load_course(RELEASED / "course.toml")
    assert list(course.chapters) == ["home", "reconstruct", "generate", "loss", "faces", "compare"]
    assert course.models == ["ae-8", "frey-2"]


@pytest.mark.parametrize("file", ["links.json", "links-2.json"])
def test_links_are_read(file):
    """Browser tests hold them to the pictures that they showed."""
    assert read_link(json.loads((RELEASED / file).read_text("utf-8"))["denoise"]["address"]).page == "denoise"
