"""The plain autoencoder."""

from aeviz.ui.lecture.slides import Scene, Slide, Version, draw, press, put

SMILEY = [
    [90, 70, 90, 100],
    [165, 70, 165, 100],
    [55, 145, 70, 172, 97, 192, 128, 198, 158, 192, 185, 172, 200, 145],
]
SQUEEZES = (
    "The {encoder|encoder} squeezes the {data|{noun}} into a short {code|code}, and the {decoder|decoder} rebuilds it "
    "from the code alone."
)
SPOIL = (press("Spoil it", 1.5),)

OTHER_DIGITS = Version(
    predict="It has seen only digits. Will a smiley come back as well as a digit?",
    choices=("Just as well", "Worse"),
    try_this="Note the error, then clear the pad and draw a smiley.",
    answer="Worse, as a rule. The shorter the code, the more it can describe only the kind of picture it has learned.",
    show_me=(draw(SMILEY),),
)
PICTURES = Version(
    idea=f"{SQUEEZES} Drag a bar of the code.",
    predict="The code is shorter than the {noun}. What gets lost first?",
    choices=("What most examples share", "Fine and rare details"),
    try_this="Press Another a few times, and compare each {noun} with its reconstruction.",
    answer="Fine and rare details. A short code is spent on what lowers the error most, over all examples.",
    show_me=(press("Another", 1.2),) * 3,
)
ROWS = Version(
    idea=f"{SQUEEZES} Bars start at each column's mean; a tick marks the input. Drag any bar.",
    predict="One value no longer fits the other columns. What comes back?",
    choices=("The same odd value", "A value that fits the others better"),
    try_this="Press Spoil it, or drag one bar of the row to its far end.",
    answer="One that fits better, if the column goes with others. The code holds only the usual patterns, so an odd "
    "row comes back with a large error.",
    show_me=SPOIL,
)
SIGNALS = Version(
    idea=f"{SQUEEZES} The thin curve is the input. Draw on the signal, or drag a bar.",
    predict="The signal gets a short glitch. Does it come back?",
    choices=("With the glitch", "Mostly without it"),
    try_this="Press Spoil it, or draw a glitch of your own.",
    answer="Mostly without it. The code holds only the shapes that are usual in the data, so the error shows where a "
    "signal is odd.",
    show_me=SPOIL,
)
VECTORS = Version(
    idea=f"{SQUEEZES} Each cell is an entry: orange above its mean, blue below.",
    predict="One entry no longer fits the others. What comes back?",
    choices=ROWS.choices,
    try_this="Press Spoil it, and watch the first cell.",
    answer="One that fits better, if the entry goes with others. The code holds only the usual patterns.",
    show_me=SPOIL,
)

SLIDE = Slide(
    menu="Reconstruct",
    title="Squeeze it, then rebuild it",
    formula=r"\loss{L} = \mathrm{mean}\; \| \data{x} - \decoder{f_\theta}(\encoder{g_\varphi}(\data{x})) \|^2",
    scenes=(
        Scene(
            widget="reconstruct",
            idea="The {encoder|encoder} squeezes your {data|image} into a short {code|code}, and the {decoder|decoder} "
            "rebuilds it from the code alone. Draw, or drag a bar.",
            predict="It has seen only digits. What comes back if you draw a smiley?",
            choices=("The smiley", "A digit", "Noise"),
            try_this="Squeeze to 2, clear the pad and draw a smiley.",
            answer="A digit. Two numbers can describe only the kind of picture that it has learned.",
            show_me=(put("model", "ae-2"), draw(SMILEY)),
            needs=("input",),
            any_kind=True,
            versions={
                **dict.fromkeys(["ae-2", "ae-8", "ae-32"], Version()),
                "mnist": OTHER_DIGITS,
                "table": ROWS,
                "signal": SIGNALS,
                "vector": VECTORS,
                "other": PICTURES,
            },
            given={"models": ["ae-32", "tumours-vae", "heartbeats-beta"]},
        ),
    ),
    detail=(
        "Each bottleneck size is its own trained network. Each small square is one hidden unit, as dark as it is "
        "active. Pixels run from 0 to 1, and an error map is brightest where the output is furthest off.",
        "The error is the formula's, for this one example: squared differences, summed. A table's, a signal's or a "
        "vector's values are first divided by their standard deviation in training; missing cells and categories are "
        "left out of the sum, and a category that comes back changed is marked ≠.",
        "PCA does the same job with flat maps. Its components were fitted to training examples or, if aeviz never had "
        "those, to test examples that are not shown.",
        "Drawings and uploads are prepared as MNIST's digits were: bright on black, fitted to 20×20, centred by mass "
        "in 28×28, with MNIST's stroke width. The corner of the pad shows the result.",
    ),
)
