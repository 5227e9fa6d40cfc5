"""The evidence lower bound and its gap."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="elbo",
    menu="ELBO",
    title="The bound and its gap",
    formula="log p(x) − KL(q ‖ p(z | x)) = E_{q} log p(x | z) − KL(q ‖ p(z)) = ELBO",
    opens_on=1,
    scenes=(
        Scene(
            widget="estimate",
            tab="Estimate p(x)",
            idea="p(x) = ∫ p(x | z) p(z) dz has no closed form, so we sample. Nearly every draw from the prior "
            "decodes to something else and adds nothing. Draws from the encoder land where it matters.",
            try_this="Find how many prior samples it takes to match one sample from the encoder.",
        ),
        Scene(
            widget="gap",
            tab="Close the gap",
            idea="With two latents the true posterior (green) can be integrated. Whatever q you choose, the ELBO "
            "and the gap add up to log p(x). So raising the ELBO is the same as moving q onto the posterior.",
            try_this="Drag q and its two handles until you beat the encoder. Can you close the gap? Why not?",
        ),
    ),
    detail=(
        "log p(x) is integrated on a grid that is refined three times where the mass is. The ELBO is "
        "computed by Gauss-Hermite quadrature while you drag, and the gap is the difference. Ellipses are at "
        "one and two standard deviations.",
        "The gap has two parts. The encoder must serve every image with one network, which you can beat by "
        "hand. A diagonal Gaussian cannot lean, bend or split in two, which nobody can beat.",
        "Encoder samples converge on the mass that q covers. If the posterior has another peak far away, "
        "they level off below the truth, and the prior finds it first.",
        "A bound needs binary pixels under a Bernoulli decoder, so the image is cut at ½.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
