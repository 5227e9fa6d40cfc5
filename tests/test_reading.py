"""Data that could be read in two ways are read by their structure, or refused with what settles it."""

import struct
import types
import unicodedata
import zlib

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from PIL import Image
from torch.utils.data import DataLoader, Subset, SubsetRandomSampler, TensorDataset

import aeviz
from aeviz.datasets import load_splits
from tests.support import encoded, zipped
from tests.test_layouts import NAMES, PNGS, classes, everything, npy, said, written
from tests.test_own_data import LABELS, PIXELS, table

FLAT = PIXELS.reshape(40, -1)
TINTED = np.stack([PIXELS, PIXELS // 2, 255 - PIXELS], 1)
PICTURES = [Image.fromarray(image) for image in PIXELS]
NOISE = np.random.default_rng(0).integers(0, 256, (12, 128, 256), np.uint8)


def files(pattern):
    return {pattern.format(i=f"{i:02}", y=LABELS[i], half=i // 20 + 1): PNGS[i] for i in range(40)}


def lines(header, pattern):
    return header + "".join(pattern.format(i=f"{i:02}", n=i, y=LABELS[i]) + "\n" for i in range(40))


def as_csv(rows, header=""):
    return header + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 2, 3, 1)], ids=["planes", "interleaved"])
def test_a_tint_does_not_decide_the_order_of_colours(axes):
    assert np.array_equal(everything(TINTED.transpose(axes).reshape(40, -1)).pixels, TINTED)


@pytest.mark.parametrize(
    ("images", "size", "shape"),
    [
        (NOISE, None, (1, 32, 64)),
        (NOISE, (128, 256), (1, 128, 256)),
        (TINTED[:12], None, (3, 28, 28)),
        (TINTED[:12].transpose(0, 2, 3, 1), None, (3, 28, 28)),
        (NOISE[:2, :64, :64], None, (1, 64, 64)),
    ],
)
def test_one_file_is_one_image(images, size, shape, tmp_path):
    written(tmp_path, {f"image_{i:02}.npy": npy(image) for i, image in enumerate(images)})
    assert everything(tmp_path, size=size).pixels.shape == (len(images), *shape)


def test_numbered_tables_of_one_shape_are_one_image_each(tmp_path):
    written(tmp_path, {f"{i}.csv": as_csv(NOISE[i, :64, :64]) for i in range(3)})
    assert np.array_equal(everything(tmp_path).pixels[:, 0], NOISE[:3, :64, :64])


def test_matrices_that_could_be_rows_or_images_need_a_size(tmp_path):
    written(tmp_path, {"cat.npy": npy(NOISE[0]), "dog.npy": npy(NOISE[1])})
    with pytest.raises(aeviz.AevizError, match=r"size=\(128, 256\).*size=\(16, 16\)"):
        everything(tmp_path)
    assert len(everything(tmp_path, size=(128, 256))) == 2
    assert classes(everything(tmp_path, size=16)) == ["cat"] * 128 + ["dog"] * 128


def test_a_data_set_has_one_backdrop(tmp_path):
    sprites = np.zeros((6, 8, 8, 4), np.uint8)
    sprites[:, 2:5, 2:5] = np.array([(255, 0, 0, 255), (255, 255, 0, 255)] * 3)[:, None, None]
    written(tmp_path, {f"{i}.png": encoded(Image.fromarray(each)) for i, each in enumerate(sprites)})
    for source in (tmp_path, sprites):
        assert len(everything(source).pixels[:, :, 0, 0].unique()) == 1


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 2, 3, 1)])
def test_a_fourth_band_is_not_transparency(axes):
    with pytest.raises(aeviz.AevizError, match="four channels"):
        everything(NOISE[:, :32, :128].reshape(12, 4, 32, 32).transpose(axes))


LABELLED = {
    "numbered folders": files("images_00{half}/{i}.png") | {"labels.csv": lines("file,label\n", "{i}.png,{y}")},
    "other folders": files("camera{half}/{i}.png") | {"train.csv": lines("id,breed\n", "{i},{y}")},
    "row numbers": files("{i}.png") | {"a.csv": lines(",file,kind\n", "{n},{i}.png,{y}")},
    "no header": files("{i}.png") | {"a.txt": lines("", "{i}.png {y}")},
    "a title": files("{i}.png") | {"a.csv": lines("My digits\nfile;label\n", "{i}.PNG;{y}")},
    "JSON Lines": files("{i}.png") | {"metadata.jsonl": lines("", '{{"file_name": "{i}.png", "label": {y}}}')},
    "captions too": files("{i}.png") | {"a.csv": lines("file,text,label\n", '{i}.png,"it\'s; a\n{n}, ok",{y}')},
    "one-hot": files("{i}.png")
    | {
        "a.csv": as_csv(
            ([f"{i:02}.png", *np.eye(10, dtype=int)[y]] for i, y in enumerate(LABELS)), "f,0,1,2,3,4,5,6,7,8,9\n"
        )
    },
    "arrays": {f"{i:02}.npy": npy(PIXELS[i]) for i in range(40)} | {"a.csv": lines("file,label\n", "{i}.npy,{y}")},
}


@pytest.mark.parametrize("layout", LABELLED)
def test_a_table_gives_the_labels(layout, tmp_path):
    assert classes(everything(written(tmp_path, LABELLED[layout]))) == NAMES


@pytest.mark.parametrize(
    "layout",
    [
        files("{i}.png") | {"metadata.csv": lines("file_name,text\n", "{i}.png,picture number {n}")},
        files("{i}.png") | {"a.csv": lines("file,label\n", "{i}.png,0.{i}1")},
        files("images_00{half}/{i}.png"),
        files("{i}.png") | {"a.csv": lines("file,width,partition\n", "{i}.png,2{y},{y}")},
        files("{i}.png") | {"cat.txt": lines("", "{i}.png {y}"), "dog.txt": lines("", "{i}.png 1{y}")},
        {"a.npz": npy(images=PIXELS, labels=PIXELS // 128)},
    ],
    ids=["captions", "measurements", "pieces", "sizes", "tables that disagree", "masks"],
)
def test_what_is_no_class_gives_no_labels(layout, tmp_path):
    data = everything(written(tmp_path, layout))
    assert data.labels is None
    assert data.factors is None


@pytest.mark.parametrize(
    ("pictures", "others", "named"),
    [
        ("train/images/{i}.png", "train/masks/{i}.png", "train/masks"),
        ("JPEGImages/{i}.png", "SegmentationClass/{i}.png", "SegmentationClass"),
        ("rgb/{i}.png", "depth/frame{i}.png", "depth"),
        ("images/{i}.png", "edges/{i}.png", "edges"),
        ("train/{i}.png", "train_masks/{i}_mask.png", "train_masks"),
        ("train/{i}.png", "train_labels/{i}_L.png", "train_labels"),
        ("{i}.png", "{i}_mask.png", "00_mask.png"),
    ],
)
def test_masks_are_left_out_and_named(pictures, others, named, tmp_path):
    data = everything(written(tmp_path, files(pictures) | files(others)))
    assert data.files == list(files(pictures))
    assert named in said(data)


@pytest.mark.parametrize(
    "kinds", [("mask", "no_mask"), ("mask", "nomask"), ("cat_images", "dogs"), ("na", "nan"), ("-1", "1")]
)
def test_any_folder_may_be_a_class(kinds, tmp_path):
    assert (
        everything(written(tmp_path, {f"{kinds[i % 2]}/{i // 2}.png": PNGS[i] for i in range(8)})).label_names == kinds
    )


@pytest.mark.parametrize("cell", ["", "tset"])
def test_a_split_stands_beside_a_row_without_one(cell, tmp_path):
    splits = [cell] + ["train"] * 29 + ["test"] * 10
    listing = as_csv(zip(files("{i}.png"), LABELS, splits, strict=True), "file,label,split\n")
    rows = [f"{split},{line}" for split, line in zip(["split", *splits], table().splitlines(True), strict=True)]
    written(tmp_path, files("set/{i}.png") | {"set/labels.csv": listing, "a.csv": "".join(rows)})
    for path, row in (("set", "00.png"), ("a.csv", "a.csv[0]")):
        train, test = load_splits(tmp_path / path)
        assert np.array_equal(test.pixels[:, 0], PIXELS[30:])
        assert np.array_equal(train.pixels[:, 0], PIXELS[1:30])
        assert row in said(train)


def with_column(container, title, cells, folder):
    """The forty images and their labels beside one more column, in each container that can have one."""
    column, paths = {title: cells}, list(files("{i}.png"))
    if container == "labels.csv":
        pd.DataFrame({"file": paths, "label": LABELS} | column).to_csv(written(folder, files("{i}.png")) / container)
    elif container == "metadata.parquet":
        listing = pa.table({"file_name": paths, "label": LABELS, "boxes": [[1, 2]] * 40} | column)
        pq.write_table(listing, written(folder, files("{i}.png")) / container)
    elif container == "pixels.csv":
        FRAME.assign(**column).to_csv(folder / container, index=False)
    elif container == "pixels.parquet":
        FRAME.assign(**column).to_parquet(folder / container)
    elif container == "pictures.parquet":
        pq.write_table(pa.table({"image": PNGS, "label": LABELS} | column), folder / container)
    elif container == "a.npz":
        np.savez(folder / container, images=PIXELS, labels=LABELS, **column)
    else:
        columns = {"image": list(PIXELS), "label": LABELS} | column
        return columns if container == "a dict" else pd.DataFrame(columns)
    return folder


CONTAINERS = ["labels.csv", "metadata.parquet", "pixels.csv", "pixels.parquet", "pictures.parquet", "a.npz"]


@pytest.mark.parametrize("container", [*CONTAINERS, "a dict", "a frame"])
@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("split", ["train"] * 30 + ["test"] * 10),
        ("partition", [0] * 30 + [1] * 5 + [2] * 5),
        ("split", [True] * 30 + [False] * 10),
        ("train", [1] * 30 + [0] * 10),
        ("is_valid", [False] * 30 + [True] * 10),
    ],
)
def test_a_column_gives_the_split_in_words_codes_or_flags(container, title, cells, tmp_path):
    _, test = load_splits(with_column(container, title, cells, tmp_path))
    assert np.array_equal(test.pixels[:, 0], PIXELS[30:])
    assert classes(test) == NAMES[30:]


@pytest.mark.parametrize("container", CONTAINERS)
def test_codes_of_which_none_leads_are_refused_with_a_title_that_works(container, tmp_path):
    with pytest.raises(aeviz.AevizError, match="is_test"):
        everything(with_column(container, "split", [0, 1] * 20, tmp_path))
    _, test = load_splits(with_column(container, "is_test", [0, 1] * 20, tmp_path))
    assert np.array_equal(test.pixels[:, 0], PIXELS[1::2])


@pytest.mark.parametrize(("title", "train", "test"), [("group", "train", "test"), ("split", 0, 2)])
def test_one_stray_cell_does_not_undo_a_split(title, train, test, tmp_path):
    splits = load_splits(with_column("labels.csv", title, [train] * 29 + ["?"] + [test] * 10, tmp_path))
    assert [len(each) for each in splits] == [29, 10]


def test_a_list_of_partitions_needs_no_header(tmp_path):
    partitions = "".join(f"{i:02}.png {max(0, i // 5 - 5)}\n" for i in range(40))
    _, test = load_splits(written(tmp_path, files("faces/{i}.png") | {"list_eval_partition.txt": partitions}))
    assert np.array_equal(test.pixels[:, 0], PIXELS[30:])


def test_train_among_one_hot_columns_is_a_class(tmp_path):
    listing = as_csv(([f"{i:02}.png", i % 2, 1 - i % 2] for i in range(40)), "file,car,train\n")
    assert classes(everything(written(tmp_path, files("{i}.png") | {"a.csv": listing}))) == ["train", "car"] * 20


@pytest.mark.parametrize("splits", [((PIXELS, LABELS),) * 2, dict.fromkeys(["train", "test"], (PIXELS, LABELS))])
def test_several_splits_in_memory_are_explained(splits):
    with pytest.raises(aeviz.AevizError, match="several splits"):
        everything(splits)


def test_minus_one_beside_classes_numbered_from_zero_marks_no_label():
    data = everything(list(zip(PIXELS[:4], [2, -1, 0, 1], strict=True)))
    assert data.labels.tolist() == [2, -1, 0, 1]
    assert data.label_names == ("0", "1", "2")
    assert "Images without one: 1." in said(data)


def test_the_thumbnails_of_a_network_disk_are_hidden(tmp_path):
    assert len(everything(written(tmp_path, files("{i}.png") | files("@eaDir/{i}.png/SYNOPHOTO.png")))) == 40


def test_a_temporary_folder_that_cannot_be_written_is_refused(tmp_path, monkeypatch):
    written(tmp_path, {"a.zip": zipped({"inner.zip": zipped(files("{i}.png"))})})
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "a.zip"))
    with pytest.raises(aeviz.AevizError, match="Cannot write"):
        everything(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("header", "pattern"), [("", "{y}"), (",0\n", "{n},{y}"), ("Digits\nlabel,id\n", "{y},{n}"), ("", "{n}.0 {y}.0")]
)
def test_a_file_of_labels_beside_an_array(header, pattern, tmp_path):
    assert classes(everything(written(tmp_path, {"x.npy": npy(PIXELS), "y.csv": lines(header, pattern)}))) == NAMES


def test_labels_in_another_order_are_not_used(tmp_path):
    shuffled = as_csv(zip(range(39, -1, -1), LABELS[::-1], strict=True), "id,label\n")
    data = everything(written(tmp_path, {"x.npy": npy(PIXELS), "y.csv": shuffled}))
    assert data.labels is None
    assert "y.csv" in said(data)


def test_a_given_size_wins_over_a_square(tmp_path):
    rows = np.c_[np.arange(40) % 3, NOISE[0, :40, :24]]
    data = everything(written(tmp_path, {"a.csv": as_csv(rows)}) / "a.csv", size=(1, 24))
    assert np.array_equal(data.pixels.flatten(1), rows[:, 1:])
    assert data.labels.tolist() == rows[:, 0].tolist()
    with pytest.raises(aeviz.AevizError, match="25 values"):
        everything(rows, size=(1, 24))


@pytest.mark.parametrize("size", [None, (16, 16)])
def test_one_hot_columns_are_classes(size, tmp_path):
    np.savetxt(tmp_path / "a.data", np.c_[PIXELS[:, 6:22, 6:22].reshape(40, -1), np.eye(10)[LABELS]], "%.4f")
    data = everything(tmp_path / "a.data", size=size)
    assert np.array_equal(data.pixels[:, 0], PIXELS[:, 6:22, 6:22])
    assert classes(data) == NAMES


@pytest.mark.parametrize(("word", "summary"), [("Total", np.sum), ("Summe", np.sum), ("", np.sum), ("Mean", np.mean)])
def test_a_row_of_totals_is_no_picture(word, summary, tmp_path):
    data = everything(written(tmp_path, {"a.csv": table() + as_csv([[word, *summary(FLAT, 0)]])}) / "a.csv")
    assert np.array_equal(data.pixels[:, 0], PIXELS)
    assert "line 42" in said(data)


@pytest.mark.parametrize("cell", ["NaN", "inf", ""])
def test_a_cell_that_is_no_number_is_found(cell, tmp_path):
    with pytest.raises(aeviz.AevizError, match="Line 3, column 2"):
        everything(written(tmp_path, {"a.csv": table().replace("\n2,0", f"\n2,{cell}", 1)}) / "a.csv")


class Hub(list):
    """What aeviz uses of a Hugging Face data set."""

    features = types.MappingProxyType({"img": None, "label": types.SimpleNamespace(names=list("abcdefghij"))})


def in_palette(image):
    palette = Image.fromarray(255 - image).convert("P")
    palette.putpalette([255 - level for level in range(256) for _ in range(3)])
    return palette


TENSORS = TensorDataset(torch.tensor(PIXELS[:, None]), torch.tensor(LABELS))
FRAME = pd.DataFrame(FLAT).add_prefix("pixel").assign(label=LABELS)
IN_MEMORY = {
    "a pair": (PIXELS, LABELS),
    "a pair of lists": (PICTURES, NAMES),
    "one-hot": (FLAT, np.eye(10)[LABELS]),
    "a frame and a series": (pd.DataFrame(FLAT), pd.Series(LABELS, range(40, 0, -1))),
    "a frame": FRAME,
    "an Arrow table": pa.table(FRAME),
    "a frame of arrays": pd.DataFrame({"image": list(PIXELS), "label": LABELS}),
    "a dict": {"data": FLAT, "images": PIXELS, "target": LABELS},
    "a loader": DataLoader(TENSORS, 16, shuffle=True, drop_last=True),
    "batches": [{"pixel_values": x, "labels": y} for x, y in DataLoader(TENSORS, 16)],
    "palettes": [(in_palette(image), label) for image, label in zip(PIXELS, LABELS, strict=True)],
    "grey among colour": [(each.convert("RGB" if i % 2 else "L"), NAMES[i]) for i, each in enumerate(PICTURES)],
    "the same as arrays": [(np.dstack([each] * (3 if i % 2 else 1)), NAMES[i]) for i, each in enumerate(PIXELS)],
}


@pytest.mark.parametrize("kind", IN_MEMORY)
def test_containers_in_memory(kind):
    data = everything(IN_MEMORY[kind])
    assert np.array_equal(data.pixels[:, -1], PIXELS)
    assert classes(data) == NAMES


def test_rows_and_names_of_classes_are_kept():
    hub = Hub({"img": image, "label": int(label)} for image, label in zip(PICTURES, LABELS, strict=True))
    assert classes(everything(Subset(hub, [0, 1]))) == ["h", "c"]
    assert np.array_equal(
        everything(DataLoader(TENSORS, sampler=SubsetRandomSampler([5, 2]))).pixels[:, 0], PIXELS[[2, 5]]
    )
    assert np.array_equal(everything(pd.DataFrame(FLAT)).pixels[:, 0], PIXELS)
    assert np.array_equal(everything(iter(PICTURES[:2])).pixels[:, 0], PIXELS[:2])
    assert np.array_equal(everything(list(PIXELS[:2])).pixels[:, 0], PIXELS[:2])


@pytest.mark.parametrize("labels", [[-1, 1], [-1, 0], ["ka", "na"]])
def test_labels_in_memory_are_classes_as_from_a_file(labels):
    assert classes(everything(list(zip(PIXELS[:4], labels * 2, strict=True)))) == list(map(str, labels * 2))


def test_named_features_are_not_pixels():
    frame = pd.DataFrame(NOISE[0, :, :4], columns=["length", "width", "height", "mass"])
    assert everything(frame).kind.name == "table"
    assert everything(frame, size=2).shape == (1, 2, 2)


def test_labels_with_several_columns_are_factors(tmp_path):
    factors = NOISE[0, :40, :3] / 2
    np.savez(tmp_path / "a.npz", images=PIXELS, labels=factors)
    assert np.array_equal(everything(tmp_path / "a.npz").factors, factors)


@pytest.mark.parametrize("stored", [unicodedata.normalize("NFD", "Käfer").encode(), "Käfer".encode("cp437")])
def test_names_in_a_zip_without_the_flag_for_utf_8(stored, tmp_path):
    stand_in = "X" * len(stored)
    content = zipped({f"{stand_in}/1.png": PNGS[0], "Ameise/2.png": PNGS[1]}).replace(stand_in.encode(), stored)
    assert everything(written(tmp_path, {"a.zip": content}) / "a.zip").label_names == ("Ameise", "Käfer")


def test_deflate64_must_be_unpacked_first(tmp_path):
    content = bytearray(zipped({"1.png": PNGS[0]}))
    content[content.index(b"PK\x01\x02") + 10] = 9
    with pytest.raises(aeviz.AevizError, match="Unpack it first"):
        everything(written(tmp_path, {"a.zip": content}) / "a.zip")


def deep_png(values):
    """Pillow cannot write 16-bit colour."""
    header = struct.pack(">2I5B", values.shape[1], len(values), 16, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in values))
    chunks = [b"IHDR" + header, b"IDAT" + rows, b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks
    )


def test_deep_colour_is_read_in_full_or_refused(tmp_path):
    colour = TINTED[:2].transpose(0, 2, 3, 1).astype(int)
    written(tmp_path, {f"{step}/{i}.png": deep_png(colour[i] * step) for i in range(2) for step in (16, 257)})
    for pixel_range in (None, (0, 65535)):
        assert np.array_equal(everything(tmp_path / "257", pixel_range=pixel_range).pixels, TINTED[:2])
    for pixel_range in (None, (0, 4095)):
        with pytest.raises(aeviz.AevizError, match="upper byte"):
            everything(tmp_path / "16", pixel_range=pixel_range)
