"""The maths of t-SNE (van der Maaten and Hinton, 2008), with the repulsion summed by FFT (Linderman et al., 2019).

It uses only NumPy and SciPy. openTSNE has no wheel for Linux on ARM. scikit-learn's reports no progress, and runs on
a second OpenMP runtime, which beside PyTorch's can crash macOS. A point of the map is the complex number x + iy.
"""

import functools
from collections.abc import Callable

import numpy as np
from scipy import fft, sparse, special

STEPS, EARLY_STEPS, EARLY_EXAGGERATION = 500, 150, 12
MAX_EXACT = 500  # points; for so few, summing over all pairs is faster than the grid


def affinities(distances: np.ndarray, rows: np.ndarray) -> sparse.coo_array:
    """pᵢⱼ for i < j, from k neighbours each. Bisection finds the width of each Gaussian for a perplexity of k / 3."""
    count, k = rows.shape
    squares = np.square(distances) - np.square(distances[:, :1])
    squares /= squares[:, -1:] + 1e-30
    log_beta = np.zeros((count, 1))
    for step in 16 / 2 ** np.arange(16):
        p = special.softmax(-np.exp(log_beta) * squares, axis=1)
        log_beta += np.where(special.entr(p).sum(1, keepdims=True) > np.log(k / 3), step, -step)
    conditional = sparse.csr_array((p.ravel(), rows.ravel(), k * np.arange(count + 1)), (count, count))
    return sparse.triu((conditional + conditional.T) / (2 * count)).astype(np.float32)


def attraction(p: sparse.coo_array, y: np.ndarray) -> np.ndarray:
    """Σⱼ pᵢⱼ wᵢⱼ (yᵢ − yⱼ), where wᵢⱼ = 1 / (1 + ‖yᵢ − yⱼ‖²)."""
    total = np.zeros_like(y)
    for start in range(0, p.nnz, 2**15):  # pairs whose arrays fit the processor's cache
        i, j, weight = (each[start : start + 2**15] for each in (p.row, p.col, p.data))
        pull = y.take(i) - y.take(j)
        pull *= weight / (1 + pull.real**2 + pull.imag**2)
        np.add.at(total, i, pull)
        np.add.at(total, j, -pull)
    return total


@functools.lru_cache(maxsize=1)
def _kernel_spectra(size: int, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    axis = (fft.fftfreq(size) * size * spacing).astype(np.float32)
    w = 1 / (1 + axis[:, None] ** 2 + axis**2)
    return fft.fft2(w).real, fft.fft2(w**2 * (axis[:, None] + 1j * axis))


def repulsion(y: np.ndarray) -> np.ndarray:
    """Σⱼ wᵢⱼ² (yᵢ − yⱼ) / Σₖₗ wₖₗ. Each point is spread over 3×3 nodes of a grid, where both sums are convolutions."""
    if len(y) <= MAX_EXACT:
        apart = y[:, None] - y
        w = 1 / (1 + apart.real**2 + apart.imag**2)
        np.fill_diagonal(w, 0)
        return (w**2 * apart).sum(1) / w.sum()
    at = np.stack([y.real - y.real.min(), y.imag - y.imag.min()])
    spacing = min(0.4, 2.0 ** np.floor(np.log2(at.max() / 50)))
    node, offset = np.rint(at / spacing).astype(int), at / spacing - np.rint(at / spacing)  # (2, N)
    lagrange = np.stack([offset * (offset - 1) / 2, 1 - offset**2, offset * (offset + 1) / 2])  # (3, 2, N)
    size, around = fft.next_fast_len(2 * int(node.max()) + 6), np.arange(3)[:, None]
    nodes, weights = (node[0] + around)[:, None] * size + node[1] + around, lagrange[:, None, 0] * lagrange[:, 1]
    density = fft.fft2(np.bincount(nodes.ravel(), weights.ravel(), size**2).reshape(size, size).astype(np.float32))
    of_total, of_force = _kernel_spectra(size, spacing)
    total = (np.abs(density) ** 2 * of_total).mean(dtype=float) - len(y)  # by Parseval's theorem, less each wₖₖ
    field = fft.ifft2(density * of_force)
    return (field.take(nodes) * weights).sum((0, 1)) / float(total)


def descend(p: sparse.coo_array, start: np.ndarray, on_progress: Callable[[float], object]) -> np.ndarray:
    """Gradient descent on KL(p ‖ q) from the map `start` (N, 2), with momentum and a gain for each coordinate.

    Large data keep some exaggeration to the end, which parts their clusters and keeps the grid small.
    """
    y = (start @ [1, 1j]).astype(np.complex64)
    velocity, gains = np.zeros(2 * len(y), np.float32), np.ones(2 * len(y), np.float32)
    late_exaggeration = 1.5 if len(y) >= 10_000 else 1
    for step in range(STEPS):
        on_progress(step / STEPS)
        exaggeration = EARLY_EXAGGERATION if step < EARLY_STEPS else late_exaggeration
        gradient = (exaggeration * attraction(p, y) - repulsion(y)).view(np.float32)
        gains = np.where(np.sign(gradient) != np.sign(velocity), gains + 0.2, 0.8 * gains + 0.01)
        velocity = (0.8 * velocity - len(y) / exaggeration * gains * gradient).clip(-5, 5)
        y = y + velocity.view(np.complex64)
    return np.stack([y.real, y.imag], 1)
