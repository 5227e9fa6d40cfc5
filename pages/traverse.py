"""β-VAE traversals."""

from aeviz.ui.lecture.slides import Scene, Slide, press, put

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
            show_me=(put("model", "digits-style", 0), put("held", 0, 0), press("Play", 5), press("Stop", 0)),
            needs=("map",),
            given={"models": ["digits-style", "digits-beta", "cats-beta", "cats-vae", "portraits-beta", "threes-beta"]},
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
        "The portraits repeat figure 4 of Higgins et al. (2017). They are official portraits of members of the US "
        "Congress (Government Publishing Office, public domain), mostly of older, light-skinned men on one backdrop, "
        "and the model knows no other faces.",
    ),
)
