"""The probability that the rest of the lecture needs."""

from aeviz.ui.lecture.slides import Scene, Slide, put

SLIDE = Slide(
    menu="Primer",
    title="Four ideas from probability",
    scenes=(
        Scene(
            widget="gaussian",
            tab="Gaussians",
            title="A bell with two settings",
            formula=r"\encoder{\mathcal{N}}(\code{z}; \encoder{\mu, \sigma^2}) = \frac{1}{\encoder{\sigma} "
            r"\sqrt{2\pi}} \exp(-\frac{(\code{z} - \encoder{\mu})^2}{2 \encoder{\sigma}^2})",
            idea="A Gaussian has a place, {encoder|μ}, and a width, {encoder|σ}. Its {code|samples} pile up under the "
            "curve.",
            predict="Can the curve rise above 1?",
            choices=("No, 1 is the most", "Yes, if it is narrow", "Yes, if it is wide"),
            try_this="Move μ, then shrink σ to 0.25.",
            answer="Yes, if it is narrow. It is a density: the area under it is 1, and its height can be anything.",
            show_me=(put("mu", 1.5, 1.2), put("sigma", 0.25, 2)),
        ),
        Scene(
            widget="nats",
            tab="Nats",
            title="Surprise is counted in nats",
            formula=r"\loss{\text{surprise}} = -\log \decoder{p}(\data{x})",
            idea="A model bets on a {data|pixel}. The less {decoder|probability} it gave to what happened, the more it "
            "pays.",
            predict="If the probability of what happened is halved, what does the surprise do?",
            choices=("It doubles", "It rises by 0.69 nats", "It halves"),
            try_this="Set the probability of ink to 0.4, then 0.2, then 0.1.",
            answer="It rises by log 2 = 0.69 nats, or one bit, at every halving.",
            show_me=tuple(step for p in (0.4, 0.2, 0.1) for step in (put("p", p), put("p", p, 0.6))),
        ),
        Scene(
            widget="fit",
            tab="Likelihood",
            title="Make the data probable",
            formula=r"\truth{\text{log-likelihood}} = {\textstyle\sum}_i \log \decoder{\mathcal{N}}(\data{x_i}; "
            r"\decoder{\mu, \sigma^2})",
            idea="The {data|data} stay where they are. Move the {decoder|model} until it finds all of them probable.",
            predict="Put a very narrow bell where most dots are. What does the likelihood do?",
            choices=("It keeps rising", "It collapses", "It stays the same"),
            try_this="Get as close to the best as you can. Then shrink σ to 1.",
            answer="It collapses. A few dots gain a little, and every dot outside the bell loses a great deal.",
            show_me=(put("mu", 12, 1.5), put("sigma", 4, 1.2), put("sigma", 4, 1), put("sigma", 1, 2)),
        ),
        Scene(
            widget="divergence",
            tab="KL",
            title="How far is q from p?",
            formula=r"\gap{\mathrm{KL}(q \,\|\, p)} = \mathbb{E}_{\encoder{q}} [\log \encoder{q(z)} - "
            r"\log \prior{p(z)}]",
            idea="Samples come from {encoder|q}, but you expected {prior|p}. The {gap|KL divergence} is your extra "
            "surprise, on average.",
            predict="Put q on top of p, then make it narrow. What does the KL do?",
            choices=("It falls to 0", "It stays the same", "It rises"),
            try_this="Set μ to 0 and σ to 1. Then shrink σ to 0.25.",
            answer="It rises. Being sharper than p costs nats, just as being somewhere else does.",
            show_me=(put("mu", 0, 1.2), put("sigma", 1), put("sigma", 1, 1), put("sigma", 0.25, 2)),
        ),
    ),
    detail=(
        "The histogram holds 2,000 samples, made as μ + σ times a sample of the standard Gaussian. Each dot under "
        "Likelihood is one of the first 40 test digits of MNIST, placed by the share of its pixels that is ink.",
        "The shaded area is q(z) (log q(z) − log p(z)). The numbers beside it come from its closed form.",
    ),
)
