"""Entangled against disentangled codes."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="compare",
    menu="Compare",
    title="Entangled or disentangled",
    formula="maximize E_{q} log p(x | z)  subject to  KL < δ;   β is the multiplier",
    scenes=(
        Scene(
            widget="latents",
            tab="Latents",
            idea="The shipped pair has the same network, data and steps, and a different β. On the left a latent "
            "changes several things at once; on the right it changes one. The blue ghost is where it started.",
            try_this="Drag each slider, and say aloud what it does on either side.",
        ),
        Scene(
            widget="factors",
            tab="Factors",
            idea="Now go the other way: change one true cause and watch the codes. An entangled code spreads the "
            "news over many latents. A disentangled code gives it to one.",
            try_this="Drag x, then y, and count the bars that light up on each side.",
        ),
        Scene(
            widget="budget",
            tab="Budget δ",
            idea="Allow the code δ nats and ask for the best reconstruction. β is the price of a nat, and so the "
            "slope of this curve. A tight budget disentangles; one that is too tight drops factors, and at "
            "last everything.",
            try_this="Lower δ slowly. Which factor is given up first?",
        ),
        Scene(
            widget="rotate",
            tab="Rotate",
            idea="The prior is round, so turning the latent axes changes no sample and no likelihood. Yet it "
            "entangles the code. Only the diagonal q and the data favour one set of axes over another.",
            try_this="Turn to 45°, then on to 90°, and watch the score.",
        ),
        Scene(
            widget="scores",
            tab="Scores",
            idea="Disentanglement can be scored only where the true factors are known, and it depends on the "
            "seed. One lucky run proves little, so here is every seed that we trained.",
            try_this="Pick sprites-beta. Do the three kinds of score agree?",
        ),
    ),
    detail=(
        "threes is one handwritten 3, moved, turned and resized. sprites has the factors and level counts of "
        "dSprites, but is drawn by aeviz at 32×32: it is not the published file, and scores on the two do "
        "not compare. sprites-beta finds position and size, and gives up shape and rotation.",
        "No model sees a factor during training. The heat maps show the mutual information of a latent and a "
        "factor, as a share of the factor's entropy. MIG is the mean lead of each factor's best latent over "
        "its second best, from 10,000 posterior means in 20 bins.",
        "δ picks among trained models, each with a fixed β. To learn β as the multiplier that holds KL at δ, "
        "run: aeviz train threes-beta --set delta=7",
        "The left model's latents are matched to the right one's by correlation, which gives each slider the "
        "left model's best showing. A bar counts as lit from a change of 0.25.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
