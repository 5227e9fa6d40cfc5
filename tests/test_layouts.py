"""Data sets as they are published: the reader decides once, says so, and takes an option where it cannot."""

import gzip
import io
import json
import struct
import tarfile
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from PIL import Image
from sklearn.datasets import load_digits, load_sample_image

import aeviz
from aeviz.datasets import files_stamp, load_splits
from aeviz.datasets.base import fair_rows
from aeviz.datasets.readers import arrays
from aeviz.files import past_limit
from aeviz.images import opening
from aeviz.store.cards import read_card
from aeviz.store.checkpoints import held_out
from tests.support import TINY, encoded, seven, zipped
from tests.test_own_data import LABELS, PIXELS, idx, table

PNGS = [encoded(Image.fromarray(image)) for image in PIXELS]
NAMES = [str(label) for label in LABELS]


def written(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def npy(array=None, **named):
    file = io.BytesIO()
    np.savez(file, **named) if named else np.save(file, array)
    return file.getvalue()


def everything(path, **options):
    return aeviz.load_dataset(path, "all", **options)


def classes(data):
    return None if data.labels is None else [data.label_names[i] if i >= 0 else None for i in data.labels]


def said(data):
    return " ".join(data.notes)


def parquet(rows, labels, names=None, **more):
    about = {"info": {"features": {"image": {"_type": "Image"}, "label": {"names": names, "_type": "ClassLabel"}}}}
    columns = {"image": [{"bytes": each, "path": None} for each in PNGS[rows]], "label": labels, **more}
    file = io.BytesIO()
    pq.write_table(pa.table(columns, metadata={"huggingface": json.dumps(about)} if names else None), file)
    return file.getvalue()


def tarred(files):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, content in reversed(files.items()):
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def pictures(train, test):
    """The first 30 digits under one pattern and the last 10 under another."""
    return {(train if i < 30 else test).format(i=f"{i:02}", y=LABELS[i]): PNGS[i] for i in range(40)}


def rows(start, stop, header=True):
    lines = table().splitlines(True)
    return "".join(lines[:header] + lines[1 + start : 1 + stop])


def listing(start, stop, pattern):
    return "id,label\n" + "".join(f"{pattern.format(i)},{LABELS[i]}\n" for i in range(start, stop))


INTEL = pictures("seg_train/seg_train/{y}/{i}.png", "seg_test/seg_test/{y}/{i}.png") | {"seg_pred/0.png": PNGS[0]}
IDX = {
    "train-images-idx3-ubyte": idx(PIXELS[:30]),
    "train-labels-idx1-ubyte": idx(LABELS[:30]),
    "t10k-images-idx3-ubyte": idx(PIXELS[30:]),
    "t10k-labels-idx1-ubyte": idx(LABELS[30:]),
}
SPLIT_LAYOUTS = {
    "Intel scenes": INTEL,
    "Fruits": pictures("fruits/Training/{y}/{i}.png", "fruits/Test/{y}/{i}.png") | {"sample.png": PNGS[0]},
    "camel case": pictures("trainingSet/{y}/{i}.png", "testSet/{y}/{i}.png"),
    "splits inside classes": pictures("{y}/train/{i}.png", "{y}/val/{i}.png"),
    "a tar.gz": {"set.tar.gz": tarred(INTEL)},
    "a ZIP for each split": {
        "train.zip": zipped({f"train/{LABELS[i]}/{i}.png": PNGS[i] for i in range(30)}),
        "test.zip": zipped({f"{LABELS[i]}/{i}.png": PNGS[i] for i in range(30, 40)}),
    },
    "lists of files": pictures("images/{i}.png", "images/{i}.png")
    | {"train.csv": listing(0, 30, "{:02}.png"), "test.csv": listing(30, 40, "{:02}")},
    "tables beside previews": {"train.csv": rows(0, 30), "test.csv": rows(30, 40), "a.png": PNGS[0], "b.png": PNGS[1]},
    "tables without headers": {"x.train.gz": gzip.compress(rows(0, 30, False).encode()), "x.test": rows(30, 40, False)},
    "Kaggle's signs": {
        **dict.fromkeys(["sign_train.csv", "sign_train/sign_train.csv"], rows(0, 30)),
        **dict.fromkeys(["sign_test.csv", "sign_test/sign_test.csv"], rows(30, 40)),
    },
    "labels in text files": {
        "X_train.csv": "".join(table(False, None).splitlines(True)[:30]),
        "X_test.csv": "".join(table(False, None).splitlines(True)[30:]),
        "y_train.txt": "\n".join(NAMES[:30]),
        "y_test.csv": listing(30, 40, "{}"),
    },
    "a table for each class": {
        f"{split}/{name}.csv": "".join(np.array(table(False, None).splitlines(True))[part][LABELS[part] == int(name)])
        for split, part in (("train", slice(30)), ("test", slice(30, 40)))
        for name in set(NAMES[part])
    },
    "MedMNIST": {
        "with_labels.npz": npy(
            train_images=PIXELS[:30],
            val_images=PIXELS[30:35],
            test_images=PIXELS[35:],
            train_labels=LABELS[:30, None],
            val_labels=LABELS[30:35, None],
            test_labels=LABELS[35:, None],
        )
    },
    "FER2013": {
        "fer.csv": "emotion,pixels,Usage\n"
        + "".join(
            f"{y},{' '.join(map(str, x.flat))},{'Training' if i < 30 else 'PublicTest'}\n"
            for i, (x, y) in enumerate(zip(PIXELS, LABELS, strict=True))
        )
    },
    "Kuzushiji": {
        "k49-train-imgs.npz": npy(arr_0=PIXELS[:30]),
        "k49-train-labels.npz": npy(arr_0=LABELS[:30]),
        "k49-test-imgs.npz": npy(arr_0=PIXELS[30:]),
        "k49-test-labels.npz": npy(arr_0=LABELS[30:]),
        "k49_classmap.csv": "index,char\n0,あ\n",
    },
    "an NPZ for each split": {
        "train.npz": npy(images=PIXELS[:30], labels=LABELS[:30]),
        "test.npz": npy(images=PIXELS[30:], labels=LABELS[30:]),
    },
    "arrays in split folders": {
        "train/X.npy": npy(PIXELS[:30]),
        "train/y.npy": npy(LABELS[:30]),
        "test/X.npy": npy(PIXELS[30:]),
        "test/y.npy": npy(LABELS[30:]),
    },
    "an array for each image": {
        f"{'train' if i < 30 else 'test'}/{LABELS[i]}/{i}.npy": npy(PIXELS[i]) for i in range(40)
    },
    "packed twins": IDX | {f"{name}.gz": gzip.compress(content) for name, content in IDX.items()},
    "Kaggle's twins": {f"{name}/{name}": content for name, content in IDX.items()}
    | {name.replace("-idx", ".idx"): content for name, content in IDX.items()},
    "EMNIST": {
        "emnist-digits-train-images-idx3-ubyte": idx(PIXELS[:30].swapaxes(1, 2)),
        "emnist-digits-train-labels-idx1-ubyte": idx(LABELS[:30]),
        "emnist-digits-test-images-idx3-ubyte": idx(PIXELS[30:].swapaxes(1, 2)),
        "emnist-digits-test-labels-idx1-ubyte": idx(LABELS[30:]),
    },
    "Hugging Face": {
        "README.md": "# Digits",
        "data/train-00000-of-00002.parquet": parquet(slice(20), LABELS[:20]),
        "data/train-00001-of-00002.parquet": parquet(slice(20, 30), LABELS[20:30]),
        "data/test-00000-of-00001.parquet": parquet(slice(30, 40), LABELS[30:]),
    },
}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("layout", SPLIT_LAYOUTS)
def test_published_layouts_keep_their_split_and_classes(layout, packed, tmp_path):
    files = SPLIT_LAYOUTS[layout]
    written(tmp_path, {"set.zip": zipped(files)}) if packed else written(tmp_path / "set", files)
    for data, part in zip(load_splits(tmp_path / f"set{'.zip' * packed}"), (slice(30), slice(30, 40)), strict=True):
        found = zip((image.numpy().tobytes() for image in data.pixels), classes(data), strict=True)
        assert sorted(found) == sorted(zip((image.tobytes() for image in PIXELS[part]), NAMES[part], strict=True))
        assert len(set(data.files)) == len(data)
        assert "own split" in said(data)


def test_what_is_left_out_is_named(tmp_path):
    data = everything(written(tmp_path, INTEL | {"seg_train/seg_train/7/cut.png": b"\x89PNG", "notes.pdf": b"%PDF"}))
    assert all(name in said(data) for name in ("seg_pred", "7/cut.png", "notes.pdf"))
    assert len(data) == 40
    assert all(
        PNGS[int(file[-6:-4])] == encoded(Image.fromarray(x[0].numpy()))
        for file, x in zip(data.files, data.pixels, strict=True)
    )


def test_files_follow_their_images_or_are_dropped(tmp_path):
    data = everything(written(tmp_path, {"a.npy": npy(PIXELS)}) / "a.npy")
    assert data[10:][torch.tensor([5, 0])].files == ["a.npy[15]", "a.npy[10]"]
    assert replace(data, values=data.pixels[:3]).files == []


def test_only_rows_that_their_origin_gives_again_are_reloadable(tmp_path):
    data = everything(written(tmp_path, INTEL))
    assert all(each.is_reloadable for each in (data, *load_splits(tmp_path), everything(data, size=8)))
    changed = (data[::3], data[list(range(39, -1, -1))], replace(data, values=255 - data.pixels), *load_splits(data))
    assert not any(each.is_reloadable for each in changed)
    assert data.origin.split == "all"


def test_the_stamp_changes_when_a_picture_moves_between_classes(tmp_path):
    before = files_stamp(written(tmp_path, INTEL))
    assert files_stamp(tmp_path) == before
    (tmp_path / "seg_train/seg_train/7/00.png").rename(tmp_path / "seg_train/seg_train/2/00.png")
    assert files_stamp(tmp_path) != before


def test_a_class_may_be_called_train(tmp_path):
    kinds = ["bus", "car", "train", "truck"]
    assert everything(written(tmp_path, {f"{kinds[i % 4]}/{i}.png": PNGS[i] for i in range(8)})).label_names == (
        *kinds,
    )


def test_test_images_without_classes_are_unlabelled(tmp_path):
    data, test = load_splits(written(tmp_path, pictures("train/{y}/images/{i}.png", "val/images/{i}.png")))
    assert sorted(classes(data)) == sorted(NAMES[:30])
    assert classes(test) == [None] * 10


@pytest.mark.parametrize("order", [slice(None), load_digits().target.argsort(kind="stable")], ids=["mixed", "sorted"])
@pytest.mark.parametrize("label", ["first", "last"])
def test_scikit_learns_digits(label, order, tmp_path):
    x, y = (each[order] for each in load_digits(return_X_y=True))
    np.savetxt(tmp_path / "digits.csv", np.c_[x, y] if label == "last" else np.c_[y, x], "%d", ",")
    data = everything(tmp_path / "digits.csv")
    assert data.labels.tolist() == y.tolist()
    assert np.array_equal(data.pixels.flatten(1), (x * 255 / 16).round())
    assert f"the {label} column" in said(data)
    assert "scaled from 0..16" in said(data)
    assert data.files[1796] == "digits.csv[1796]"


def test_options_settle_what_the_files_leave_open(tmp_path):
    lines = [f"{i % 3},{line}" for i, line in enumerate(table(header=False).splitlines())]
    (tmp_path / "a.csv").write_text("\n".join(["writer,numeral," + ",".join(f"p{i}" for i in range(784)), *lines]))
    assert everything(tmp_path / "a.csv").labels is None
    assert "label_column=" in said(everything(tmp_path / "a.csv"))
    for column in ("numeral", 1, "1"):
        assert classes(everything(tmp_path / "a.csv", label_column=column)) == NAMES
    with pytest.raises(aeviz.AevizError, match="no column 'digit'"):
        everything(tmp_path / "a.csv", label_column="digit")
    np.save(tmp_path / "a.npy", (PIXELS[:, :, 4:24].reshape(40, -1) / 255 - 0.1307) / 0.3081)
    data = everything(tmp_path / "a.npy", pixel_range=(-0.4242, 2.8215), size=(28, 20))
    assert np.array_equal(data.pixels[:, 0], PIXELS[:, :, 4:24])


@pytest.mark.slow
def test_both_splits_of_named_data_at_another_size():
    assert everything("mnist", size=4).pixels.shape == (70_000, 1, 4, 4)


def test_the_card_keeps_the_options(tmp_path):
    np.save(tmp_path / "a.npy", PIXELS / 255 - 0.5)
    options = {"pixel_range": (-0.5, 0.5), "size": (8, 8), "seed": 3}
    folder = aeviz.save(aeviz.train(TINY.but(steps=2), data=aeviz.load_dataset(tmp_path / "a.npy", **options)))
    test = aeviz.load_dataset(tmp_path / "a.npy", "test", **options)
    assert held_out(aeviz.load(folder), None).fingerprint == test.fingerprint
    assert read_card(folder).format == 2


def test_one_scale_holds_for_every_file_and_block(tmp_path, monkeypatch):
    for i in range(203):  # the bright ones are not among those from which the first plan is made
        peak = {1: 300, 2: 4095}.get(i, 200)
        Image.fromarray(np.uint16([[0, peak], [0, 0]])).save(tmp_path / f"{i:03}.tif")
    assert everything(tmp_path).pixels[:3].amax((1, 2, 3)).tolist() == [12, 19, 255]
    monkeypatch.setattr(arrays, "BLOCK_BYTES", 784)
    np.save(tmp_path / "a.npy", np.concatenate([PIXELS[:1] // 255, PIXELS]))
    assert np.array_equal(everything(tmp_path / "a.npy").pixels[:2, 0], [PIXELS[0] // 255, PIXELS[0]])


def test_values_slightly_past_the_range_are_clipped():
    data = everything(PIXELS / 255 * 1.06 - 0.03)
    assert "clipped" in said(data)
    assert np.abs(data.pixels[:, 0].numpy() - PIXELS.astype(int)).max() <= 8


def test_every_page_of_a_tiff_is_an_image(tmp_path):
    first, *rest = map(Image.fromarray, PIXELS[:20])
    first.save(tmp_path / "stack.tif", save_all=True, append_images=rest)
    for path in (tmp_path, tmp_path / "stack.tif"):
        assert np.array_equal(everything(path).pixels[:, 0], PIXELS[:20])
        assert everything(path).files[19] == "stack.tif[19]"


def test_arrays_pair_by_name_or_name_their_class(tmp_path):
    written(tmp_path, SPLIT_LAYOUTS["Kuzushiji"])
    assert classes(everything(tmp_path / "k49-train-imgs.npz")) == NAMES[:30]
    pets = written(tmp_path / "pets", {"cat.npy": npy(PIXELS[:25].reshape(25, -1)), "dog.npy": npy(PIXELS[25:])})
    assert classes(everything(pets)) == ["cat"] * 25 + ["dog"] * 15
    parts = written(tmp_path / "parts", {"part-0.npy": npy(PIXELS[:25]), "part-1.npy": npy(PIXELS[25:])})
    assert everything(parts).labels is None
    assert np.array_equal(everything(parts).pixels[:, 0], PIXELS)
    with pytest.raises(aeviz.AevizError, match="not clear which array"):
        everything(written(tmp_path, {"two.npz": npy(clean=PIXELS, noisy=PIXELS)}) / "two.npz")


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 2, 3, 1)], ids=["planes", "interleaved"])
def test_flat_colour_rows(axes, tmp_path):
    photo = load_sample_image("china.jpg")
    images = np.stack([photo[40 * i : 40 * i + 32, 300:332].transpose(2, 0, 1) for i in range(10)])
    flat = images.transpose(axes).reshape(10, -1)
    np.savetxt(tmp_path / "a.csv", np.c_[flat, LABELS[:10]], "%d", ",")
    assert np.array_equal(everything(flat).pixels, images)
    assert np.array_equal(everything(tmp_path / "a.csv", label_column="last").pixels, images)


@pytest.mark.parametrize("place", ["first", "last"])
def test_an_empty_label_is_no_class(place, tmp_path):
    lines = table(label=None).splitlines()
    cells = ["label", "", "NaN", *NAMES[2:]]
    pattern = "{y},{x}" if place == "first" else "{x},{y}"
    (tmp_path / "a.csv").write_text("\n".join(pattern.format(x=x, y=y) for x, y in zip(lines, cells, strict=True)))
    np.savez(tmp_path / "a.npz", x=PIXELS, y=np.r_[np.nan, np.nan, LABELS[2:]])
    for name in ("a.csv", "a.npz"):
        data = everything(tmp_path / name)
        assert classes(data) == [None, None, *NAMES[2:]]
        assert set(data.label_names) == set(NAMES[2:])


def test_a_list_of_files_given_itself(tmp_path):
    written(tmp_path, pictures("images/{i}.png", "images/{i}.png") | {"some.csv": listing(5, 15, "images/{:02}.png")})
    data = everything(tmp_path / "some.csv")
    assert np.array_equal(data.pixels[:, 0], PIXELS[5:15])
    assert classes(data) == NAMES[5:15]


def test_parquet_names_its_classes(tmp_path):
    (tmp_path / "a.parquet").write_bytes(parquet(slice(3), [1, 0, -1], ["cat", "dog"], writer=["a", "b", "a"]))
    assert classes(everything(tmp_path / "a.parquet")) == ["dog", "cat", None]
    assert classes(everything(tmp_path / "a.parquet", label_column="writer")) == ["a", "b", "a"]


@pytest.mark.parametrize("inner", ["img_align_celeba", "img_align_celeba/img_align_celeba"])
def test_celebas_image_folder_finds_the_lists_beside_it(inner, tmp_path):
    files = {f"{inner}/{i:06}.jpg": encoded(Image.new("RGB", (178, 218), "red"), "JPEG") for i in range(12)}
    files["list_eval_partition.txt"] = "".join(f"{i:06}.jpg {i // 4}\n" for i in range(12))
    files["list_attr_celeba.txt"] = "12\nBald Male Smiling\n" + "".join(
        f"{i:06}.jpg  1 -1 {(-1) ** i:2}\n" for i in range(12)
    )
    test = aeviz.load_dataset(written(tmp_path, files) / inner, "test", label_column="Smiling")
    assert test.files == [f"{i:06}.jpg" for i in range(8, 12)]
    assert classes(test) == ["1", "-1", "1", "-1"]


def test_size_replaces_the_reduction_of_large_pictures(tmp_path):
    written(tmp_path, {f"{i}.png": encoded(seven((300, 300))) for i in range(2)})
    assert everything(tmp_path).shape == (1, 64, 64)
    assert everything(tmp_path, size=(224, 224)).shape == (1, 224, 224)


def test_progress_rises_to_the_end(tmp_path):
    shares = []
    everything(written(tmp_path, {f"{i}.png": PNGS[i % 40] for i in range(300)}), on_progress=shares.append)
    assert len(shares) > 2
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_helper_processes_read_the_same(tmp_path, monkeypatch):
    written(tmp_path, {f"{i:03}.png": PNGS[i % 40] if i != 300 else b"" for i in range(601)})
    alone = everything(tmp_path)
    monkeypatch.setattr("aeviz.datasets.readers.pictures.PARALLEL_FROM", 0)
    shared = everything(tmp_path)
    assert (shared.fingerprint, shared.files, len(shared)) == (alone.fingerprint, alone.files, 600)


def test_a_zip_of_too_many_files_is_refused_from_its_last_bytes(tmp_path):
    end = struct.pack("<4sQ2H2L4Q", b"PK\x06\x06", 44, 45, 45, 0, 0, 2_000_001, 2_000_001, 0, 0)
    (tmp_path / "a.zip").write_bytes(end + struct.pack("<4sLQL", b"PK\x06\x07", 0, 0, 1) + zipped({}))
    with pytest.raises(aeviz.AevizError, match="2,000,001 files"):
        everything(tmp_path / "a.zip")


def test_a_huge_transparent_picture_is_reduced_before_it_is_composited(monkeypatch):
    picture, sizes = seven((1600, 1200), ink="black", paper=(0, 0, 0, 0), mode="RGBA", width=60), []
    whole = aeviz.read_digit(encoded(picture))
    composite = Image.alpha_composite
    monkeypatch.setattr(opening, "HUGE_PIXELS", 500_000)
    monkeypatch.setattr(Image, "alpha_composite", lambda a, b: sizes.append(a.size) or composite(a, b))
    assert (aeviz.read_digit(encoded(picture)) - whole).abs().mean() < 0.01
    assert sizes == [(800, 600)]


def test_sizes_near_a_limit_read_well():
    assert past_limit(8 * 2**30 + 2048, 8 * 2**30) == "2 KiB too much; the limit is 8 GiB"
    assert past_limit(2**30, 512 * 2**20) == "1 GiB; the limit is 512 MiB"


@pytest.mark.parametrize("labels", [torch.arange(5400) // 540, torch.arange(10_000) % 10], ids=["sorted", "in turn"])
def test_a_sample_has_every_class_in_its_share(labels):
    data = aeviz.Dataset("any", torch.zeros(len(labels), 1, 1, 1, dtype=torch.uint8), labels)
    counts = labels[fair_rows(data, 2000)].bincount(minlength=10)
    assert counts.sum() == 2000
    assert counts.min() > 150
