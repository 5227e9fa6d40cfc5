"""The map of the lecture."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="home",
    menu="Home",
    title="See what an autoencoder has learned",
    formula="image x  →  encoder  →  code z  →  decoder  →  image again",
    scenes=(
        Scene(
            widget="map",
            tab="Map",
            idea="A network squeezed each handwritten digit into two numbers, and learned to draw it again from "
            "those two alone. Nobody told it which digit was which, yet the classes found their own places.",
            try_this="Drag the point from the 0s to the 1s, and stop on the borders in between.",
        ),
    ),
    detail=(
        "The map shows the codes of test digits under vae-2, a variational autoencoder with two latents. "
        "Every picture in this app is computed from a trained model while you drag.",
        "To teach from it, press P for presenter mode. The arrow keys or a clicker then step through the "
        "scenes, R resets a scene and Esc leaves.",
        "The digits are from MNIST, by LeCun, Cortes and Burges (CC BY-SA 3.0).",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
