"""Train a model of your own."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="train",
    menu="Train",
    title="Train your own",
    formula="recipe = data + network + bottleneck + noise + loss",
    scenes=(
        Scene(
            widget="train",
            tab="Train",
            idea="Pick data and a recipe, and watch the loss fall and the map form. The run goes on if you reload "
            "or leave. The finished model is saved, and opens on every page that it fits.",
            try_this="Train with 2 latents, then with β = 8 or another seed, and compare the two.",
        ),
    ),
    detail=(
        "Upload a ZIP of images (sub-folders are labels), an NPZ or NPY array, an IDX file, or a CSV with "
        "one image per row. The limit is 512 MiB; for more, use aeviz train RECIPE --data PATH.",
        "Runs wait their turn and train in a process of their own, on the server's device. Codes longer than "
        "2 are shown along their first two principal components.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
