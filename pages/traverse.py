"""β-VAE traversals."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="traverse",
    menu="Traverse",
    title="One slider for each latent",
    formula="L = −E_{q} log p(x | z) + β KL(q ‖ p(z))",
    scenes=(
        Scene(
            widget="traverse",
            tab="Traverse",
            idea="With β above 1 every nat in the code costs more, so the model keeps fewer latents and tends to "
            "spend each on one thing. The sliders are ordered by the nats that they carry.",
            try_this="Drag the top sliders, step β from 1 to 8, then pick portraits-beta.",
        ),
    ),
    detail=(
        "Each β is its own trained model. Its latents are matched, in order and sign, to those of the next "
        "model on the ladder by the correlation of their codes, so that the sliders stay put.",
        "Names beside the latents of digits and faces are a reading of the pictures, labelled by a language "
        "model; the autoencoder knows none of them. On data with known factors, a latent is named after a "
        "factor if their rank correlation is at least 0.9.",
        "The portraits repeat figure 4 of Higgins et al. (2017). They are official portraits of members of "
        "the US Congress (Government Publishing Office, public domain), mostly of older, light-skinned men "
        "on one backdrop, and the model knows no other faces.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
