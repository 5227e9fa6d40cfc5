"""Metadata: how its columns are typed, and how they are set against the latents."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from aeviz.analysis.metadata import associations, column_of, frame_columns


@pytest.mark.parametrize(
    ("values", "kind", "texts"),
    [
        ([1.5, None, np.inf], "number", ["1.5", "", ""]),
        (pd.array([123456789012, None], "Int64"), "number", ["123456789012", ""]),
        ([2**60 + n for n in range(13)], "text", [str(2**60 + n) for n in range(13)]),
        ([1, 0, None], "category", ["1", "0", ""]),
        ([True, False], "category", ["True", "False"]),
        (["b", "", None, "a", 3], "category", ["b", "", "", "a", "3"]),
        (pd.Categorical(["b", None, "a"]), "category", ["b", "", "a"]),
        ([[1], [2]], "category", ["[1]", "[2]"]),
        ([None, None], "category", ["", ""]),
        (["2024-03-01", None, "2024-03-02 14:30"], "date", ["2024-03-01", "", "2024-03-02 14:30"]),
        ([datetime.date(2024, 3, 1)], "date", ["2024-03-01"]),
        (pd.to_datetime(["2024-03-01 09:15", None]).tz_localize("Asia/Tokyo"), "date", ["2024-03-01 09:15", ""]),
        (["2024-03-01", "2024-03-01-b"], "category", ["2024-03-01", "2024-03-01-b"]),
    ],
)
def test_a_column_is_typed_by_what_it_holds_and_reads_as_it_was_written(values, kind, texts):
    column = column_of("x", pd.Series(values))
    assert column.type == kind
    assert column.texts() == texts


def test_numbers_get_spearmans_rho_and_categories_kelleys_epsilon():
    rng = np.random.default_rng(0)
    codes = rng.normal(size=(400, 3)).astype("f")
    age = np.exp(-codes[:, 0] + 0.5 * rng.normal(size=400)).round(1)
    age[::7] = np.nan
    site = np.array(["north", "east", "south"])[np.digitize(codes[:, 2], [-0.5, 0.5])]
    frame = pd.DataFrame({"id": [f"n{n}" for n in range(400)], "age": age, "site": site, "one": 1})
    found = associations(codes, frame_columns(frame))
    assert [column.name for column in found.columns] == ["age", "site"]
    assert found.strengths[0] == pytest.approx([stats.spearmanr(z, age, nan_policy="omit")[0] for z in codes.T])
    h = stats.kruskal(*(codes[site == name, 2] for name in set(site))).statistic
    assert found.strengths[1, 2] ** 2 == pytest.approx((h - 2) / (400 - 3))
    assert found.suggestions == {0: "age", 2: "site"}


def test_no_name_comes_from_chance_or_goes_to_an_unused_latent():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(15, 30))).assign(pair=[f"p{n // 2}" for n in range(15)])
    assert associations(rng.normal(size=(15, 20)), frame_columns(noise)).suggestions == {}
    x = rng.normal(size=200)
    assert associations(np.c_[x / 100, x], frame_columns(pd.DataFrame({"x": x}))).suggestions == {1: "x"}
    blurred = x + rng.normal(size=200) / 2
    assert associations(np.c_[blurred, x], frame_columns(pd.DataFrame({"x": x}))).suggestions == {1: "x"}
    assert associations(np.c_[x, x], []).strengths.shape == (0, 2)
