"""The way of PyTorch's example VAE: 784-400-20, ReLU, Adam 1e-3, batch 128, ten epochs, each followed by a test.

    python -m benchmarks.baseline [--preloaded] [--device=NAME]

Its DataLoader converts one PIL image at a time, unless the data are preloaded as one tensor.
"""

import sys
from collections.abc import Iterable

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from aeviz.paths import MNIST

EPOCHS, BATCH = 10, 128
NAMED = [each.removeprefix("--device=") for each in sys.argv if each.startswith("--device=")]
DEVICE = NAMED[0] if NAMED else "cuda" if torch.cuda.is_available() else "cpu"


class Pictures(Dataset[Tensor]):
    """Each image goes through PIL and back, as with torchvision's MNIST and ToTensor."""

    def __init__(self, pixels: Tensor) -> None:
        self.pixels = pixels

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, index: int) -> Tensor:
        picture = Image.fromarray(self.pixels[index].numpy())
        return torch.from_numpy(np.array(picture))[None].float().div(255)


def main(preloaded: bool) -> None:
    """Train, and print the last test loss."""
    torch.manual_seed(1)
    with np.load(MNIST) as file:
        splits = [torch.from_numpy(file[f"{split}_images"]).view(-1, 28, 28) for split in ("train", "test")]
    if preloaded:
        splits = [pixels.to(DEVICE).float() / 255 for pixels in splits]
    encoder = nn.Sequential(nn.Linear(784, 400), nn.ReLU(), nn.Linear(400, 40)).to(DEVICE)
    decoder = nn.Sequential(nn.Linear(20, 400), nn.ReLU(), nn.Linear(400, 784), nn.Sigmoid()).to(DEVICE)
    optimizer = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], lr=1e-3)

    def batches(data: Tensor) -> Iterable[Tensor]:
        if preloaded:
            return data[torch.randperm(len(data))].split(BATCH)
        return DataLoader(Pictures(data), BATCH, shuffle=True)

    def loss_of(batch: Tensor) -> Tensor:
        x = batch.to(DEVICE).flatten(1)
        mu, log_variance = encoder(x).chunk(2, 1)
        x_hat = decoder(mu + (log_variance / 2).exp() * torch.randn_like(mu))
        return (
            F.binary_cross_entropy(x_hat, x, reduction="sum")
            + (mu**2 + log_variance.exp() - 1 - log_variance).sum() / 2
        )

    for _ in range(EPOCHS):
        for batch in batches(splits[0]):
            optimizer.zero_grad()
            loss_of(batch).backward()
            optimizer.step()
        with torch.no_grad():
            test = sum(loss_of(batch).item() for batch in batches(splits[1])) / len(splits[1])
    print(f"negative_elbo {test:.2f}")


if __name__ == "__main__":
    main("--preloaded" in sys.argv)
