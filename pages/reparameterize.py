"""The reparameterization trick."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="reparameterize",
    menu="Reparameterize",
    title="Move the randomness aside",
    formula="z = μ + σ ⊙ ε,   ε ~ N(0, I)",
    scenes=(
        Scene(
            widget="reparameterize",
            tab="Reparameterize",
            idea="A gradient cannot pass through a random draw. Draw ε first, and z becomes an ordinary function "
            "of μ and σ. Both estimators are right on average, but the one that never looks at the slope of "
            "f is far noisier.",
            try_this="Shrink σ₁. One histogram narrows, and the other explodes.",
        ),
    ),
    detail=(
        "The loss here is f(z) = ‖z − target‖², whose expected gradient is known: 2 (μ₁ − target₁). In a "
        "VAE, f is −log p(x | z).",
        "The score-function estimate is f(z) ∂ log q(z) / ∂μ₁, with no baseline. The reparameterized one is "
        "∂ f(μ + σ ⊙ ε) / ∂μ₁. Each histogram holds 20,000 one-sample estimates from the same ε, and spread "
        "is their standard deviation.",
        "In the graphs a dark circle is a random draw and a square is a deterministic value.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
