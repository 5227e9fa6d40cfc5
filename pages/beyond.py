"""Three models past the lecture, each one loss function and one recipe."""

from aeviz.ui.lecture.slides import Scene, Slide, Version, draw, put, without_question

SLANTED_ONE = [[185, 40, 162, 75, 139, 110, 116, 145, 93, 180, 70, 215]]

SLIDE = Slide(
    menu="Beyond",
    title="All ten in your handwriting",
    formula=r"\encoder{q_\varphi(z, y \mid x)} \qquad \decoder{p_\theta(x \mid z, y)}",
    scenes=(
        Scene(
            widget="style",
            tab="A known label",
            idea="Trained with labels, the {decoder|decoder} is told the class y for free. So the {code|code} holds "
            "only the style.",
            predict="If you draw one leaning 1, what happens to the other nine digits?",
            choices=("They stay upright", "They all lean", "They become 1s"),
            try_this="Draw a 1 that leans far to the right.",
            answer="They all lean. Slant is in the code, and the code is shared by every class.",
            show_me=(draw(SLANTED_ONE),),
            needs=("input", "classify"),
            given={"models": ["digits-style"]},
            versions={
                "digits-style": Version(),
                "other": without_question("Try other images, and drag the style.", title="Every class in one style"),
            },
        ),
        Scene(
            widget="tighter",
            tab="A tighter bound",
            title="More samples, a tighter bound",
            formula=r"\loss{\mathcal{L}_k} = \mathbb{E} \log \frac{1}{k} {\textstyle\sum}_i \frac{\decoder{p_\theta(x, "
            r"z_i)}}{\encoder{q_\varphi(z_i \mid x)}} \leq \truth{\log p_\theta(x)}",
            idea="Average k importance weights inside the logarithm. With k = 1 this is the ELBO.",
            predict="Does the bound go on rising for ever as k grows?",
            choices=("Yes, without limit", "It levels off", "It rises, then falls"),
            try_this="Drag k from 1 to 1,024.",
            answer="It rises ever more slowly, toward {truth|log p(x)}. Training on it lets the encoder's q be wider.",
            show_me=(put("k", 0, 0.3), put("k", 10, 4)),
            needs=("input", "evidence"),
            given={"models": ["iwae", "vae-20"]},
        ),
        Scene(
            widget="rivals",
            tab="A penalty on correlation",
            title="β-TCVAE beside β-VAE",
            formula=r"\loss{L} = -\mathrm{ELBO} + \prior{(\beta - 1)\, \mathrm{KL}(q(z) \,\|\, {\textstyle\prod}_j "
            r"q(z_j))}",
            idea="β-TCVAE puts the {prior|extra price} only on the latents' total correlation. A dot is one seed, on "
            "the cats.",
            predict="It aims at independence directly. Does it part the cats better than β-VAE?",
            choices=("On every seed", "On most seeds", "On none"),
            try_this="Read the MIG, then pick the factors moved.",
            answer="On most seeds, by MIG: five of seven. But one of its seeds mixes factors, and no β-VAE does.",
            show_me=(put("score", "mig"), put("score", "factors_moved")),
            given={
                "study": "cats-seeds",
                "scores": ["mig", "factors_moved", "active_units", "mse"],
                "recipes": [
                    ("cats-vae", "VAE", "entangled"),
                    ("cats-beta", "β-VAE", "disentangled"),
                    ("cats-tc", "β-TCVAE", "prior"),
                ],
            },
        ),
    ),
    detail=(
        "digits-style is a class-conditional β-VAE whose encoder also reads the class, after Kingma et al. (2014).",
        "iwae is trained on the importance-weighted bound of Burda et al. (2016), with the doubly reparameterized "
        "gradients of Tucker et al. (2019). The page draws 1,024 samples for your image, cut at ½, and averages the "
        "bound over all groups of k among them.",
        "cats-tc is the β-TCVAE of Chen et al. (2018), with the network, steps and falling β of cats-beta. Each of "
        "these three is one loss function in aeviz/training/losses.py and one recipe; docs/extending.md shows how to "
        "add your own.",
    ),
)
