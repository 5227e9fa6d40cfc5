"""Every image on a map that decodes."""

from functools import partial
from math import cos, sin, tau

from aeviz.store.dataset_encodings import SHIPPED_ENCODINGS
from aeviz.ui.lecture.slides import Scene, Slide, put

MODELS = [*SHIPPED_ENCODINGS, "vae-2", "ae-32", "digits-style", "cats-beta", "cats-vae"]
map_scene = partial(Scene, needs=("run",), given={"models": MODELS, "stored": SHIPPED_ENCODINGS})
# A lasso around an island on the first model's stored map
ISLAND = [
    round(at, 4) for i in range(24) for at in (0.397 + 0.052 * cos(tau * i / 24), 0.38 + 0.04 * sin(tau * i / 24))
]

SLIDE = Slide(
    menu="Explore",
    title="Every image on one map",
    formula=r"\data{x} \;\to\; \code{z} \;\to\; \text{map} \;\to\; \code{z'} \;\to\; \decoder{f_\theta(z')}",
    scenes=(
        map_scene(
            widget="explore",
            tab="Map",
            idea="Each point is an image, placed by its {code|code}. Click one to see it, or point anywhere, even "
            "between them, and the {decoder|decoder} draws what lies there.",
            predict="The model never saw a label. Why might part of a class lie on an island?",
            choices=("By chance", "They look different", "Their labels are wrong"),
            try_this="Zoom in on a small island until its points become pictures, then lasso it.",
            answer="They look different. Among the digits, the 7s that are written with a bar lie apart.",
            show_me=(
                put("layout", "embedding", 0),
                put("at", [0.4, 0.38]),
                put("view", [0.4, 0.38, 8], 1.8),
                put("chosen", {"lasso": ISLAND, "on": "embedding"}),
            ),
        ),
        map_scene(
            widget="morph",
            tab="Morph",
            title="A path is a film",
            idea="A path on the map is a path through the {code|codes}, and the {decoder|decoder} draws every step.",
            predict="What does the decoder draw in the empty space between two clusters?",
            choices=("Nothing", "Noise", "Something between the two"),
            try_this="Draw a path from one cluster to another, and watch it play.",
            answer="Something between the two. It is the codes that are blended, so strokes move and do not just fade.",
            show_me=(put("share", 0, 0), put("path", [0.48, 0.9, 0.38, 0.66, 0.28, 0.27]), put("share", 1, 4)),
        ),
        map_scene(
            widget="directions",
            tab="Directions",
            title="Make your own slider",
            formula=r"\decoder{f_\theta}(\code{z} + t \, (\code{\bar z_\text{to}} - \code{\bar z_\text{from}}))",
            idea="The step from one group's mean {code|code} to another's is a direction. Add it to the code of any "
            "image, and {decoder|decode}.",
            predict="Add the step from faint images to bright ones to any image. Does it keep its class?",
            choices=("Mostly", "Hardly ever"),
            try_this="Drag the slider. Then pick two classes, or lasso two groups of your own.",
            answer="Mostly. Both groups hold every class, so class cancels out; for digits, thickness is what is left.",
            show_me=(
                put("from", {"column": "brightness", "end": -1}, 0),
                put("to", {"column": "brightness", "end": 1}, 0),
                put("amount", -0.4, 1),
                put("amount", 0.7, 1.8),
            ),
        ),
        map_scene(
            widget="linked",
            tab="Two models",
            title="Two models, the same images",
            formula=r"\text{kept}(\data{x}) = | \code{N_\text{left}}(\data{x}) \cap \code{N_\text{right}}(\data{x}) |",
            idea="What you select on one map lights up on both. The gallery has the images whose nearest neighbours in "
            "the full {code|code} differ most.",
            predict="Does an island on the left map hold together on the right?",
            choices=("Always", "In part", "Never"),
            try_this="Lasso an island on the left. Then click an image in the gallery, and compare its neighbours.",
            answer="In part. With 5 latents, many barred 7s stray among other digits, and most get new neighbours.",
            show_me=(
                put("layout", "embedding", 0),
                put("chosen", {"side": 0, "group": {"lasso": ISLAND, "on": "embedding"}}),
            ),
        ),
        map_scene(
            widget="ranked",
            tab="Ranked",
            title="What deserves a second look",
            formula=r"\loss{\text{error}} = \text{mean} \, (\data{x} - \decoder{\hat x})^2",
            idea="The model ranks every image: by how badly it is {decoder|rebuilt}, by how unusual it is, and by how "
            "little its {code|code} fits its label.",
            predict="Are the images that are rebuilt worst also those with doubtful labels?",
            choices=("Most of them", "About half", "Hardly any"),
            try_this="Rank by doubtful label, and read each image before you read its label.",
            answer="Hardly any. An image under the wrong label can be perfectly ordinary, and is rebuilt well.",
            show_me=(put("by", "error"), put("by", "doubt")),
        ),
    ),
    detail=(
        "Drag to move the map, and scroll or pinch to zoom. A drag with Shift draws a lasso. With the keyboard, the "
        "arrows move the pointer, + and − zoom, Enter picks an image, and Space starts and ends a line.",
        "t-SNE keeps neighbours together; the sizes of its clusters and the gaps between them mean little. It is "
        "computed in the background, once for each model, and PCA stands in meanwhile. Nearest neighbours "
        "are always found in the full code, never on the map.",
        "Error is the mean squared difference of an image's pixels from its reconstruction's, and KL is in nats. "
        "“Low” and “high” groups are the lowest and highest tenth of each class. The rankings are those of "
        "aeviz audit.",
    ),
)
