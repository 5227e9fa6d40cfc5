"""The plain autoencoder."""

from aeviz.ui.lecture.slides import Scene, Slide, draw, put

SMILEY = [
    [90, 70, 90, 100],
    [165, 70, 165, 100],
    [55, 145, 70, 172, 97, 192, 128, 198, 158, 192, 185, 172, 200, 145],
]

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
            given={"models": ["ae-32"]},
        ),
    ),
    detail=(
        "Each bottleneck size is its own trained network. Each small square is one hidden unit, as dark as it is "
        "active. Pixels run from 0 to 1, and an error map is brightest where the output is furthest off.",
        "PCA does the same job with flat maps. Its components were fitted to training images or, if aeviz never had "
        "those, to test images that are not shown.",
        "Drawings and uploads are prepared as MNIST's digits were: bright on black, fitted to 20×20, centred by mass "
        "in 28×28, with MNIST's stroke width. The corner of the pad shows the result.",
    ),
)
