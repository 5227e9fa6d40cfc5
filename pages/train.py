"""Train a model of your own."""

from aeviz.ui.lecture.slides import Scene, Slide

SLIDE = Slide(
    menu="Train",
    title="Train your own",
    formula=r"\text{recipe} = \text{data} + \text{network} + \text{bottleneck} + \text{noise} + \text{loss}",
    scenes=(
        Scene(
            widget="train",
            idea="Pick pictures, a table or signals, and watch the reconstructions sharpen. Runs go on if you leave.",
            try_this="Train with 2 latents. Then train both values of β, and compare them.",
            needs_server=True,
        ),
    ),
    detail=(
        "Upload a CSV or Parquet table, an NPZ or NPY array, an IDX file, or a ZIP or tar archive of images "
        "(sub-folders are labels). The limit is 512 MiB; for more, give a path.",
        "The lines under the preview say how the data are read. If a reading is in doubt or wrong, settle it with the "
        "kind, the label column or, for images, the pixel range (the values of black and white) or the size.",
        "Images and vectors stand above their reconstructions. On a rebuilt row a tick marks each true value, and "
        "behind a rebuilt signal is the true one. “Off by” is their squared error, summed after scaling.",
        "Runs wait their turn and train in a process of their own, on the server's device. Codes longer than "
        "2 are shown along their first two principal components.",
    ),
)
