"""β-VAE traversals."""

from aeviz.ui.lecture.slides import Scene, Slide, Version, press, put

OF_PICTURES = ("digits-style", "digits-beta", "cats-beta", "cats-vae", "portraits-beta", "threes-beta")
PLAY = (press("Play", 5), press("Stop", 0))
EACH_SLIDER = "Each slider is one {code|latent}, and those that carry most come first."

UNLABELLED_DIGITS = Version(
    predict="This model saw no labels. Can a slider turn a digit into another?",
    choices=("Yes, easily", "No, hardly ever"),
    answer="Easily. Nothing else tells the decoder which digit to draw, so the latents carry that too.",
    show_me=PLAY,
)
PICTURES = Version(
    predict="What does one slider change in the {noun}?",
    choices=("One pixel", "Many pixels together"),
    answer="Many pixels together. A latent stands for a way in which the pictures differ, not for a place in them.",
    show_me=PLAY,
)
ROWS = Version(
    idea=f"{EACH_SLIDER} Beside it are the columns that it moves most; a tick marks where each bar started.",
    predict="Does each slider move one column?",
    choices=("Yes, one each", "No, often several together"),
    answer="Often several. Columns that rise and fall together in the data share a latent.",
    show_me=PLAY,
)
SIGNALS = Version(
    idea=f"{EACH_SLIDER} The thin curve is where the signal started.",
    predict="Does each slider move one point of the curve?",
    choices=("Yes, one each", "No, a whole shape"),
    answer="A whole shape. Points that rise and fall together in the data share a latent.",
    show_me=PLAY,
)
VECTORS = Version(
    idea=f"{EACH_SLIDER} Beside it are the entries that it moves most.",
    predict="Does each slider move one entry?",
    choices=ROWS.choices,
    answer="Often several. Entries that rise and fall together in the data share a latent.",
    show_me=PLAY,
)

SLIDE = Slide(
    menu="Traverse",
    title="One slider for each latent",
    formula=r"\loss{L} = -\decoder{\mathbb{E}_q \log p_\theta(x \mid z)} + \prior{\beta\, \mathrm{KL}(q_\varphi \,\|\, "
    r"p_\theta(z))}",
    scenes=(
        Scene(
            widget="traverse",
            idea="With {prior|β} above 1 every nat costs more, so a model tends to spend each {code|latent} on one "
            "thing. The sliders that carry most come first.",
            predict="If the decoder is told the class, can a slider turn a digit into another?",
            choices=("Easily", "Hardly ever"),
            try_this="Take the top slider, and press Play.",
            answer="Hardly ever: it changes the style and keeps the digit. Without labels, as in the β-VAE of digits, "
            "it does.",
            show_me=(put("model", "digits-style", 0), put("held", 0, 0), *PLAY),
            needs=("map",),
            any_kind=True,
            versions={
                "digits-style": Version(),
                **dict.fromkeys(["digits-beta", "digits-beta-1", "digits-beta-2", "digits-beta-8"], UNLABELLED_DIGITS),
                "table": ROWS,
                "signal": SIGNALS,
                "vector": VECTORS,
                "other": PICTURES,
            },
            given={"models": [*OF_PICTURES, "tumours-vae", "heartbeats-beta"]},
        ),
    ),
    detail=(
        "It opens on digits-style, which was trained with labels. The other models saw none.",
        "Each β is its own trained model. When you step β, a latent that you have moved is matched to one of the next "
        "model by the correlation of their codes. z₁ is always column 0 of the model's code, with its sign; a slider "
        "may run from right to left.",
        "Names beside the latents of digits and faces are a reading of the pictures, labelled by a language model; the "
        "autoencoder knows none of them. On data with known factors, a latent is named after those that it changes in "
        "decoded pictures by more than a fifth of their range.",
        "A latent of a table, a signal or a vector is otherwise named after the columns that it moves most, in "
        "standard deviations, as it goes from −2 to 2 with the other latents at their middles.",
        "The portraits repeat figure 4 of Higgins et al. (2017). They are official portraits of members of the US "
        "Congress (Government Publishing Office, public domain), mostly of older, light-skinned men on one backdrop, "
        "and the model knows no other faces.",
    ),
)
