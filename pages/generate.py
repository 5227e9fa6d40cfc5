"""The variational autoencoder as a generative model."""

from aeviz.ui.lecture.slides import Scene, Slide, Version, press, put, two_latents, without_question

SLIDE = Slide(
    menu="Generate",
    title="Draw a code, then decode it",
    formula=r"\prior{z \;\sim\; p_\theta(z) = \mathcal{N}(0, I)} \qquad \decoder{x \;\sim\; p_\theta(x \mid z)}",
    scenes=(
        Scene(
            widget="sampling",
            tab="A cloud, not a point",
            title="A VAE encodes a cloud",
            formula=r"\code{z} = \encoder{\mu_\varphi(x)} + \encoder{\sigma_\varphi(x)} \,\odot\, \noise{\varepsilon}, "
            r"\quad \noise{\varepsilon \;\sim\; \mathcal{N}(0, I)}",
            idea="The {encoder|encoder} gives each latent a mean and a spread. {noise|Chance} picks one {code|z} from "
            "that cloud.",
            predict="What will the decoder draw if z comes from the prior, and not from your digit?",
            choices=("Your digit", "A new digit", "Noise"),
            try_this="Draw ε again a few times. Then draw z from the prior, and go on.",
            answer="A new digit each time. Your cloud gives variations of your digit; the prior covers every cloud.",
            show_me=(*[press("Draw ε again")] * 2, put("way", "prior"), *[press("Draw ε again")] * 3),
            needs=("input", "sample", "map"),
            given={"models": ["vae-20", "vae-5"]},
            versions={
                "mnist": Version(),
                "other": Version(
                    predict="If z comes from the prior, and not from the encoder, does the input still matter?",
                    choices=("Yes", "No"),
                    answer="No. The cloud gives variations of its input, but the prior is the same for every image.",
                ),
            },
        ),
        Scene(
            widget="holes",
            tab="Two maps",
            title="Why the codes need a prior",
            idea="A plain autoencoder puts its {code|codes} anywhere. A VAE packs its {encoder|ellipses} into the "
            "{prior|prior}.",
            predict="On which map do more random draws fall where no image was?",
            choices=("The autoencoder's", "The VAE's", "About as many on each"),
            try_this="Drag each probe about, then sample from both.",
            answer="The autoencoder's. Even the best-fitting Gaussian covers its holes. The VAE's codes fill the "
            "prior.",
            show_me=(put("ae", [-5, -5], 1.5), put("vae", [-1, -1], 1.5), put("more", True)),
            needs=("input", "sample", "map", two_latents),
            given={"models": ["vae-2"]},
            versions={
                "vae-2": Version(),
                "other": without_question("Drag the probe, then sample.", put("vae", [-1, -1], 1.5), put("more", True)),
            },
        ),
        Scene(
            widget="samples",
            tab="Samples",
            idea="To generate, draw z from the {prior|prior} and {decoder|decode} it. Two latents give safe, blurry "
            "digits; twenty give sharp, odd ones.",
            predict="What do the samples become as the spread falls to 0, and as it rises to 2?",
            choices=("Blank, then sharper", "One digit, then less real", "They do not change"),
            try_this="Lower the spread to 0, then raise it to 2.",
            answer="At 0 they are all one digit. At 2 they come from where the prior hardly goes, and look less real.",
            show_me=(put("spread", 0, 1.5), put("spread", 0, 0.8), put("spread", 2, 2.5)),
            needs=("input", "sample", "map"),
            given={"models": ["vae-20"]},
            versions={
                "mnist": Version(),
                "other": Version(
                    idea="To generate, draw z from the {prior|prior} and {decoder|decode} it.",
                    predict="What do the samples become as the spread falls to 0?",
                    choices=("Blank", "All one image", "They do not change"),
                    answer="All one image, that of z = 0. At 2 they come from where the prior hardly goes.",
                ),
            },
        ),
        Scene(
            widget="codes",
            tab="Longer codes",
            title="A longer code, seen flat",
            formula=r"\decoder{f_\theta}\code{((1 - t)\, z_\text{yours} + t\, z_\text{probe})}",
            idea="A long {code|code} can be seen only through a projection. The blend is a straight line in the full "
            "code.",
            predict="Halfway to another digit, will there be two ghosts, as with pixels?",
            choices=("Yes, two ghosts", "No, one bends into the other"),
            try_this="Drag the blend from one end to the other.",
            answer="No. One stroke bends into the other, because the codes in between decode to digit-like shapes too.",
            show_me=(put("t", 0), put("t", 1, 3)),
            needs=("input", "sample", "map"),
            given={"models": ["vae-20", "vae-10", "vae-5"]},
            versions={
                "mnist": Version(),
                "other": without_question("Drag the blend from one end to the other.", put("t", 0), put("t", 1, 3)),
            },
        ),
    ),
    detail=(
        "The pictures are the decoder's means. The samples repeat figure 5 of Kingma and Welling (2013) with our own "
        "models.",
        "Your image's ellipse is far smaller than the map can show, so it is drawn through a lens, at one and two "
        "standard deviations. A unit is active if its posterior mean varies by more than 0.01 over the test set.",
        "A draw falls in a hole, and is red, if none of the stored test codes is within a fifth of a standard "
        "deviation of it. The share is of 900 draws, whose first 20 are shown.",
        "PCA keeps the widest directions of a long code, and t-SNE keeps neighbours but not distances. The orange "
        "point is the stored code that is closest to the blend.",
        "The bound is in nats per image, on pixels that are binarized afresh each time.",
    ),
)
