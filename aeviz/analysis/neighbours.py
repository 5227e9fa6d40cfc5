"""Neighbours in the code: a map that keeps them, and which of them another model loses.

It imports no torch: on macOS, torch and openTSNE each bring an OpenMP runtime, and one process cannot hold two.
"""

import itertools
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

NEIGHBOURS, PERPLEXITY = 10, 20
MAX_FITTED = 100_000  # codes that t-SNE is fitted to, or whose neighbours are compared
MAX_DIMENSIONS = 50  # longer codes are reduced by PCA before t-SNE
EARLY_STEPS, LATE_STEPS, STEPS_PER_REPORT = 150, 350, 10
CHUNK = 5_000

OnProgress = Callable[[float], object]
Found = tuple[np.ndarray, np.ndarray]


def sample(count: int, most: int) -> np.ndarray:
    """At most `most` rows, drawn fairly and in order. A smaller sample of the same rows is part of a larger one."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def _within(on_progress: OnProgress, start: float, end: float) -> OnProgress:
    return lambda share: on_progress(start + share * (end - start))


def _search(codes: np.ndarray, queries: np.ndarray, k: int, on_progress: OnProgress) -> Iterator[Found]:
    index = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(codes)
    for start in range(0, len(queries), CHUNK):
        on_progress(start / len(queries))
        yield index.kneighbors(queries[start : start + CHUNK])


def nearest(codes: np.ndarray, k: int = NEIGHBOURS, on_progress: OnProgress = float) -> Found:
    """The distances (N, k) to each code's nearest others, and their rows. The search is exact."""
    k = min(k, len(codes) - 1)
    distances, rows = map(np.concatenate, zip(*_search(codes, codes, k + 1, on_progress), strict=True))
    others = (rows == np.arange(len(rows))[:, None]).argsort(1, kind="stable")[:, :k]  # a copy may come before itself
    return np.take_along_axis(distances, others, 1), np.take_along_axis(rows, others, 1)


def _tsne(codes: np.ndarray, on_progress: OnProgress, threads: int) -> np.ndarray:
    from openTSNE import TSNE, affinity, nearest_neighbors

    distances, rows = nearest(codes, 3 * PERPLEXITY, _within(on_progress, 0, 0.25))
    distances = distances.astype(np.float64) / (distances.mean() or 1)
    index = nearest_neighbors.PrecomputedNeighbors(rows, distances)
    affinities = affinity.PerplexityBasedNN(perplexity=rows.shape[1] / 3, knn_index=index, n_jobs=threads)
    steps = itertools.count(STEPS_PER_REPORT, STEPS_PER_REPORT)

    def report(*_: object) -> None:  # a true result would end the fit
        _within(on_progress, 0.25, 1)(next(steps) / (EARLY_STEPS + LATE_STEPS))

    return TSNE(
        early_exaggeration_iter=EARLY_STEPS,
        n_iter=LATE_STEPS,
        exaggeration=1.5 if len(codes) >= 10_000 else 1,
        callbacks=report,
        callbacks_every_iters=STEPS_PER_REPORT,
        n_jobs=threads,
        random_state=0,
    ).fit(codes, affinities)


def embed(codes: np.ndarray, on_progress: OnProgress = float, threads: int = 1) -> np.ndarray:
    """Codes (N, D) on a t-SNE map (N, 2), by openTSNE (Poličar, Stražar and Zupan, 2024).

    Large data keep some exaggeration to the end, which parts their clusters and is much faster. Past `MAX_FITTED`
    codes, each of the others goes to the median of its nearest fitted codes' places.
    """
    codes, rows = np.pad(codes, ((0, 0), (0, max(0, 2 - codes.shape[1])))), sample(len(codes), MAX_FITTED)
    if not np.ptp(codes[rows], axis=0).any():
        return codes[:, :2].astype(np.float32)
    if codes.shape[1] > MAX_DIMENSIONS:
        codes = PCA(min(MAX_DIMENSIONS, len(codes)), random_state=0).fit_transform(codes)
    if len(codes) < 5:
        return PCA(2).fit_transform(codes).astype(np.float32)
    places, others = np.empty((len(codes), 2), np.float32), np.setdiff1d(np.arange(len(codes)), rows)
    share = 1 / (1 + 0.15 * len(others) / len(rows))  # roughly, of the time
    places[rows] = fitted = np.asarray(_tsne(codes[rows], _within(on_progress, 0, share), threads))
    for i, (_, near) in enumerate(_search(codes[rows], codes[others], NEIGHBOURS, _within(on_progress, share, 1))):
        places[others[i * CHUNK : (i + 1) * CHUNK]] = np.median(fitted[near], axis=1)
    return places


def _reach(codes: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    return sum((np.linalg.norm(codes[rows] - codes, axis=1) for rows in neighbours.T), np.full(len(codes), 1e-6))


def changed(left: np.ndarray, right: np.ndarray, on_progress: OnProgress = float) -> tuple[np.ndarray, np.ndarray]:
    """For two codes of the same images: how many neighbours each image keeps, and the rows, most changed first.

    Of those that keep equally few, the first is the one whose neighbours under each model lie farthest off under the
    other, as a multiple of the distance to its neighbours there.
    """
    a = nearest(left, on_progress=_within(on_progress, 0, 0.5))[1]
    b = nearest(right, on_progress=_within(on_progress, 0.5, 1))[1]
    kept = (a[:, :, None] == b[:, None, :]).sum((1, 2))
    stretch = _reach(left, b) / _reach(left, a) * _reach(right, a) / _reach(right, b)
    return kept, np.lexsort((-stretch, kept))
