"""Data lie near a low-dimensional manifold."""

from aeviz.ui.lecture.slides import Scene, Slide, put

MODELS = {"models": ["threes-100"]}

SLIDE = Slide(
    menu="Dimensions",
    title="Many pixels, few causes",
    formula=r"\data{x} = \mathrm{draw}\code{(\text{across}, \text{up}, \text{turn})} \in \mathbb{R}^{10000}",
    scenes=(
        Scene(
            widget="causes",
            tab="Three causes",
            idea="Each {data|image} is a point in a space of 10,000 dimensions, yet {code|three numbers} make them "
            "all.",
            predict="Would 10,000 random pixels ever look like one of these?",
            choices=("Now and then", "Never"),
            try_this="Move the 3 and turn it, then unfold the random pixels.",
            answer="Never. The 3s lie on a thin, curved sheet of three dimensions, which random pixels do not hit.",
            show_me=(put("x", 10), put("y", -8), put("rotation", 35), put("more", True)),
            given={"data": "threes-100"},
        ),
        Scene(
            widget="blend",
            tab="Blend",
            title="Halfway between two 3s",
            formula=r"\data{(1 - t)\, x_a + t\, x_b} \qquad \decoder{f_\theta}\code{((1 - t)\, z_a + t\, z_b)}",
            idea="Go straight from one image to the other: once through the {data|pixels}, once through the "
            "{code|codes}.",
            predict="Halfway along, which of the two still shows one 3?",
            choices=("The pixels", "The codes", "Both", "Neither"),
            try_this="Drag the blend to one end, then stop it at 50%.",
            answer="The codes. The sheet is curved, so a straight line of pixels leaves it and shows two ghosts.",
            show_me=(put("t", 0), put("t", 1, 2), put("t", 0.5, 1.2)),
            needs=("draw", "map", lambda model: model["shipped"] and model["source"] == "threes-100"),
            given=MODELS,
        ),
        Scene(
            widget="count",
            tab="Count them",
            title="Counting the causes",
            formula=r"\text{neighbours within } r \;\propto\; r^{\code{d}}",
            idea="How fast neighbours multiply with distance gives away the {code|dimension} of the sheet.",
            predict="PCA can use only flat directions. How many will it need for three causes?",
            choices=("Three", "About ten", "Dozens"),
            try_this="Turn the cloud, then unfold what PCA needs.",
            answer="Dozens, because the sheet is curved. The autoencoder unbends it, and makes do with three.",
            show_me=(put("spin", 150, 2.5), put("more", True)),
            needs=("draw", "map", lambda model: model["shipped"] and model["source"] == "threes-100"),
            given=MODELS,
        ),
    ),
    detail=(
        "The example is from Bishop's Pattern Recognition and Machine Learning, chapter 12. Here one MNIST 3 is moved "
        "by up to 14 pixels and turned by up to 45°.",
        "The intrinsic dimension is the maximum-likelihood estimate of Levina and Bickel (2004). With few points in "
        "very many dimensions it reads low, as it does for random pixels.",
        "The dots count, for 600 of 6,000 images, the others whose pixels are within r. The curves are powers of r "
        "through the first dot.",
        "The autoencoder is a β-VAE with three latents (β scheduled from 60 to 1), trained on the stock 3 only.",
    ),
)
