"""Sparse and k-sparse autoencoders."""

from aeviz.ui.component import present
from aeviz.ui.slides import Scene, Slide

SLIDE = Slide(
    page="sparse",
    menu="Sparse",
    title="Many units, few at a time",
    formula="L + β Σ_{l} Σ_{j} KL(ρ ‖ ρ̂_{j}^{(l)})      or      z = top_{k}(W x + b)",
    scenes=(
        Scene(
            widget="sparsity",
            tab="A penalty",
            idea="A code may be wide if it is mostly silent. The penalty pulls each unit's mean activation ρ̂ "
            "toward a small target ρ, so every image is described by the few units that suit it.",
            try_this="Draw slowly and watch units switch on, stroke by stroke. Then step ρ.",
        ),
        Scene(
            widget="topk",
            tab="Keep the top k",
            idea="A k-sparse autoencoder keeps the k largest of 1,000 linear units and adds up their filters. The "
            "fewer it may keep, the more each must draw: blobs at k = 70, strokes at 25, whole digits at "
            "10.",
            try_this="Step k in training from 70 down to 10, then build your digit filter by filter.",
        ),
    ),
    detail=(
        "Each ρ and each k is its own trained model. The penalty covers every hidden layer. For tanh, ReLU "
        "and leaky ReLU units it acts on a smooth firing rate between 0 and 1.",
        "A dead unit is one that fires for none of the test images. It is silent rather than sparse, so it "
        "is counted apart.",
        "The k-sparse autoencoder is from Makhzani and Frey (2013). Its decoder is the transpose of its "
        "encoder, and k is lowered gradually during training so that few units die. In a filter, grey is 0, "
        "white adds ink and black removes it.",
    ),
)

if __name__ == "__main__":
    present(SLIDE)
