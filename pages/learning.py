"""The lower bound during training."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="learning",
    menu="Learning",
    title="Watch the bound rise",
    formula="maximize ELBO = E_{q} log p(x | z) − KL(q ‖ p(z))",
    scenes=(
        Scene(
            widget="curves",
            tab="AEVB or wake-sleep",
            idea="AEVB climbs the bound itself. Wake-sleep trains the encoder on the decoder's dreams instead, "
            "and falls behind. On MNIST, surplus latents switch off and do not overfit; with so few Frey "
            "faces, they do overfit.",
            try_this="Step up to 200 latents, and compare the active units of the two methods.",
        ),
        Scene(
            widget="sorting",
            tab="The map forms",
            idea="At first every digit gets nearly the same code. The cloud then spreads to fill the prior, and "
            "the classes sort themselves out, although the loss never sees a label.",
            try_this="Scrub back to the start. Which digits part first, and which never do?",
        ),
    ),
    detail=(
        "These are our own runs of figure 2 of Kingma and Welling (2013). Both methods train the same "
        "network, with one hidden layer, by Adam. They are far shorter than the paper's.",
        "With many latents our wake-sleep runs get worse as they go on. Its two phases follow different "
        "objectives, so nothing makes the bound rise.",
        "MNIST's pixels are binarized afresh for every batch. Frey faces have a Gaussian decoder, whose "
        "density can exceed 1, so that bound is positive. Each stop of a slider is a stored moment of a real "
        "run.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
