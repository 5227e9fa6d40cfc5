"""Sparse and k-sparse autoencoders."""

from aeviz.ui.lecture.slides import Scene, Slide, Version, draw, put, without_question

SEVEN = [[65, 55, 95, 54, 125, 53, 155, 52, 185, 52, 168, 90, 150, 128, 132, 166, 115, 205]]

SLIDE = Slide(
    menu="Sparse",
    title="Many units, few at a time",
    formula=r"\loss{L} + \prior{\beta {\textstyle\sum}_l {\textstyle\sum}_j \mathrm{KL}(\rho \,\|\, "
    r"\hat{\rho}_j^{(l)})}",
    scenes=(
        Scene(
            widget="sparsity",
            tab="A penalty",
            idea="A {code|code} may be wide if it is mostly silent. A {prior|penalty} pulls each unit's mean "
            "activation toward a small ρ.",
            predict="At ρ = 0.05, how many of the 256 units will fire for a 7?",
            choices=("One", "About a dozen", "About half"),
            try_this="Draw a 7, then other digits. Watch which units fire, and how many.",
            answer="About a dozen, 5% of them on average. What tells a 7 from a 3 is which ones fire.",
            show_me=(draw(SEVEN),),
            needs=("input", "penalty"),
            given={"models": ["sparse"]},
            versions={"mnist": Version(), "other": without_question("Try other images, and watch which units fire.")},
        ),
        Scene(
            widget="topk",
            tab="Keep the top k",
            title="Keep only the k strongest",
            formula=r"\code{z = \mathrm{top}_k}(\encoder{W} \data{x} + \encoder{b}) \qquad \decoder{\hat{x} = W^\top} "
            r"\code{z} \decoder{+ c}",
            idea="A k-sparse autoencoder keeps the {code|k largest} of its many linear units, and adds up their "
            "filters.",
            predict="If it may keep only 10 filters in place of 70, what will each look like?",
            choices=("A dot", "A stroke", "A whole digit"),
            try_this="Step k in training from 70 down to 10.",
            answer="Like a whole digit. The fewer it may keep, the more each must draw: blobs, then strokes, then "
            "digits.",
            show_me=tuple(put("model", f"ksparse-{k}", 1.2) for k in (70, 40, 25, 10)),
            needs=("input", "top"),
            given={"models": ["ksparse-25"]},
            versions={"mnist": Version(), "other": without_question("Lower k at test time to 1.", put("kept", 1, 3))},
        ),
    ),
    detail=(
        "Each ρ and each k is its own trained model. The penalty covers every hidden layer. For tanh, ReLU and leaky "
        "ReLU units it acts on a smooth firing rate between 0 and 1.",
        "A dead unit is one that fires for none of the test images. It is silent rather than sparse, so it is counted "
        "apart.",
        "The k-sparse autoencoder is from Makhzani and Frey (2013). Its decoder is the transpose of its encoder, and k "
        "is lowered gradually during training so that few units die. In a filter, grey is 0, white adds ink and black "
        "removes it.",
    ),
)
