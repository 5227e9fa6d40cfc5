"""The plain autoencoder."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="reconstruct",
    menu="Reconstruct",
    title="Squeeze it, then rebuild it",
    formula="L = mean ‖x − f(g(x))‖²",
    scenes=(
        Scene(
            widget="reconstruct",
            tab="Reconstruct",
            idea="The encoder g squeezes the image into a short code, and the decoder f rebuilds it from the code "
            "alone. PCA does the same with flat maps, and with as many numbers it keeps far less.",
            try_this="Shrink the bottleneck to 8, clear the pad and draw a smiley. It comes back as a digit.",
        ),
    ),
    detail=(
        "Each bottleneck size is its own trained network. MSE is the mean squared error per pixel, with "
        "pixels from 0 to 1; the error map is brightest where the output is furthest off.",
        "The principal components were fitted to 2,000 test images, which if anything favours PCA.",
        "Drawings and uploads are prepared as MNIST's digits were: bright on black, fitted to 20×20, centred "
        "by mass in 28×28, with MNIST's stroke width.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
