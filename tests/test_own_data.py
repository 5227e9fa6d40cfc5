import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import aeviz
from aeviz.datasets import load_splits
from aeviz.datasets.readers import limits
from tests.support import encoded, seven, zipped

FASHION = Path("/usr/share/datasets/fashion-mnist")
DIGITS = aeviz.load_dataset("mnist", "test")[:40]
PIXELS, LABELS = DIGITS.pixels[:, 0].numpy(), DIGITS.labels.numpy()


def contents(path, **options):
    """Every image with its label, whichever split it fell in."""
    return sorted(
        (image.numpy().tobytes(), None if part.labels is None else part.label_names[part.labels[i]])
        for part in load_splits(path, **options)
        for i, image in enumerate(part.pixels)
    )


LABELLED = sorted((image.tobytes(), str(label)) for image, label in zip(PIXELS, LABELS, strict=True))
UNLABELLED = [(image, None) for image, _ in LABELLED]


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.astype("u1").tobytes()


def table(header=True, label="first", delimiter=",", cell=str, end="\n"):
    rows = [[f"pixel{i}" for i in range(784)]] * header + [[cell(v) for v in image.flat] for image in PIXELS]
    labels = ["label"] * header + [str(each) for each in LABELS]
    placed = {"first": lambda row, y: [y, *row], "last": lambda row, y: [*row, y], None: lambda row, _: row}[label]
    return "".join(delimiter.join(placed(row, y)) + end for row, y in zip(rows, labels, strict=True))


TABLES = {
    "kaggle": table(),
    "no header": table(header=False),
    "label last": table(label="last"),
    "no header, label last": table(header=False, label="last"),
    "Excel": "\ufeff" + table(end="\r\n") + "," * 784 + "\r\n",
    "Excel without a header": "\ufeff" + table(header=False, end="\r\n"),
    "old Mac": table(end="\r"),
    "semicolons and decimal commas": table(delimiter=";", cell=lambda v: f"{v / 255:.5f}".replace(".", ",")),
    "sep line": "sep=;\n" + table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "quoted": table(cell=lambda v: f'"{v}"'),
    "spaces and blank lines": table(delimiter=", ", end="\n\n"),
    "columns sorted by name": "".join(
        ",".join(line.split(",")[i] for i in np.argsort(table().split("\n")[0].split(","))) + "\n"
        for line in table().splitlines()
    ),
    "a column of notes": table(end=",notes\n"),
    "spaces": table(header=False, delimiter=" ", end=" \n"),
    "aligned with spaces": table(header=False, delimiter="  ", cell=lambda v: f"{v:3}"),
    "np.savetxt": table(header=False, delimiter=" ", cell=lambda v: f"{v / 255:.18e}"),
    "quoted decimal commas": table(cell=lambda v: f'"{v / 255:.5f}"'.replace(".", ",")),
    "a column of file names": "".join(
        f"{f'{i}.png' if i else 'file'},{line}\n" for i, line in enumerate(table().splitlines())
    ),
    "file names and no header": "".join(f"{i}.png,{line}\n" for i, line in enumerate(table(False).splitlines())),
    "row numbers and no header": "".join(f"{i},{line}\n" for i, line in enumerate(table(False, "last").splitlines())),
    "sorted by class": "".join(sorted(table(header=False).splitlines(True))),
    "other names": table().replace("pixel", "V").replace("label", "numeral"),
    "two files joined": "".join(table().splitlines(True)[i] for i in [*range(21), 0, *range(21, 41)]),
    "a title": "Digits; exported on Monday\n" + table(),
    "stray commas": "".join(line + "," * (i % 7 == 3) + "\n" for i, line in enumerate(table().splitlines())),
    "a comment": "# exported on Monday\n" + table(),
    "pandas index": "".join(f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(table().splitlines())),
}


@pytest.mark.parametrize("kind", TABLES)
def test_tables_as_people_save_them(kind, tmp_path):
    (tmp_path / "train.CSV").write_text(TABLES[kind], "utf-8", newline="")
    are_bytes_or_named = kind != "np.savetxt"
    assert contents(tmp_path / "train.CSV", kind=None if are_bytes_or_named else "image") == LABELLED


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_unicode_text_from_excel(encoding, tmp_path):
    (tmp_path / "a.txt").write_text(table(delimiter="\t", end="\r\n"), encoding, newline="")
    assert contents(tmp_path / "a.txt") == LABELLED


@pytest.mark.parametrize("header", [True, False])
def test_tables_without_labels(header, tmp_path):
    (tmp_path / "a.csv").write_text(table(header, label=None))
    assert contents(tmp_path / "a.csv") == UNLABELLED


ARRAYS = {
    "uint8": PIXELS,
    "flat": PIXELS.reshape(40, -1).astype(np.int64),
    "unit floats": PIXELS[:, None] / 255,
    "channels last": PIXELS[..., None].astype(">f4"),
    "-1 to 1": PIXELS / 127.5 - 1,
    "16 bits": PIXELS.astype(np.uint16) * 257,
    "column-major": np.asfortranarray(PIXELS),
}


@pytest.mark.parametrize("kind", ARRAYS)
def test_arrays(kind, tmp_path):
    np.save(tmp_path / "a.npy", ARRAYS[kind])
    np.savez_compressed(tmp_path / "a.npz", images=ARRAYS[kind], labels=LABELS)
    assert contents(tmp_path / "a.npy") == UNLABELLED
    assert contents(tmp_path / "a.npz") == LABELLED


def test_a_split_is_seeded_or_kept(tmp_path):
    np.save(tmp_path / "a.npy", PIXELS)
    first, again, other = (aeviz.load_dataset(tmp_path / "a.npy", "test", seed=seed) for seed in (0, 0, 1))
    assert len(first) == 4
    assert first.fingerprint == again.fingerprint != other.fingerprint
    np.savez(tmp_path / "keras.npz", x_train=PIXELS[:30], y_train=LABELS[:30], x_test=PIXELS[30:], y_test=LABELS[30:])
    assert torch.equal(aeviz.load_dataset(tmp_path / "keras.npz", "test").pixels, DIGITS.pixels[30:])


def test_idx_files_gzipped_or_not(tmp_path):
    (tmp_path / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx(PIXELS[:30])))
    (tmp_path / "train-labels-idx1-ubyte.gz").write_bytes(gzip.compress(idx(LABELS[:30])))
    (tmp_path / "t10k-images-idx3-ubyte").write_bytes(idx(PIXELS[30:]))
    (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(idx(LABELS[30:]))
    assert contents(tmp_path) == LABELLED
    assert len(aeviz.load_dataset(tmp_path, "test")) == 10
    assert aeviz.load_dataset(tmp_path / "t10k-images-idx3-ubyte").labels is not None


@pytest.mark.skipif(not FASHION.is_dir(), reason="apt install dataset-fashion-mnist")
def test_the_real_fashion_mnist():
    train, test = load_splits(FASHION)
    assert (len(train), len(test), train.shape) == (60_000, 10_000, (1, 28, 28))
    assert test.labels.bincount().tolist() == [1000] * 10
    assert test.labels[:3].tolist() == [9, 2, 1]


def test_the_published_dsprites_layout(tmp_path):
    classes = np.random.default_rng(0).integers(0, [1, 3, 6, 40, 32, 32], (50, 6))
    images = np.random.default_rng(0).integers(0, 2, (50, 64, 64), np.uint8)
    metadata = np.array({"title": "a pickle, which must stay shut"})
    np.savez(tmp_path / "d.npz", imgs=images, latents_classes=classes, latents_values=classes / 2, metadata=metadata)
    data = aeviz.load_dataset(tmp_path / "d.npz")
    assert data.factor_names == ("shape", "size", "rotation", "x", "y")
    assert data.pixels.unique().tolist() == [0, 255]


def test_a_zip_and_a_folder_of_images(tmp_path):
    modes = ["L", "RGB", "RGBA", "P"]
    files = {
        f"set/{LABELS[i]}/{i}.png": encoded(Image.fromarray(x).convert(modes[i % 4])) for i, x in enumerate(PIXELS)
    }
    files |= {
        "__MACOSX/set/._0.png": b"\0",
        "set/.DS_Store": b"\0",
        "set/notes.txt": b"hi",
        "set/7/cut.png": b"\x89PNG",
    }
    (tmp_path / "a.zip").write_bytes(zipped(files))
    for name, content in files.items():
        (tmp_path / "a" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "a" / name).write_bytes(content)
    for path in (tmp_path / "a.zip", tmp_path / "a"):
        assert contents(path) == LABELLED
        assert all(name in " ".join(aeviz.load_dataset(path).notes) for name in ("notes.txt", "cut.png"))


def test_mixed_sizes_are_held_in_one(tmp_path):
    for i, size in enumerate([(300, 200), (90, 120), (640, 480)]):
        seven(size, ink="red", paper="white", mode="RGB").save(tmp_path / f"{i}.jpg")
    assert aeviz.load_dataset(tmp_path).shape == (3, 64, 64)


@pytest.mark.parametrize(("listing", "line"), [("txt", "{} {}\n"), ("csv", "{},{}\r\n")])
def test_the_celeba_recipe_trains_on_that_layout(listing, line, tmp_path):
    (tmp_path / "img_align_celeba").mkdir()
    for i in range(12):
        face = Image.new("RGB", (178, 218), "blue")
        face.paste((20 * i, 0, 0), (15, 35, 163, 183))
        face.save(tmp_path / "img_align_celeba" / f"{i + 1:06}.jpg")
    listed = "".join(line.format(f"{i + 1:06}.jpg", i // 5) for i in range(12))
    (tmp_path / f"list_eval_partition.{listing}").write_text(listed)
    test = aeviz.load_dataset(tmp_path, "test")
    assert test.pixels.shape == (2, 3, 64, 64)
    assert test.images[:, 2].mean() < 0.03
    model = aeviz.train(aeviz.named_recipe("celeba-beta").but(data=str(tmp_path), steps=3))
    assert aeviz.load(aeviz.save(model)).reconstruct(test.pixels).shape == test.pixels.shape


def npy(array, path):
    np.save(path, array)
    return path.read_bytes()


FAULTS = {
    r"pixel_range=\(-0.4242, 2.82": ("a.npy", lambda path: npy((PIXELS / 255 - 0.1307) / 0.3081, path)),
    "size=": ("a.npy", lambda path: npy(PIXELS[:, :, 4:24].reshape(40, -1), path)),
    "planes or interleaved": ("a.npy", lambda path: npy(np.random.default_rng(0).integers(0, 256, (40, 3072)), path)),
    "label_column=": ("a.csv", lambda _: b"0,0,9,0,0,9,9,9,0,9,0,0,9,0,0,0,0\n" * 9),
    "along the last axis": ("a.npy", lambda path: npy(np.tile(PIXELS.T, 4), path)),
    "NaN": ("a.npy", lambda path: npy(PIXELS * np.nan, path)),
    "pickled": ("a.npy", lambda path: npy(np.array([[{}] * 4] * 4), path)),
    "cut off": ("a.npy", lambda path: npy(PIXELS, path)[:-9]),
    "at least 2": ("a.npy", lambda path: npy(PIXELS[:1], path)),
    "limit is 8 GiB": ("a.idx", lambda _: struct.pack(">HBB3I", 0, 8, 3, 10**9, 28, 28)),
    "damaged": ("a.zip", lambda _: zipped({"a.png": encoded(seven())})[:-30]),
    "None of its 1 files": ("a.zip", lambda _: zipped({"a.txt": b"hello"})),
    "workbook": ("a.xlsx", lambda _: zipped({"[Content_Types].xml": b""})),
    "not a data set": ("a.pdf", lambda _: b"%PDF-1.7"),
    "empty": ("a.csv", lambda _: b""),
    "UTF-8": ("a.csv", lambda _: table().replace("\n7,", "\né,").encode("cp1252")),
    "Line 42 has 3 values": ("a.csv", lambda _: (table() + "1,2,3\n").encode()),
    "Line 2, column 2: 'N/A'": ("a.csv", lambda _: table().replace("\n7,0", "\n7,N/A", 1).encode()),
    "Line 2, column 1: '#N/A'": ("a.csv", lambda _: table(label=None).replace("\n0", "\n#N/A", 1).encode()),
    "square image": ("a.csv", lambda _: b"1,2,3,4,5,6,7\n" * 9),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_bad_data_name_the_cause(cause, tmp_path):
    name, make = FAULTS[cause]
    (tmp_path / name).write_bytes(make(tmp_path / name))
    with pytest.raises(aeviz.AevizError, match=cause):
        aeviz.load_dataset(tmp_path / name)


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_HELD_BYTES", "MAX_FILES"])
def test_limits_hold_for_archives(limit, tmp_path, monkeypatch):
    (tmp_path / "a.zip").write_bytes(zipped({f"{i}.png": encoded(seven()) for i in range(4)}))
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(aeviz.AevizError, match="the limit is"):
        aeviz.load_dataset(tmp_path / "a.zip")
