"""The evidence lower bound and its gap."""

from aeviz.ui.lecture.slides import Scene, Slide, derivation, press, put, two_latents

MODELS = {"models": ["vae-2"]}
GAP = r"\gap{\mathrm{KL}(q_\varphi(z \mid x) \,\|\, p_\theta(z \mid x))}"
Q = r"\encoder{q_\varphi(z \mid x)}"
EVIDENCE = r"\truth{\log p_\theta(x)}"
FIT = r"\decoder{\mathbb{E}_q \log p_\theta(x \mid z)}"
RATE = r"\prior{\mathrm{KL}(q_\varphi \,\|\, p_\theta(z))}"
LEFT_SIDE = rf"{EVIDENCE} - \gap{{\mathrm{{KL}}(q_\varphi \,\|\, p_\theta(z \mid x))}}"

SLIDE = Slide(
    menu="ELBO",
    title="The bound and its gap",
    formula=f"{LEFT_SIDE} = {FIT} - {RATE}",
    scenes=(
        derivation(
            "likelihood",
            "Maximum likelihood",
            "What should a generator maximize?",
            "Choose the {decoder|decoder's weights θ} under which the {data|training images} are most probable.",
            (
                r"\decoder{\theta^*} = \arg\max_\theta {\textstyle\prod}_i \truth{p_\theta(x^{(i)})}",
                "The images are independent, so their probabilities multiply.",
            ),
            (
                r"\decoder{\theta^*} = \arg\max_\theta {\textstyle\sum}_i \truth{\log p_\theta(x^{(i)})}",
                "The logarithm keeps the order, and turns the product into a sum.",
            ),
            (
                r"\truth{p_\theta(x)} = \int \decoder{p_\theta(x \mid z)}\, \prior{p_\theta(z)}\, \code{dz}",
                "An image could have come from any {code|code}, so each term is an integral over all of them.",
            ),
            widget="likelihood",
            predict="We know p(x | z) and p(z). What makes p(x) hard?",
            choices=("The product", "The integral", "The prior"),
            answer="The integral. With a network inside it has no closed form, and it spans every dimension of z.",
        ),
        Scene(
            widget="estimate",
            tab="Estimate p(x)",
            title="An integral with no closed form",
            formula=r"\truth{p_\theta(x) = \int p_\theta(x \mid z)\, p_\theta(z)\, dz} \approx \text{a mean over "
            r"samples of } \code{z}",
            idea="So we sample z: from the {prior|prior}, or from the {encoder|encoder}.",
            predict="With 10 samples each, which estimate is closer to the truth?",
            choices=("The prior's", "The encoder's", "They are as close"),
            try_this="Lower the samples to 10, and compare the two errors.",
            answer="The encoder's. Nearly every draw from the prior decodes to another image, and adds nothing.",
            show_me=(put("samples", 0), put("samples", 9, 2)),
            needs=("input", "evidence", two_latents),
            given=MODELS,
        ),
        derivation(
            "bound",
            "Derive the bound",
            "Deriving the evidence lower bound",
            "We want the {encoder|encoder's q} to be close to the {truth|true posterior}. Start from {gap|how far off "
            "it is}.",
            (
                rf"&{GAP} \\ &= \int {Q} \log \frac{{{Q}}}{{\truth{{p_\theta(z \mid x)}}}}\, dz",
                "The definition of the KL divergence.",
            ),
            (
                rf"= \int {Q} \log \frac{{{Q}\, \truth{{p_\theta(x)}}}}{{p_\theta(z, x)}}\, dz",
                "Put in p(z | x) = p(z, x) / p(x).",
            ),
            (
                rf"= {EVIDENCE} + \int {Q} \log \frac{{{Q}}}{{p_\theta(z, x)}}\, dz",
                "Take {truth|log p(x)} out: it has no z in it, and q integrates to 1.",
            ),
            (
                rf"= {EVIDENCE} + \int {Q} \log \frac{{{Q}}}{{\decoder{{p_\theta(x \mid z)}}\, "
                rf"\prior{{p_\theta(z)}}}}\, dz",
                "Put in p(z, x) = p(x | z) p(z).",
            ),
            (
                rf"&{LEFT_SIDE} \\ &= {FIT} - {RATE}",
                "Rearrange: {truth|marginal likelihood} − {gap|bound gap} = evidence lower bound.",
            ),
            (rf"\loss{{L}} &= -\mathrm{{ELBO}} \\ &= -{FIT} + {RATE}", "Its negative is the loss."),
            widget="bound",
            predict="We can compute neither term on the left. Why is the right side enough?",
            choices=("The gap is zero", "The gap is never negative", "The gap is constant"),
            answer="The gap is never negative. So raising the right side raises log p(x), or narrows the gap, or both.",
        ),
        Scene(
            widget="gap",
            tab="Close the gap",
            idea="Drag {encoder|q} over the {truth|true posterior}. What the ELBO gains, the {gap|gap} loses.",
            predict="Can you beat the encoder by hand? Can you close the gap?",
            choices=("Neither", "Beat it, but not close it", "Both"),
            try_this="Drag q and its two handles, then press Climb.",
            answer="You can beat it, since it must serve every image at once. But an upright ellipse cannot lean, bend "
            "or split.",
            show_me=(put("q", [0.3, -0.2, 0.4, 0.4], 1.2), put("q", [0, 0, 0, 0], 1.2), press("Climb")),
            needs=("input", "evidence", two_latents),
            given=MODELS,
        ),
        derivation(
            "written",
            "The loss in code",
            "The loss as people write it",
            "Four steps turn the negative ELBO into a few lines of PyTorch.",
            (rf"\loss{{L}} = -{FIT} + {RATE}", "The negative ELBO of one image."),
            (
                r"\loss{L} &\approx \decoder{-\log p_\theta(x \mid z)} + \prior{\mathrm{KL}} \\ \code{z} &= "
                r"\encoder{\mu} + \encoder{\sigma} \,\odot\, \noise{\varepsilon}",
                "One sample of {code|z} stands in for the expectation.",
            ),
            (
                r"\decoder{\mathrm{BCE}} = -{\textstyle\sum}_i [&\data{x_i} \log \decoder{\hat{x}_i} \\ &+ (1 - "
                r"\data{x_i}) \log (1 - \decoder{\hat{x}_i})]",
                "Each pixel is a Bernoulli, so {decoder|−log p(x | z)} is the binary cross-entropy, summed over "
                "pixels.",
            ),
            (
                r"\prior{\mathrm{KL}} = \frac{1}{2} {\textstyle\sum}_j (\encoder{\mu_j^2} + \encoder{\sigma_j^2} - 1 - "
                r"\log \encoder{\sigma_j^2})",
                "For Gaussians the {prior|KL} has a closed form, summed over the latents.",
            ),
            (
                r"\prior{\mathrm{KL}} = \frac{1}{2} {\textstyle\sum}_j (\encoder{\mu_j^2} + \exp \encoder{v_j} - 1 - "
                r"\encoder{v_j})",
                "The {encoder|encoder} puts out v = log σ², which may be any number.",
            ),
            (
                r"\loss{L} = \text{mean over the batch} \; (\decoder{\mathrm{BCE}} + \prior{\mathrm{KL}})",
                "Now write it yourself, in the notebook of: aeviz lab FOLDER",
            ),
            predict="What if the cross-entropy is averaged over the pixels, and not summed?",
            choices=(
                "Nothing: it only rescales the loss",
                "The KL counts 784 times too much",
                "The KL counts too little",
            ),
            answer="The KL counts 784 times too much. The model gives up its code, and draws one blur for every image.",
            widget="written",
            needs=("digits", "evidence"),
            given={"models": ["vae-20"]},
        ),
    ),
    detail=(
        "The derivations' pictures are of the smallest such model: the code z is one number from N(0, 1), and the "
        "image is one pixel, sigmoid(θ z) plus Gaussian noise of 0.12. Every area is integrated on a grid as you drag. "
        "A pixel that is not binary has a density, which can exceed 1.",
        "log p(x) is integrated on a grid that is refined where the mass is. The ELBO is computed by Gauss-Hermite "
        "quadrature while you drag, and the gap is the difference. Ellipses are at one and two standard deviations, "
        "and the dashed one is the encoder's.",
        "The posterior is shaded against its own highest peak, so a view that holds little of its mass is pale. Climb "
        "goes uphill from where q is and from that peak, and ends on the better.",
        "Encoder samples converge on the mass that q covers. If the posterior has another peak far away, they level "
        "off below the truth, and the prior finds it first.",
        "A bound needs binary pixels under a Bernoulli decoder, so the image is cut at ½.",
    ),
)
