"""The lecture's table, which is real, and its signals, which are drawn from four independent causes."""

import torch
from torch import Tensor

from aeviz.datasets.base import Dataset, Split
from aeviz.recipes.kinds import Kind

TUMOURS_CREDIT = (
    "Breast Cancer Wisconsin (Diagnostic): William Wolberg, Olvi Mangasarian and Nick Street, "
    "UCI Machine Learning Repository, through scikit-learn"
)
TUMOUR_COLUMNS = 10  # the means over a sample's nuclei; the table goes on with their errors and worst values
HEARTBEATS_CREDIT = "Drawn by aeviz after an electrocardiogram, and designed so that its four factors can part"
HEARTBEAT_FACTORS = {  # each from its least to its greatest
    "drift": (-0.45, 0.45),  # of the baseline over the window, in mV
    "spike": (0.5, 1.5),  # the height of the R wave, in mV
    "delay": (0.28, 0.36),  # of the T wave after it, as a fraction of the window
    "first bump": (0.03, 0.33),  # the height of the P wave, in mV
}
SAMPLES, SENSOR_NOISE = 96, 0.015  # mV


def tumours(split: Split) -> Dataset:
    """The size and shape of the cell nuclei in 569 breast biopsies, with the diagnosis. Every third is held out."""
    from sklearn.datasets import load_breast_cancer

    table = load_breast_cancer()
    columns = tuple(str(name).removeprefix("mean ") for name in table.feature_names[:TUMOUR_COLUMNS])
    whole = Dataset(
        "tumours",
        torch.tensor(table.data[:, :TUMOUR_COLUMNS], dtype=torch.float32),
        torch.tensor(table.target_names[table.target] == "malignant").long(),
        label_names=("benign", "malignant"),
        credit=TUMOURS_CREDIT,
        kind=Kind(name="table", columns=columns),
    ).with_metadata({"diagnosis": table.target_names[table.target]})
    is_held_out = torch.arange(len(whole)) % 3 == 0
    return whole[is_held_out if split == "test" else ~is_held_out]


def draw_heartbeats(factors: Tensor) -> Tensor:
    """Factor values (N, 4) to signals (N, SAMPLES), without noise."""
    drift, spike, delay, first_bump = factors.T[..., None]
    t, beat = torch.linspace(0, 1, SAMPLES), 0.42

    def wave(middle: Tensor | float, width: float) -> Tensor:
        return (-0.5 * ((t - middle) / width).square()).exp()

    qrs = wave(beat, 0.018) - 0.15 * wave(beat - 0.045, 0.013) - 0.3 * wave(beat + 0.045, 0.015)
    return drift * (2 * t - 1) + first_bump * wave(0.2, 0.04) + spike * qrs + 0.4 * wave(beat + delay, 0.05)


def heartbeats(split: Split) -> Dataset:
    """The same 10,000 training or 2,000 test signals on every call."""
    generator, count = torch.Generator().manual_seed(int(split == "test")), 2_000 if split == "test" else 10_000
    low, high = torch.tensor(list(HEARTBEAT_FACTORS.values())).T
    factors = low + (high - low) * torch.rand(count, len(low), generator=generator)
    values = draw_heartbeats(factors) + SENSOR_NOISE * torch.randn(count, SAMPLES, generator=generator)
    return Dataset(
        "heartbeats",
        values.mul_(1000).round_().div_(1000),  # in whole µV, so that processors differ as little as can be
        factors=factors,
        factor_names=tuple(HEARTBEAT_FACTORS),
        credit=HEARTBEATS_CREDIT,
        kind=Kind(name="signal", columns=tuple(map(str, range(SAMPLES)))),
    )
