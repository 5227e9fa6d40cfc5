"""Tables, signals and vectors as people have them, and tomorrow's file for today's model."""

import io
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
import torch
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_iris
from torch.utils.data import DataLoader, TensorDataset

import aeviz
from aeviz.analysis.disentanglement import spearman
from aeviz.cli.data import data as data_command
from aeviz.cli.data import read_for, read_part
from aeviz.datasets import load_splits
from aeviz.datasets.readers import containers, sheets
from tests.test_layouts import PNGS, classes, everything, npy, said, written
from tests.test_reading import CONTAINERS, with_column

RNG = np.random.default_rng(0)
N = 40
ROWS = np.arange(N)
PEOPLE = pd.DataFrame(
    {
        "PassengerId": 100 + 3 * RNG.permutation(N),
        "Name": [f'Doe, Ms. "J{i}"\nof Köln' for i in ROWS],
        "Port": np.array(["Köln", "Paris", None, "Rome"])[ROWS % 4],
        "Age": np.where(ROWS % 7 == 3, np.nan, RNG.integers(1, 80, N)),
        "Ticket": [f"A/{i}1" if i % 4 == 1 else str(17_000 + 7 * i * i) for i in ROWS],
        "Fare": np.round(RNG.lognormal(7, 1, N), 2) * np.where(ROWS == 5, -1, 1),
        "Alone": ROWS % 3 == 0,
        "Boarded": [f"2024-01-{10 + i % 3}" for i in ROWS],
        "label": np.array(["lost", "saved"])[ROWS % 2],
    }
)
COLUMNS = ("Port", "Age", "Fare", "Alone")
VALUES = np.c_[np.array([0, 1, np.nan, 2])[ROWS % 4], PEOPLE[["Age", "Fare", "Alone"]]].astype(np.float32)
CSV = PEOPLE.to_csv(index=False)
WAVES = RNG.normal(size=(N, 24)).astype(np.float32)


def same(data, values):
    return data.values.dtype == torch.float32 and np.array_equal(data.values, values, equal_nan=True)


def from_text(text, folder, **options):
    return everything(written(folder, {"a.csv": text}) / "a.csv", **options)


def fares(write):
    return PEOPLE.assign(Fare=PEOPLE.Fare.map(write))


@pytest.fixture(scope="module")
def known():
    return everything(PEOPLE).kind


def test_each_column_finds_its_place_and_is_named():
    data = everything(PEOPLE)
    assert (data.kind.name, data.columns) == ("table", COLUMNS)
    assert same(data, VALUES)
    assert data.categories == {"Port": ("Köln", "Paris", "Rome"), "Alone": ("False", "True")}
    assert classes(data) == PEOPLE.label.tolist()
    assert data.meta.equals(PEOPLE.drop(columns=list(COLUMNS)))
    for sentence in ("identifiers: PassengerId and Ticket", "free text: Name", "times: Boarded", "Age (6)"):
        assert sentence in said(data)


SAVED = {
    "plain": CSV,
    "with pandas' index": PEOPLE.to_csv(),
    "Excel": "\ufeff" + CSV.replace("\n", "\r\n") + ",,,,,,,,\r\n",
    "German": PEOPLE.to_csv(index=False, sep=";", decimal=","),
    "tabs": PEOPLE.to_csv(index=False, sep="\t", na_rep="?"),
    "all quoted": PEOPLE.to_csv(index=False, quoting=1, na_rep="NA"),
    "spaces after commas": PEOPLE.to_csv(index=False, sep="|").replace("|", ", ").replace("Doe, ", "Doe "),
    "thousands": fares("{:,}".format).to_csv(index=False),
    "German thousands": fares(lambda x: f"{x:,}".translate({44: ".", 46: ","})).to_csv(index=False, sep=";"),
    "an accountant's": fares(lambda x: f"${x:,.2f}" if x > 0 else f"(${-x:,.2f})").to_csv(index=False),
    "a unit": fares("{} EUR".format).to_csv(index=False),
    "titles and a footer": "Passengers; 1912\nExported,today\n\n" + CSV + "Source: the line\n",
    "units below the header": CSV.replace("label\n", "label\n,,,years,,EUR,,,\n", 1),
    "a comment for a header": "# made on Monday\n# " + CSV,
    "totals": CSV + f"Total,,,,,{PEOPLE.Fare.sum()},,,\n",
    "sums without a title": CSV + f",,,{PEOPLE.Age.sum()},,{PEOPLE.Fare.sum()},,,\n",
    "two files joined": PEOPLE[:20].to_csv(index=False) + PEOPLE[20:].to_csv(index=False),
    "a comma at each end": PEOPLE.assign(**{"": None}).to_csv(index=False),
    "capitals": CSV.replace("True", "TRUE").replace("False", "false"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_as_people_save_it(how, tmp_path):
    data = from_text(SAVED[how], tmp_path)
    assert data.columns == COLUMNS
    assert same(data, VALUES)
    assert data.meta.PassengerId.astype(int).tolist() == PEOPLE.PassengerId.tolist()
    assert classes(data) == PEOPLE.label.tolist()


def test_every_container_gives_the_same_table(tmp_path):
    PEOPLE.set_index("Name").to_parquet(tmp_path / "a.parquet")
    PEOPLE.to_csv(tmp_path / "a.csv.gz")
    PEOPLE.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    written(tmp_path, {"parts/part-1.csv": PEOPLE[:9].to_csv(), "parts/part-2.csv": PEOPLE[9:].to_csv()})
    typed = PEOPLE.convert_dtypes().astype({"Port": "category", "Boarded": "datetime64[s]"})
    files = [tmp_path / name for name in ("a.parquet", "a.csv.gz", "a.jsonl", "parts")]
    for source in (*files, typed, pa.table(PEOPLE), PEOPLE.to_dict("list"), PEOPLE.to_dict("records")):
        data = everything(source)
        assert same(data, VALUES)
        assert data.meta.Name.tolist() == PEOPLE.Name.tolist()


def test_metadata_follow_their_rows_into_a_split():
    for part in load_splits(PEOPLE.set_axis(500 - ROWS)):
        assert same(part, VALUES[500 - part.meta["index"]])


def test_scikit_learns_tables():
    cancer = load_breast_cancer(as_frame=True)
    for source in (cancer.frame, cancer, load_breast_cancer(), (cancer.data, cancer.target)):
        data = everything(source)
        assert data.columns == tuple(cancer.feature_names)
        assert same(data, cancer.data.to_numpy(np.float32))
        assert data.labels.tolist() == cancer.target.tolist()
    assert everything(load_iris()).label_names == ("setosa", "versicolor", "virginica")
    assert everything(load_digits(as_frame=True).frame).shape == (1, 8, 8)
    diabetes = everything(load_diabetes(as_frame=True).frame)
    assert (diabetes.shape, diabetes.labels, list(diabetes.meta)) == ((10,), None, ["target"])


@pytest.mark.parametrize(
    ("title", "cells", "is_value"),
    [
        ("Time", ROWS // 2 * 1.5, False),
        ("Time", RNG.random(N), True),
        ("store_id", ROWS % 3, False),
        ("acid", RNG.random(N), True),
        ("position", RNG.permutation(N), False),
        ("card", RNG.integers(10**15, 10**16, N), False),
        ("salary", RNG.integers(10**4, 10**5, N), True),
        ("room number", ROWS % 4, True),
        ("area", [f"0{2134 + i % 5}" for i in ROWS], False),
        ("date", 20240101 + ROWS % 4, False),
        ("category", np.array(["a", "b"])[ROWS % 2], True),
        ("mode", np.array(["bus", "train"])[ROWS % 2], True),
        ("test", ROWS % 2, True),
        ("children", np.array(["0", "1", "2", "3+"])[ROWS % 4], True),
        ("blank", [None] * N, False),
    ],
)
def test_what_is_a_value(title, cells, is_value, tmp_path):
    frame = pd.DataFrame({"weight": WAVES[:, 0], title: cells})
    for data in (everything(frame), from_text(frame.to_csv(index=False), tmp_path)):
        assert data.columns == (("weight", title) if is_value else ("weight",))
        assert title in said(data)


def test_long_and_padded_ids_are_kept_exactly(tmp_path):
    data = from_text("id,zip,x\n9007199254740993,007,1.5\n9007199254740995,010,2\n", tmp_path)
    assert data.meta.to_dict("list") == {"id": ["9007199254740993", "9007199254740995"], "zip": ["007", "010"]}


def test_metadata_keep_every_digit(known, tmp_path):
    text = PEOPLE.assign(target=51.123456789 + ROWS, label=1234567.89).to_csv()
    assert from_text(text, tmp_path, kind=known).meta.target[0] == 51.123456789
    assert from_text(text, tmp_path).meta.label[0] == 1234567.89


def test_north_america_is_a_region(tmp_path):
    data = from_text("region,x\n" + "NA,1\nEU,2\n,3\n" * 3, tmp_path)
    assert data.categories == {"region": ("EU", "NA")}


def test_words_that_turn_up_late_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "CELLS_PER_BLOCK", 1)
    data = from_text("x,size\n" + "1.5,1\n2.5,2\n" * 200 + '"1,234.5",big\n', tmp_path)
    assert data.categories == {"size": ("1", "2", "big")}
    assert data.values[-3:].tolist() == [[1.5, 0], [2.5, 1], [1234.5, 2]]


def test_a_constant_column_stays_and_is_named():
    data = everything(PEOPLE.assign(voltage=230))
    assert data.columns[-1] == "voltage"
    assert "Constant, so that any other value will be odd: voltage." in data.notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1.5,2\n2.5,inf\n", "'b' holds infinity.*line 3"),
        ("a,b\n1.5,2\n2.5,1e40\n", "'b' holds infinity, or a number past"),
        ("a,b\n1,2\n1,2\n", "constant.*a and b"),
        ("a,b\n1.5,2\n2.5,3\nabout 4,5\n", "'a' holds numbers, but line 4 has 'about 4'"),
        ("a;b\n1,234;2\n2,500;3\n", "'a', the comma of '1,234' may be"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 values"),
        ('a,b\n1,x\n2,"y\n3,z\n', "Line 3 opens a quotation mark"),
        ("a,b\n", "no rows"),
        ("id,name\n1,Ann Lee\n2,Bo Li\n", "No column holds numbers.*name"),
        ("5.1,3.5,1.4,0.2\n4.9,3.0,1.4,0.2\n", "kind='table'"),
    ],
)
def test_bad_tables_name_the_cause(text, message, tmp_path):
    with pytest.raises(aeviz.AevizError, match=message):
        from_text(text, tmp_path)


def test_1024_features_are_no_pictures_unless_asked(tmp_path):
    features = RNG.random((N, 1024), np.float32)
    np.save(tmp_path / "a.npy", features)
    np.savetxt(tmp_path / "a.csv", features[:4], delimiter=",")
    for source in (features, torch.tensor(features), list(features), pd.DataFrame(features[:4]), *tmp_path.iterdir()):
        with pytest.raises(aeviz.AevizError, match="kind="):
            everything(source)
    assert same(everything(tmp_path / "a.npy", kind="vector"), features)
    assert everything(features, kind="image").shape == (1, 32, 32)


def test_signals_and_vectors_from_each_container(tmp_path):
    labels, titled = ROWS % 2, pd.DataFrame(WAVES).add_prefix("e").assign(label=ROWS % 2, year=2000 + ROWS % 5)
    lists = pd.DataFrame({"text": PEOPLE.Name, "embedding": list(WAVES), "label": labels})
    lists.to_parquet(tmp_path / "lists.parquet")
    lists.assign(embedding=WAVES.tolist()).to_csv(tmp_path / "lists.csv")
    titled[sorted(titled)].to_csv(tmp_path / "titled.csv")
    pd.DataFrame(WAVES, columns=400 + 2.5 * np.arange(24)).assign(label=labels).to_csv(tmp_path / "nm.csv", index=False)
    np.savetxt(tmp_path / "label first.txt", np.c_[labels, WAVES])
    np.savez(tmp_path / "a.npz", X=WAVES, y=labels)
    loader = DataLoader(TensorDataset(torch.tensor(WAVES[:, None]), torch.tensor(labels)), 16, shuffle=True)
    sparse = (scipy.sparse.csr_array(WAVES), labels)
    for source in (*tmp_path.iterdir(), titled, lists, (WAVES, labels), (WAVES.tolist(), labels), loader, sparse):
        data = everything(source, kind="signal")
        assert same(data, WAVES), source
        assert data.labels.tolist() == labels.tolist()
    assert everything(tmp_path / "lists.parquet").kind.name == "vector"
    assert list(everything(titled, kind="vector").meta) == ["label", "year"]
    assert everything(titled).shape == (25,)


def test_arrays_bring_their_names_and_metadata(tmp_path):
    files = {
        "a.npz": npy(X=WAVES[:, :2], feature_names=["u", "v"], site=ROWS % 3),
        "b.npz": npy(u=ROWS % 5, v=ROWS % 7),
    }
    written(tmp_path, files | {"set/x.npy": npy(WAVES), "set/metadata.csv": CSV})
    assert everything(tmp_path / "a.npz").columns == everything(tmp_path / "b.npz").columns == ("u", "v")
    assert everything(tmp_path / "a.npz").meta.site.tolist() == (ROWS % 3).tolist()
    assert everything(tmp_path / "set", kind="vector").meta.Name.tolist() == PEOPLE.Name.tolist()


def test_only_a_large_float32_array_is_shared_and_a_split_leaves_it_whole(monkeypatch):
    assert not np.shares_memory(everything(WAVES, kind="vector").values.numpy(), WAVES)
    monkeypatch.setattr(containers, "MAX_COPIED", 10)
    load_splits(array := WAVES.copy(), kind="vector")
    assert np.shares_memory(everything(array, kind="vector").values.numpy(), array)
    assert np.array_equal(array, WAVES)


def test_a_table_keeps_its_own_split(tmp_path):
    written(tmp_path, {"train.csv": PEOPLE[:30].to_csv(), "test.csv": PEOPLE[30:].drop(columns="label").to_csv()})
    for source in (tmp_path, PEOPLE.assign(split=["train"] * 30 + ["test"] * 9 + [None])):
        assert same(load_splits(source)[1], VALUES[30:])


TOMORROW = {
    "one row": ([2], PEOPLE.iloc[[2]]),
    "one row without its age": ([3], PEOPLE.iloc[[3]]),
    "one port": (ROWS[3::4], PEOPLE[3::4]),
    "another order, and more columns": (ROWS, PEOPLE[PEOPLE.columns[::-1]].assign(speed=WAVES[:, 0])),
    "no label": (ROWS, PEOPLE[list(COLUMNS)]),
    "other spellings": (
        ROWS,
        PEOPLE.assign(Port=PEOPLE.Port.str.upper(), Alone=1 * PEOPLE.Alone).rename(columns=str.lower),
    ),
    "decoded": (ROWS, pd.DataFrame(VALUES, columns=COLUMNS)),
}


@pytest.mark.parametrize("case", TOMORROW)
def test_tomorrows_table_is_read_as_the_model_knows_it(case, known, tmp_path):
    rows, frame = TOMORROW[case]
    for data in (everything(frame, kind=known), from_text(frame.to_csv(index=False), tmp_path, kind=known)):
        assert data.kind == known
        assert same(data, VALUES[rows])


def test_a_model_takes_a_record_an_array_and_data_that_were_read_alone(known):
    for source in (PEOPLE.iloc[1], PEOPLE.iloc[1].to_dict(), VALUES[1:2]):
        assert same(everything(source, kind=known), VALUES[1:2])
    assert same(everything(everything(PEOPLE[3::4]), kind=known), VALUES[3::4])


def test_an_unseen_category_is_not_a_missing_one(known):
    data = everything(PEOPLE[:3].assign(Port=["Oslo", "Paris", None]), kind=known)
    assert np.array_equal(data.values[:, 0], [-1, 1, np.nan], equal_nan=True)
    assert data.meta.Port[0] == "Oslo"
    assert "not seen: Oslo" in said(data)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (PEOPLE.rename(columns={"Fare": "Fares"}), "no column 'Fare'.*Is it 'Fares'"),
        (PEOPLE.assign(Age="old"), "'Age' holds numbers"),
        (PEOPLE.assign(Age=np.inf), "'Age' holds infinity"),
        (WAVES[:, :5], "5 values, and the model's have 4"),
        ("threes-100", "holds images"),
    ],
    ids=["missing", "words", "infinite", "too wide", "images"],
)
def test_what_a_model_cannot_take_is_named(source, message, known):
    source = everything(np.zeros((2, 8, 8), np.uint8)) if isinstance(source, str) else source
    with pytest.raises(aeviz.AevizError, match=message):
        everything(source, kind=known)


@pytest.mark.parametrize("label", ["first", "last"])
def test_unnamed_signals_come_tomorrow_with_or_without_their_label(label, tmp_path):
    def text(rows, labels=None):
        parts = [rows] if labels is None else [labels, rows][:: 1 if label == "first" else -1]
        np.savetxt(file := io.StringIO(), np.column_stack(parts), delimiter=",")
        return file.getvalue()

    kind = from_text(text(WAVES, ROWS % 2), tmp_path, kind="signal").kind
    for content in (text(WAVES[:2], [0, 0]), text(WAVES[:2])):
        for option in (None, label):
            assert same(from_text(content, tmp_path, kind=kind, label_column=option), WAVES[:2])
    with pytest.raises(aeviz.AevizError, match="25 values"):
        from_text(text(WAVES, WAVES[:, 0]), tmp_path, kind=kind)


@pytest.mark.parametrize("container", [*CONTAINERS, "a dict", "a frame"])
def test_images_have_metadata_too(container, tmp_path):
    data = everything(with_column(container, "weight", (ROWS / 4).tolist(), tmp_path))
    assert data.meta.weight.tolist() == (ROWS / 4).tolist()
    assert "weight" in said(data)


def test_metadata_find_their_pictures_in_any_order_and_table(tmp_path):
    files = {f"img_align_celeba/0{i}.jpg": PNGS[i] for i in range(4)}
    files["list_attr_celeba.txt"] = "3\nBald Smiling\n02.jpg 1 -1\n00.jpg -1 -1\n01.jpg -1 1\n"
    files["list_bbox_celeba.txt"] = "4\nimage_id width\n" + "".join(f"0{i}.jpg {90 + i % 2}\n" for i in range(4))
    data = everything(written(tmp_path, files))
    assert data.meta.fillna(0).to_dict("list") == {
        "Bald": [-1, -1, 1, 0],
        "Smiling": [-1, 1, -1, 0],
        "width": [90, 91] * 2,
    }
    assert data.labels is None


def test_the_built_in_table_and_signals():
    tumours, beats = everything("tumours"), aeviz.load_dataset("heartbeats", "test")
    assert tumours.meta.diagnosis.value_counts().to_dict() == {"benign": 357, "malignant": 212}
    assert tumours.meta.diagnosis.tolist() == classes(tumours)
    assert tumours.values[:, tumours.columns.index("area")].max() == 2501
    drift = (beats.values[:, -1] - beats.values[:, 0]) / 2
    assert (drift - beats.factors[:, beats.factor_names.index("drift")]).abs().max() < 0.06


def test_the_shipped_models_read_as_the_lecture_says():
    beats, tumours = (aeviz.load_dataset(name, "test") for name in ("heartbeats", "tumours"))
    parted, mixed = (
        spearman(aeviz.load(f"heartbeats-{n}").encode(beats), beats.factors).abs() for n in ("beta", "vae")
    )
    assert parted.amax(1).min() > 0.95
    assert (parted > 0.2).sum(0).tolist() == [1, 1, 1, 1]
    assert (mixed > 0.5).sum(0).max() > 1
    assert spearman(aeviz.load("tumours-vae").encode(tumours), tumours.labels[:, None]).abs().max() > 0.75


def test_a_model_trains_on_a_file_and_takes_tomorrows(tmp_path):
    written(tmp_path, {"today.csv": CSV, "tomorrow.csv": PEOPLE[3:4][PEOPLE.columns[-2::-1]].to_csv()})
    model = aeviz.train(aeviz.named_recipe("table").but(steps=2, label_column="label"), data=tmp_path / "today.csv")
    assert torch.equal(model.encode(tmp_path / "tomorrow.csv"), model.encode(VALUES[3:4]))
    changes = {"data": str(tmp_path / "tomorrow.csv")}
    assert same(read_for(model, changes, partial(read_part, split="all")), VALUES[3:4])
    with pytest.raises(aeviz.AevizError, match="--label-column fate"):
        read_for(model, changes | {"label_column": "fate"}, partial(read_part, split="all"))


def test_the_command_says_how_a_file_is_read(tmp_path, capsys):
    np.save(tmp_path / "a.npy", WAVES)
    data_command(str(tmp_path / "a.npy"), kind="signal")
    assert "36 training and 4 test signals of 24 values" in capsys.readouterr().out
