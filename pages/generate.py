"""The variational autoencoder as a generative model."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="generate",
    menu="Generate",
    title="Draw a code, then decode it",
    formula="prior z ~ p(z) = N(0, I),   likelihood x ~ p(x | z),   posterior q(z | x)",
    scenes=(
        Scene(
            widget="holes",
            tab="Two maps",
            idea="A plain autoencoder puts its codes anywhere, so even a Gaussian fitted to them (dashed) covers "
            "holes where no image ever was. A VAE encodes each image as a small ellipse and packs the "
            "ellipses into its prior.",
            try_this="Drag each probe into an empty part of its map. Draw, and watch your ellipse move.",
        ),
        Scene(
            widget="samples",
            tab="Samples",
            idea="To generate, draw z from the prior and decode it. Two latents give safe, blurry digits; twenty "
            "give sharp and varied ones, and some that are no digit at all.",
            try_this="Lower the spread toward 0, then raise it to 2, where the prior hardly ever goes.",
        ),
        Scene(
            widget="codes",
            tab="Longer codes",
            idea="A long code can only be seen through a projection. PCA keeps the widest directions, and t-SNE "
            "keeps neighbours but not distances. The blend is a straight line in the full code, not on this "
            "map; green marks the stored code that is closest to it.",
            try_this="Drag the probe to another class, then drag the blend.",
        ),
    ),
    detail=(
        "The pictures are the decoder's means. The samples repeat figure 5 of Kingma and Welling (2013) with "
        "our own models.",
        "Your image's ellipse is drawn to scale, at two standard deviations, which is why it needs a "
        "magnifier. A unit is active if its posterior mean varies by more than 0.01 over the test set.",
        "The ELBO is in nats per image, on pixels that are binarized afresh each time.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
