"""The learned manifold."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="manifold",
    menu="Manifold",
    title="Sweep the whole manifold",
    formula="u on the unit square  →  z = Φ^{−1}(u)  →  decoder",
    scenes=(
        Scene(
            widget="manifold",
            tab="Manifold",
            idea="Take equal steps on the unit square and send them through the inverse Gaussian CDF. They crowd "
            "where the prior is dense, so every tile holds the same share of it.",
            try_this="Switch to linear steps and watch the corners' share collapse. Then pick frey-2.",
        ),
    ),
    detail=(
        "This is figure 4 of Kingma and Welling (2013), with our own models. Tile i of n is decoded at the "
        "quantile (i + ½) / n; linear steps run from −3 to 3.",
        "For a longer code, pick any two axes; the other latents stay at 0. A plain autoencoder has no "
        "prior, so its codes are standardized first, and the shares refer to a Gaussian with their mean and "
        "spread.",
        "The Frey faces are from Brendan Frey.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
