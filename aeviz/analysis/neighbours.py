"""Nearest neighbours of codes: a t-SNE map that keeps them, and which of them another model loses. Needs no torch."""

import math
from collections.abc import Callable

import numpy as np

NEIGHBOURS, PERPLEXITY = 10, 20
MAX_DIMENSIONS = 50  # longer codes are reduced by PCA before t-SNE
MAX_FITTED = 100_000  # codes that t-SNE is fitted to, or whose neighbours are compared
VALUES_PER_BLOCK = 2**21

OnProgress = Callable[[float], object]  # gets the fraction that is done


def _no_progress(fraction: float) -> None:
    """An `on_progress` that does nothing."""


def _stage(on_progress: OnProgress, start: float, end: float) -> OnProgress:
    """The `on_progress` of a stage that takes the whole work from `start` to `end`."""
    return lambda fraction: on_progress(start + fraction * (end - start))


def sample(count: int, most: int) -> np.ndarray:
    """At most `most` random rows, sorted. A smaller sample of the same rows is part of a larger one."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def _search(codes: np.ndarray, queries: np.ndarray, k: int, on_progress: OnProgress) -> tuple[np.ndarray, np.ndarray]:
    """The distances (Q, k) from each query to its nearest codes, and their rows, the nearest first.

    The codes are dealt into groups, and only the k groups whose closest member is closest are sorted.
    """
    size = math.isqrt(len(codes) // k) // 2 + 1
    groups, block = math.ceil(len(codes) / size), max(1, VALUES_PER_BLOCK // max(len(codes), k * codes.shape[1]))
    table = np.zeros((codes.shape[1] + 1, size * groups))  # (q, 1) @ table = ‖q − c‖² − ‖q‖²
    table[:-1, : len(codes)] = -2 * codes.T
    table[-1] = np.square(table).sum(0) / 4
    table[-1, len(codes) :] = 1e300
    distances, rows = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)
    for start in range(0, len(queries), block):
        on_progress(start / len(queries))
        part = slice(start, start + block)
        ranks = np.insert(queries[part], codes.shape[1], 1, axis=1) @ table
        best_groups = ranks.reshape(-1, size, groups).min(1).argpartition(k - 1)[:, :k]
        members = (best_groups[:, :, None] + groups * np.arange(size)).reshape(len(ranks), -1)
        rows[part] = np.take_along_axis(members, np.take_along_axis(ranks, members, 1).argpartition(k - 1)[:, :k], 1)
        distances[part] = np.linalg.norm(codes[rows[part]] - queries[part, None], axis=2)
    order = np.lexsort((rows, distances))
    return np.take_along_axis(distances, order, 1), np.take_along_axis(rows, order, 1)


def nearest(
    codes: np.ndarray, k: int = NEIGHBOURS, on_progress: OnProgress = _no_progress
) -> tuple[np.ndarray, np.ndarray]:
    """The distances (N, k) from each code to its nearest others, and their rows."""
    k = min(k, len(codes) - 1)
    distances, rows = _search(codes, codes, k + 1, on_progress)
    others = (rows == np.arange(len(rows))[:, None]).argsort(1, kind="stable")[:, :k]  # a copy may come before itself
    return np.take_along_axis(distances, others, 1), np.take_along_axis(rows, others, 1)


def embed(codes: np.ndarray, on_progress: OnProgress = _no_progress, threads: int = 1, seed: int = 0) -> np.ndarray:
    """Codes (N, D) on a t-SNE map (N, 2), which starts from their first two principal components.

    Past `MAX_FITTED` codes, each of the others goes to the median of its nearest fitted codes' places.
    """
    from scipy import fft

    from aeviz.analysis import tsne

    codes, rows = codes - codes.mean(0, dtype=float), sample(len(codes), MAX_FITTED)
    codes = codes @ np.linalg.svd(codes[sample(len(codes), 2000)], full_matrices=False).Vh[:MAX_DIMENSIONS].T
    places, others = np.zeros((len(codes), 2), np.float32), np.setdiff1d(np.arange(len(codes)), rows)
    places[:, : codes.shape[1]] = codes[:, :2]
    if len(codes) < 5 or not np.ptp(places, axis=0).any():
        return places
    fitting = 1 / (1 + 0.25 * len(others) / len(rows))  # roughly, the fraction of the time
    p = tsne.affinities(*nearest(codes[rows], 3 * PERPLEXITY, _stage(on_progress, 0, fitting / 4)))
    start = 1e-4 * places[rows] / places[:, 0].std() + np.random.default_rng(seed).normal(0, 1e-6, (len(rows), 2))
    with fft.set_workers(threads):
        places[rows] = fitted = tsne.descend(p, start, _stage(on_progress, fitting / 4, fitting))
    near = _search(codes[rows], codes[others], min(NEIGHBOURS, len(rows)), _stage(on_progress, fitting, 1))[1]
    places[others] = np.median(fitted[near], axis=1)
    return places


def _summed_distance(codes: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    return sum((np.linalg.norm(codes[rows] - codes, axis=1) for rows in neighbours.T), np.full(len(codes), 1e-6))


def changed(
    left: np.ndarray, right: np.ndarray, on_progress: OnProgress = _no_progress
) -> tuple[np.ndarray, np.ndarray]:
    """For two codes of the same images: how many neighbours each image keeps, and the rows, most changed first.

    Of those that keep equally few, the first is the one whose neighbours under each model lie farthest off under the
    other, as a multiple of the distance to its neighbours there.
    """
    a = nearest(left, on_progress=_stage(on_progress, 0, 0.5))[1]
    b = nearest(right, on_progress=_stage(on_progress, 0.5, 1))[1]
    kept = (a[:, :, None] == b[:, None, :]).sum((1, 2))
    on_left = _summed_distance(left, b) / _summed_distance(left, a)
    on_right = _summed_distance(right, a) / _summed_distance(right, b)
    return kept, np.lexsort((-on_left * on_right, kept))
