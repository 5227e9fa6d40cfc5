"""The denoising autoencoder."""

from aeviz.ui.lecture.slides import Scene, Slide, Version, put, without_question

SLIDE = Slide(
    menu="Denoise",
    title="Corrupt it, ask for the original",
    formula=r"\noise{\tilde{x} \;\sim\; M(\tilde{x} \mid x)} \qquad \loss{L} = \mathrm{mean}\; \| \data{x} - "
    r"\decoder{f_\theta}(\encoder{g_\varphi}(\noise{\tilde{x}})) \|^2",
    scenes=(
        Scene(
            widget="denoise",
            idea="It is fed a {noise|corrupted} image and scored against the {data|clean} one, so it must learn what "
            "digits look like.",
            predict="It learned to remove speckles. Will it also fill in a missing block?",
            choices=("Yes, fully", "Only in part", "Not at all"),
            try_this="Raise the level to 0.7. Then pick Block, which it never met.",
            answer="Only in part. It saw through the speckle, but it fills this block faintly: it never met one.",
            show_me=(put("level", 0.7, 2), put("level", 0.7, 1), put("noise", "block")),
            needs=("input", lambda model: "denoise" in model["can"] or "noise" in model["can"]),
            given={"models": ["dae"], "block": 0.2},
            versions={
                "dae": Version(),
                "other": without_question(
                    "Raise the level, and try each noise.",
                    put("level", 0.7, 2),
                    idea="It is fed a {noise|corrupted} image, and its output is scored against the {data|clean} one.",
                ),
            },
        ),
    ),
    detail=(
        "ae-32 and dae have the same layers and the same number of training steps. dae saw Gaussian, masking and "
        "salt-and-pepper noise at random levels, and never a block.",
        "The level is the standard deviation of Gaussian noise, the share of pixels that masking sets to 0 or salt and "
        "pepper to 0 or 1, and the share of the image that a block covers. Noisy pixels are clipped to 0..1. A block "
        "and an erased stroke are black; the tint that shows them is not fed to the model.",
        "Every error here is the formula's ‖x − x̂‖²: the squared differences, summed over the pixels of one image.",
        "With no noise at all the plain autoencoder wins: robustness has a price. The curves are means over 500 test "
        "images.",
    ),
)
