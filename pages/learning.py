"""The lower bound during training."""

from aeviz.ui.lecture.slides import Scene, Slide, put

SLIDE = Slide(
    menu="Learning",
    title="Watch the bound rise",
    formula=r"\loss{\mathrm{ELBO}} = \decoder{\mathbb{E}_q \log p_\theta(x \mid z)} - \prior{\mathrm{KL}(q_\varphi "
    r"\,\|\, p_\theta(z))}",
    scenes=(
        Scene(
            widget="curves",
            tab="AEVB or wake-sleep",
            idea="AEVB climbs the {loss|bound} itself. Wake-sleep trains the encoder on the decoder's dreams, and "
            "falls behind.",
            predict="Given 200 latents for MNIST, will AEVB use them all and overfit?",
            choices=("Yes, it overfits", "It uses all, and does not overfit", "No, most switch off"),
            try_this="Step up to 200 latents, and read how many are used.",
            answer="No. Each latent costs {prior|KL}, so most switch off, and the test bound stays beside the training "
            "one.",
            show_me=(put("latents", 200),),
        ),
        Scene(
            widget="sorting",
            tab="The map forms",
            title="The map sorts itself out",
            idea="These are the {code|codes} of the same digits at moments of one real run. The loss never sees a "
            "label.",
            predict="Where are the codes at the start, and do the classes part without labels?",
            choices=("In one heap; they part", "In one heap; they stay mixed", "Apart from the start"),
            try_this="Scrub back to the start, then on to the end.",
            answer="They start in one heap, then spread and sort themselves, because alike digits are cheapest to draw "
            "from alike codes.",
            show_me=(put("moment", 0, 1), put("moment", 19, 5)),
        ),
    ),
    detail=(
        "These are our own runs of figure 2 of Kingma and Welling (2013). Both methods train the same network, with "
        "one hidden layer, by Adam. They are far shorter than the paper's. With so few Frey faces, AEVB does overfit.",
        "With many latents our wake-sleep runs get worse as they go on. Its two phases follow different objectives, so "
        "nothing makes the bound rise.",
        "MNIST's pixels are binarized afresh for every batch. Frey faces have a Gaussian decoder, whose density can "
        "exceed 1, so that bound is positive. Each stop of a slider is a stored moment of a real run.",
    ),
)
