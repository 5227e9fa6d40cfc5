import io
import shutil
import time
import types

import numpy as np
import pytest
import torch

import aeviz
from aeviz.cli.options import data_source
from aeviz.files import write_file
from aeviz.store import library
from aeviz.store.cards import find_model, model_id, read_card
from aeviz.store.checkpoints import describe
from aeviz.store.names import load_names, names_files
from aeviz.store.uploads import receiving, uploads
from tests.commands import command
from tests.support import TINY, zipped


@pytest.fixture
def saved(tiny, mnist):
    return aeviz.save(tiny, test=mnist[:50])


def upload(home, content, name="digits.csv"):
    with receiving(name, home) as (path, _):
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
        (files | {"weights.safetensors": b"cut"}, "weights.safetensors is damaged"),
        ({"card.json": b""}, "not a whole"),
        (files | {"names.json": b"{"}, "names.json is damaged"),
        ({"a.png": b""}, "holds no model"),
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


@pytest.fixture
def namesakes(saved, home):
    upload(home, b"data", "tiny")


def listed(home):
    return [(each.noun, each.name) for each in library.entries(home)]


@pytest.mark.parametrize("arguments", ["rename tiny other", "remove tiny --yes", "download tiny"])
def test_a_name_that_a_model_and_an_upload_have_is_refused(arguments, namesakes, home, tmp_path):
    assert "model:tiny or upload:tiny" in command(*arguments.split(), cwd=tmp_path).stderr
    assert listed(home) == [("model", "tiny"), ("upload", "tiny")]


def test_a_kind_tells_namesakes_apart(namesakes, home, tmp_path):
    command("download", "upload:tiny", "--out", tmp_path / "copy", check=True)
    assert (tmp_path / "copy").read_bytes() == b"data"
    command("remove", "upload:tiny", "--yes", check=True)
    assert listed(home) == [("model", "tiny")]
    undo = command("remove", "tiny", "--yes", check=True).stdout.split()[-1]
    assert "model:tiny or upload:tiny" in command("restore", "tiny").stderr
    command("restore", undo, check=True)
    assert listed(home) == [("model", "tiny")]
    command("restore", "tiny", check=True)
    command("rename", "upload:tiny", "fruit", check=True)
    assert listed(home) == [("model", "tiny"), ("upload", "fruit")]


def test_a_model_keeps_its_identity_and_no_other_gets_it(saved, tiny, mnist, home):
    first, key = model_id(saved), library.find_own("tiny", home).key
    library.rename("tiny", "fruit", home)
    assert model_id(aeviz.save(tiny, test=mnist[:50])) != first
    assert model_id(shutil.copytree(find_model("fruit"), saved.with_name("copy"))) != first
    library.remove(key, home)
    assert library.restore(key, home) == "fruit"
    assert model_id(find_model("fruit")) == first


def test_a_disk_without_inodes_or_fine_times_gives_each_model_its_own_id(saved, monkeypatch):
    copy = shutil.copytree(saved, saved.with_name("copy"))
    status = types.SimpleNamespace(st_ino=0, st_mtime_ns=0)
    with monkeypatch.context() as patch:
        patch.setattr(type(saved), "stat", lambda *_, **__: status)
        ids = {model_id(saved), model_id(copy)}
        card = read_card(copy).model_copy(update={"weights_sha256": "other"})
        (copy / "card.json").write_text(card.model_dump_json(), "utf-8")
        ids.add(model_id(copy))
    assert len(ids) == 3


def test_a_rename_that_a_scanner_holds_up_is_retried(saved, home, monkeypatch):
    replace, refused = type(saved).replace, set()

    def refusing_once(source, target):
        if (source, target) not in refused:
            refused.add((source, target))
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(type(saved), "replace", refusing_once)
    upload(home, b"data", "fruit")
    library.rename("tiny", "small", home)
    library.remove("small", home)
    library.restore("small", home)
    library.import_model(find_model("small"), home, "copy")
    assert listed(home) == [("model", "copy"), ("model", "small"), ("upload", "fruit")]
    assert {target.name for _, target in refused} >= {"small", "copy", uploads(home)[0].path.parent.name}


def test_only_the_model_that_was_shared_is_shared(saved, home):
    library.set_shared(saved, True)
    library.import_model(saved, home, "copy")
    library.rename("tiny", "fruit", home)
    assert library.is_shared(find_model("fruit"))
    assert not library.is_shared(find_model("copy"))
    library.set_shared(find_model("fruit"), False)
    assert not library.is_shared(find_model("fruit"))


def test_removing_an_upload_first_names_the_models_that_use_it(mnist, home, tmp_path):
    np.save(tmp_path / "own.npy", mnist.pixels[:30])
    command("import", tmp_path / "own.npy", check=True)
    aeviz.save(aeviz.train(TINY.but(steps=1, data=str(uploads(home)[0].path))))
    assert "cannot be explored or evaluated: tiny" in command("remove", "own.npy", input="n\n").stderr
    assert len(uploads(home)) == 1


@pytest.mark.parametrize("name", ["weights.safetensors", "atlas.safetensors", "names.json", "card.json"])
def test_damage_is_said_in_the_list_and_on_download(name, saved, tmp_path):
    (saved / name).write_bytes(b"cut")
    assert f"{name} is damaged" in command("list").stderr
    assert f"{name} is damaged" in command("download", "tiny", cwd=tmp_path).stderr
    assert (tmp_path / "tiny.zip").exists() == (name == "names.json")


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_names_belong_to_the_weights_on_whatever_rows(is_wrapped, tiny, mnist, home):
    def shown(rows, seed):
        if not is_wrapped:
            return describe(aeviz.train(TINY.but(steps=1, seed=seed), data=mnist[:20]), rows)[0]
        torch.manual_seed(seed)
        encoder = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(784, 4))
        return describe(
            aeviz.wrap(encoder, torch.nn.Sequential(torch.nn.Linear(4, 784), torch.nn.Sigmoid()), rows), rows
        )[0]

    write_file(names_files(shown(mnist[:20], 0), home)[0], b'{"latents": {"1": "slant"}}')
    assert load_names(shown(mnist[20:50], 0), home).latents == {1: "slant"}
    assert load_names(shown(mnist[:20], 1), home).latents == {}


def test_a_saved_model_has_the_same_names_in_memory(saved, mnist, home):
    in_memory = describe(aeviz.load(saved), mnist[50:70])[0]
    assert names_files(in_memory, home)[0] == saved / "names.json"
    assert names_files(read_card(saved), home, saved)[0] == saved / "names.json"


def test_an_upload_is_not_taken_for_built_in_data_of_its_name(home):
    upload(home, b"data", "cats")
    assert "upload:cats" in command("data", "cats").stderr
    assert data_source("upload:cats") == str(uploads(home)[0].path)
