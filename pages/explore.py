"""Every example on a map that decodes."""

from collections.abc import Callable
from functools import partial
from math import cos, sin, tau

from aeviz.recipes.kinds import WORDS
from aeviz.store.dataset_encodings import FALSE_ALARM_RATES, SHIPPED_ENCODINGS, SHIPPED_VECTOR_ENCODINGS
from aeviz.ui.lecture.slides import Scene, Slide, Version, put, without_question

STORED = [*SHIPPED_ENCODINGS, *SHIPPED_VECTOR_ENCODINGS]  # those that the static site has
IMAGE_MODELS = [*SHIPPED_ENCODINGS, "vae-2", "ae-32", "digits-style", "cats-beta", "cats-vae"]
VECTOR_MODELS = [*SHIPPED_VECTOR_ENCODINGS, "heartbeats-vae"]
MODELS, VECTORS_FIRST = [*IMAGE_MODELS, *VECTOR_MODELS], [*VECTOR_MODELS, *IMAGE_MODELS]
map_scene = partial(Scene, needs=("run",), any_kind=True, given={"models": MODELS, "stored": STORED})
LEFT_HALF = {"lasso": [-0.01, -0.01, 0.5, -0.01, 0.5, 1.01, -0.01, 1.01], "on": "pca"}  # no map leaves it empty
# A lasso around an island on the first model's stored map
ISLAND = [
    round(at, 4) for i in range(24) for at in (0.397 + 0.052 * cos(tau * i / 24), 0.38 + 0.04 * sin(tau * i / 24))
]


def versions(written_for: str, other: Callable[[str], Version]) -> dict[str, Version]:
    """A scene's own words for one model or data set, and for any other those that `other` makes of its noun."""
    return {written_for: Version()} | {kind: other(words.noun) for kind, words in WORDS.items()}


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
            versions=versions(
                "vae-20",
                lambda noun: Version(
                    title=f"Every {noun} on one map",
                    idea=f"Each point is one {noun}, placed by its {{code|code}}. Click one to see it, or point "
                    "anywhere, even between them, and the {decoder|decoder} draws what lies there.",
                    predict="What decides where a point lies?",
                    choices=("Its label", "Its own values", "Chance"),
                    try_this="Sweep the pointer across the map, then lasso one side of it.",
                    answer=f"Its own values: {noun}s that are alike get codes that are alike. A label or another "
                    "column sorts the map only as far as it shows in them.",
                    show_me=(
                        put("layout", "pca", 0),
                        put("at", [0.85, 0.5]),
                        put("at", [0.15, 0.5], 1.8),
                        put("chosen", LEFT_HALF),
                    ),
                ),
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
            versions=versions(
                "vae-20",
                lambda noun: Version(
                    predict=f"What does the decoder draw where the path meets no {noun}?",
                    choices=("Nothing", "Noise", "Something between its neighbours"),
                    try_this="Draw a path across the map, and watch it play.",
                    answer="Something between its neighbours. The codes are blended, and the decoder draws every one.",
                    show_me=(put("share", 0, 0), put("path", [0.1, 0.4, 0.5, 0.6, 0.9, 0.5]), put("share", 1, 4)),
                ),
            ),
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
            versions=versions(
                "mnist",
                lambda noun: Version(
                    idea="The step from one group's mean {code|code} to another's is a direction. Add it to the code "
                    f"of any {noun}, and {{decoder|decode}}.",
                    predict=f"Add the step between two groups to any {noun}. What changes?",
                    choices=("Everything", "What tells the groups apart", "Nothing"),
                    try_this="Drag the slider. Then pick two other groups, or lasso your own.",
                    answer="What tells the groups apart, as far as the code holds it. What they share cancels out.",
                    show_me=(put("amount", -0.7, 1), put("amount", 1, 1.8)),
                ),
            ),
        ),
        map_scene(
            widget="associations",
            tab="Columns",
            title="Which latent follows which column",
            formula=r"\rho = \text{corr}(\text{rank} \, \code{z_j}, \; \text{rank} \, \truth{\text{column}})",
            idea="Each {truth|column} of the data is set against each {code|latent}. Near 1 or −1, the latent follows "
            "the column, which suggests its name.",
            predict="Can a latent follow a column that the model was never given?",
            choices=("No", "Yes, if the column shows in the data", "Yes, always"),
            try_this="Click a dark cell, and see the colours run along that latent. Then keep its name.",
            answer="Yes, if the column shows in the data. A dark cell is a correlation, and no proof that the latent "
            "means that column alone.",
            show_me=(put("line", 1, 1.2), put("line", 0, 1.2)),
            given={"models": VECTORS_FIRST, "stored": STORED},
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
            given={"models": MODELS, "stored": SHIPPED_ENCODINGS},
            versions=versions(
                "vae-20",
                lambda noun: Version(
                    title=f"Two models, the same {noun}s",
                    idea=f"What you select on one map lights up on both. The gallery has the {noun}s whose nearest "
                    "neighbours in the full {code|code} differ most.",
                    predict="Must what lies together on the left map lie together on the right?",
                    choices=("Yes", "Only as far as the models agree"),
                    try_this="Lasso one side of the left map, and see where its points lie on the right.",
                    answer="Only as far as the models agree. The number in the middle says how many neighbours stay.",
                    show_me=(put("layout", "pca", 0), put("chosen", {"side": 0, "group": LEFT_HALF})),
                ),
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
            versions=versions(
                "mnist",
                lambda noun: Version(
                    idea=f"The model ranks every {noun}: by how badly it is {{decoder|rebuilt}}, by how unusual it is "
                    "and, where there are labels, by how little its {code|code} fits its own.",
                    predict=f"Is the {noun} that is rebuilt worst always the most unusual one?",
                    choices=("Yes", "Not always"),
                    try_this="Switch between the rankings, and compare their first lines.",
                    answer=f"Not always. An unusual {noun} can be easy to rebuild, so its distance from its "
                    "neighbours in the code counts too.",
                    show_me=(put("by", "error"), put("by", "outlier")),
                ),
            ),
        ),
        map_scene(
            widget="screen",
            tab="Screen",
            title="Flag what is not normal",
            formula=r"P(\loss{\text{score}} > \text{threshold} \mid \text{normal}) = \text{false alarms}",
            idea="Say what is normal, and how many false alarms you can bear. Whatever {loss|scores} above the "
            "threshold is {gap|flagged}, and the model says where it is odd.",
            predict="Allow ten times as many false alarms. What happens to the scores?",
            choices=("They rise", "They stay", "They fall"),
            try_this="Slide the false alarms from 1% to 10%. Then click a flagged one, to see where it is odd.",
            answer="They stay. Only the threshold moves: more is flagged, the odd and the normal alike.",
            show_me=(put("rate", 0.01), put("rate", 0.02), put("rate", 0.05), put("rate", 0.1)),
            given={"models": VECTORS_FIRST, "stored": SHIPPED_VECTOR_ENCODINGS, "rates": FALSE_ALARM_RATES},
        ),
        Scene(
            widget="features",
            tab="Features",
            title="Features on one map",
            formula=r"\decoder{D_j} / \|\decoder{D_j}\| \;\to\; \text{map}",
            idea="Each point is a {code|learned feature} of a language model, placed by its {decoder|direction}. Click "
            "one to read its passages.",
            predict="What lies around the feature for relatives?",
            choices=("Words that are spelt like it", "Other features for people", "Anything at all"),
            try_this="Search for “sister”, then clear the search and zoom in there.",
            answer="Many are for people too: wife, mother, family. Like meanings tend to have like directions.",
            show_me=(put("word", "sister", 2), put("word", "", 0), put("view", [0.708, 0.306, 5], 1.8)),
            versions={"other": without_question("Search for a word, then zoom in there.")},
        ),
    ),
    detail=(
        "Drag to move the map, and scroll or pinch to zoom. A drag with Shift draws a lasso. With the keyboard, the "
        "arrows move the pointer, + and − zoom, Enter picks a point, and Space starts and ends a line.",
        "t-SNE keeps neighbours together; the sizes of its clusters and the gaps between them mean little. It is "
        "computed in the background, once for each model, and PCA stands in meanwhile. Nearest neighbours "
        "are always found in the full code, never on the map.",
        "Error is the mean squared difference of an example from its reconstruction, for a table in each column's "
        "standard deviations, and KL is in nats. "
        "“Low” and “high” groups are the lowest and highest tenth of each class. The rankings are those of "
        "aeviz audit.",
        "Columns shows Spearman's ρ for a number or a date. For a category it shows ε, from 0 to 1: the root of the "
        "share of the latent's variance, in ranks, that lies between the categories.",
        "Screen gives the scores of aeviz screen. A normal example is scored with itself left out. Precision is the "
        "share of the flagged that are truly odd, and AUC the chance that an odd one scores above a normal one.",
    ),
)
