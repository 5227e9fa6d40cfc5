"""Data lie near a low-dimensional manifold."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="dimensions",
    menu="Dimensions",
    title="Many pixels, few causes",
    formula="x ∈ ℝ^{10,000},   x = draw(position x, position y, rotation)",
    scenes=(
        Scene(
            widget="causes",
            tab="Three causes",
            idea="Each of these images is a point in a space of 10,000 dimensions, yet three numbers make them "
            "all. They lie on a thin, curved, three-dimensional manifold, which random pixels never hit.",
            try_this="Drag the 3 about and turn it, then do the same with a digit of your own.",
        ),
        Scene(
            widget="blend",
            tab="Blend",
            idea="The manifold is curved, so the straight line between two images leaves it: halfway there are "
            "two ghosts. An autoencoder unbends it, and a straight line between two codes moves one 3.",
            try_this="Stop the blend at 50% and compare the two pictures.",
        ),
        Scene(
            widget="count",
            tab="Count them",
            idea="Distances between neighbouring images give the number of causes away. PCA can only use flat "
            "directions, so it needs dozens to cover the same curved sheet. The autoencoder makes do with "
            "three.",
            try_this="Turn the cloud until the colour runs from left to right, then colour it by another cause.",
        ),
    ),
    detail=(
        "The example is from Bishop's Pattern Recognition and Machine Learning, chapter 12. Here one MNIST 3 "
        "is moved by up to 14 pixels and turned by up to 45°.",
        "The intrinsic dimension is the maximum-likelihood estimate of Levina and Bickel (2004): on a "
        "manifold of d dimensions, the number of points within a distance r grows as r^{d}. With few points "
        "in very many dimensions it reads low, as it does for random pixels.",
        "The autoencoder is a β-VAE with three latents (β scheduled from 60 to 1), trained on the stock 3 only.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
