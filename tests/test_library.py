import io
import shutil
import time

import pytest
import torch

import aeviz
from aeviz.store import library
from aeviz.store.cards import find_model
from aeviz.store.uploads import receiving, uploads
from tests.support import zipped


@pytest.fixture
def saved(tiny, mnist):
    return aeviz.save(tiny, test=mnist[:50])


def upload(home, content):
    with receiving("digits.csv", home) as (path, _):
        path.write_bytes(content)


def test_renaming(saved, home):
    library.rename("tiny", "β-4", home)
    assert aeviz.load("β-4").recipe.name == "β-4"
    assert "tiny" not in aeviz.list_models()
    for name, cause in [("vae-2", "taken"), ("../out", "cannot name"), ("a\n", "cannot name")]:
        with pytest.raises(aeviz.AevizError, match=cause):
            library.rename("β-4", name, home)


def test_removing_can_be_undone_even_if_the_name_was_taken_since(saved, tiny, mnist, home):
    weights = (saved / "weights.safetensors").read_bytes()
    library.remove("tiny", home)
    assert "tiny" not in aeviz.list_models()
    aeviz.save(tiny, test=mnist[:50])
    assert library.restore("tiny", home) == "tiny-run2"
    assert library.removed(home) == []
    assert (find_model("tiny-run2") / "weights.safetensors").read_bytes() == weights


def test_what_was_removed_long_ago_is_deleted(saved, home, monkeypatch):
    library.remove("tiny", home)
    later = time.time() + (library.DAYS_RESTORABLE + 1) * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert library.removed(home) == []
    assert not list(home.glob("removed/*/*"))


@pytest.mark.parametrize(("name", "cause"), [("vae-2", "shipped"), ("..", "No model"), ("../models/tiny", "No model")])
def test_only_ones_own_can_be_removed(name, cause, saved, home):
    with pytest.raises(aeviz.AevizError, match=cause):
        library.remove(name, home)


def test_a_download_imports_as_the_same_model(saved, home, mnist):
    assert library.import_model(io.BytesIO(library.model_archive(saved)), home) == "tiny-run2"
    assert torch.equal(*(aeviz.load(name).encode(mnist.pixels[:3]) for name in ("tiny", "tiny-run2")))


def test_a_damaged_model_is_not_imported(saved, home):
    files = {path.name: path.read_bytes() for path in saved.iterdir()}
    for damaged, cause in [
        (files | {"weights.safetensors": b"cut"}, "^its weights"),
        ({"card.json": b""}, "not a whole"),
    ]:
        with pytest.raises(aeviz.AevizError, match=cause):
            library.import_model(io.BytesIO(zipped(damaged)), home)
    assert list(saved.parent.iterdir()) == [saved]


def test_uploads_of_one_name_are_told_apart_and_keep_their_path(home):
    upload(home, b"first")
    time.sleep(0.02)
    upload(home, b"second")
    first, second = uploads(home)
    assert (first.name, second.name) == ("digits.csv", "digits.csv (2)")
    library.rename(second.name, "My <own> digits", home)
    library.remove("My <own> digits", home)
    assert uploads(home) == [first]
    assert library.restore("My <own> digits", home) == "My <own> digits"
    assert uploads(home)[1].path == second.path
    assert second.path.read_bytes() == b"second"


def test_a_folder_whose_name_has_a_newline_is_left_out(saved):
    shutil.copytree(saved, saved.with_name("a\nb"))
    assert aeviz.list_models()[-1] == "tiny"
    assert "a\nb" not in aeviz.list_models()
