"""The denoising autoencoder."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="denoise",
    menu="Denoise",
    title="Corrupt it, ask for the original",
    formula="x̃ ~ M(x̃ | x),   L = mean ‖x − f(g(x̃))‖²",
    scenes=(
        Scene(
            widget="denoise",
            tab="Denoise",
            idea="A denoising autoencoder is fed a corrupted image and scored against the clean one, so it has to "
            "learn what the data look like. Each number is the error against the clean image.",
            try_this="Raise the level until you cannot read the digit. Then pick Block, which it never met.",
        ),
    ),
    detail=(
        "ae-32 and dae have the same layers and the same number of training steps. dae saw Gaussian, masking "
        "and salt-and-pepper noise at random levels, and never a block.",
        "The level is the standard deviation of Gaussian noise, the share of pixels that masking sets to 0 "
        "or salt and pepper to 0 or 1, and the share of the image that a block covers. Noisy pixels are "
        "clipped to 0..1.",
        "With no noise at all the plain autoencoder wins: robustness has a price. The curves are means over "
        "500 test images.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
