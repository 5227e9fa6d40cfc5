"""`aeviz.screen` with defaults: `tables` against other detectors, `stains`, and `alarms`. docs/screening.md has each.

`tables` needs `pip install rdata`, and Debian's r-cran-mlbench and r-cran-kernlab or, in R_LIBS, the same from CRAN.
"""

import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor

import aeviz
from benchmarks.audit import FASHION

SEEDS = range(5)
MAX_NORMAL, MAX_TESTED = 1500, 1000  # rows to fit on, and of each sort to test on
PICTURES, STAINS, TOP = 2400, 24, 100
# The package and table, its column of classes, and those that are odd.
R_TABLES = [
    ("mlbench/BreastCancer", "Class", ["malignant"]),
    ("mlbench/Glass", "Type", ["6"]),
    ("mlbench/HouseVotes84", "Class", ["republican"]),
    ("mlbench/Ionosphere", "Class", ["bad"]),
    ("mlbench/LetterRecognition", "lettr", ["X", "Y", "Z"]),
    ("mlbench/PimaIndiansDiabetes", "diabetes", ["pos"]),
    ("mlbench/Satellite", "classes", ["cotton crop", "damp grey soil", "vegetation stubble"]),
    ("mlbench/Shuttle", "Class", ["Fpv.Close", "Fpv.Open", "Bypass", "Bpv.Close", "Bpv.Open"]),
    ("mlbench/Sonar", "Class", ["R"]),
    ("kernlab/musk", "Class", ["1"]),
    ("kernlab/spam", "type", ["spam"]),
]


def real_tables() -> Iterator[tuple[str, pd.DataFrame, np.ndarray]]:
    """Each table's name, its rows, and which of them are odd."""
    import rdata

    for path, column, odd in R_TABLES:
        package, name = path.split("/")
        with warnings.catch_warnings(action="ignore"):  # of files that name no encoding
            library = Path(os.environ.get("R_LIBS", "/usr/lib/R/site-library"))
            frame = rdata.read_rda(library / package / "data" / f"{name}.rda")[name].rename(columns=str)
        is_odd, frame = frame.pop(column).astype(str).isin(odd).to_numpy(), frame.drop(columns="Id", errors="ignore")
        is_text = {each: not str(frame[each].dropna().iloc[0])[-1].isdigit() for each in frame}
        yield name, frame.astype({each: "category" if is_text[each] else float for each in frame}), is_odd


def rivals(normal: pd.DataFrame, tested: pd.DataFrame, seed: int) -> dict[str, np.ndarray]:
    """Their scores, on standardized columns, with categories as one-hot columns and missing cells at the mean."""
    from sklearn.decomposition import PCA
    from sklearn.ensemble import IsolationForest
    from sklearn.neighbors import NearestNeighbors
    from sklearn.preprocessing import StandardScaler

    both = pd.get_dummies(pd.concat([normal, tested])).to_numpy(float)
    known, new = np.split(np.nan_to_num(StandardScaler().fit(both[: len(normal)]).transform(both)), [len(normal)])
    distances, pca = NearestNeighbors(n_neighbors=5).fit(known).kneighbors(new)[0], PCA(0.9).fit(known)
    return {
        "1-NN": distances[:, 0],
        "5-NN, mean": distances.mean(1),
        "5-NN, fifth": distances[:, -1],
        "IsolationForest": -IsolationForest(random_state=seed).fit(known).score_samples(new),
        "PCA": np.square(pca.inverse_transform(pca.transform(new)) - new).sum(1),
    }


def tables() -> None:
    """ROC AUC. All are fitted to 60% of the normal rows, and tested on the rest and on the odd ones."""
    from sklearn.metrics import roc_auc_score

    medians = {}
    for name, frame, is_odd in real_tables():
        runs = []
        for seed in SEEDS:
            usual, odd = (frame[rows].sample(frac=1, random_state=seed) for rows in (~is_odd, is_odd))
            count = min(round(0.6 * len(usual)), MAX_NORMAL)
            normal, fresh, odd = usual[:count], usual[count:][:MAX_TESTED], odd[:MAX_TESTED]
            tested, truth = pd.concat([fresh, odd]), np.repeat([False, True], [len(fresh), len(odd)])
            model = aeviz.train(aeviz.named_recipe("table").but(seed=seed), data=normal, device="cpu")
            found = aeviz.screen(model, normal)(tested)
            scores = {"aeviz": found.score, "its decoder": model.residuals(tested).square().sum(1).numpy()}
            aucs = {
                method: roc_auc_score(truth, score) for method, score in (scores | rivals(normal, tested, seed)).items()
            }
            runs.append({"rows": count, **aucs, "false alarms": found.flagged[~truth].mean()})
        medians[name] = pd.DataFrame(runs).median()
        medians[name]["false alarms"] = pd.DataFrame(runs)["false alarms"].mean()
        print(name, medians[name].round(3).to_dict(), file=sys.stderr, flush=True)
    table = pd.DataFrame(medians).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(4).to_string())


def stained(pixels: Tensor, count: int, side: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """The pictures, of which the first have a square anywhere: white on dark, and black on light. And where it is."""
    pixels, marks = pixels.clone(), torch.zeros(pixels.shape, dtype=torch.bool)
    for picture, mark in zip(pixels[:count], marks[:count], strict=True):
        top, left = (int(torch.randint(size - side + 1, (), generator=generator)) for size in picture.shape[1:])
        mark[:, top : top + side, left : left + side] = True
        picture[mark] = 255 if picture[mark].float().mean() < 128 else 0
    return pixels, marks


def stains() -> None:
    """The model is trained on the pictures with their stains, and the same pictures are the normal ones."""
    for source in ("mnist", FASHION, "cats"):
        clean, draws = aeviz.load_dataset(source, "test", size=28).pixels, []
        for seed in SEEDS:
            generator = torch.Generator().manual_seed(100 + seed)
            pixels = stained(clean[torch.randperm(len(clean), generator=generator)[:PICTURES]], STAINS, 4, generator)[0]
            model = aeviz.train("vae-quick", data=pixels, device="cpu")
            scores = aeviz.screen(model, pixels)(pixels).score, model.residuals(pixels).square().sum((1, 2, 3)).numpy()
            draws.append([int((np.argsort(-score)[:TOP] < STAINS).sum()) for score in scores])
        found, plain = np.sort(draws, 0).T
        print(f"{Path(source).name}: {found} of {STAINS} stains in the top {TOP}; by the decoder's error, {plain}")


def alarms() -> None:
    """The rate on fresh data when the normal data are the training data, against a threshold on the decoder's error."""
    for name, source in {"vae-quick": "mnist", "signal": "heartbeats"}.items():
        values = aeviz.load_dataset(source, "all").values
        values = values[torch.randperm(len(values), generator=torch.Generator().manual_seed(0))]
        for count in (300, 2400):
            normal, fresh = values[:count], values[count:][:4000]
            model = aeviz.train(name, data=normal, device="cpu")
            screen = aeviz.screen(model, normal)
            score = screen(fresh).score
            rates = ", ".join(
                f"{(score > screen.threshold_at(rate)).mean():.2%} for {rate:.1%}" for rate in (0.05, 0.01, 0.001)
            )
            seen, unseen = (model.residuals(each).flatten(1).square().sum(1) for each in (normal, fresh))
            plain = (unseen > seen.quantile(0.99)).float().mean()
            print(
                f"{source}, {count:,} normal, {len(fresh):,} fresh: {rates}; by the decoder, {plain:.1%} for 1%",
                flush=True,
            )


if __name__ == "__main__":
    for part in (tables, stains, alarms):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
