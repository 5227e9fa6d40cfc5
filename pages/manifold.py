"""The learned manifold."""

from aeviz.ui.lecture.slides import Scene, Slide, put, unlabelled

SLIDE = Slide(
    menu="Manifold",
    title="Sweep the whole manifold",
    formula=r"\prior{u \in [0, 1]^2} \;\to\; \code{z = \Phi^{-1}(u)} \;\to\; \decoder{f_\theta(z)}",
    scenes=(
        Scene(
            widget="manifold",
            idea="Equal steps on the {prior|unit square} go through the inverse Gaussian CDF, so every {decoder|tile} "
            "holds the same share of the prior.",
            predict="With equal steps in z instead, how much of the prior is in a corner tile?",
            choices=("As much as in any tile", "About half as much", "Almost none"),
            try_this="Drag the probe into a corner, then switch to linear steps.",
            answer="Almost none. A linear grid spends most of its tiles where the model hardly ever samples.",
            show_me=(put("spacing", "gaussian", 0), put("u", [0.97, 0.97], 1.5), put("spacing", "linear")),
            needs=("map", unlabelled, lambda model: model["recipe"]["latents"] >= 2),
            any_kind=True,
            given={"models": ["vae-2", "frey-2", "vae-20", "ae-2", "cats-beta", "tumours-vae", "heartbeats-beta"]},
        ),
    ),
    detail=(
        "This is figure 4 of Kingma and Welling (2013), with our own models. Tile i of n is decoded at the quantile (i "
        "+ ½) / n; linear steps run from −3 to 3.",
        "For a longer code it opens on the two latents that carry most, and you can pick any two; the others stay at "
        "0. A plain autoencoder has no prior, so the grid and the shares refer to a Gaussian with its codes' mean and "
        "spread.",
        "The Frey faces are from Brendan Frey.",
    ),
)
