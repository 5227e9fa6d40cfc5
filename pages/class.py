"""The class map."""

from aeviz.ui.lecture.slides import Scene, Slide

SLIDE = Slide(
    menu="Class map",
    title="The whole class on one map",
    formula=r"\data{x} \;\to\; \encoder{g_\varphi} \;\to\; \code{z = (z_1, z_2)} \;\to\; \decoder{\hat{x}}",
    scenes=(
        Scene(
            widget="class",
            idea="The {encoder|encoder} turns each {data|drawing} into {code|two numbers}, so alike ones meet.",
            try_this="Everyone draw a 7. Then everyone draw a 7 that lands among the 1s.",
            predict="If everyone draws a 7, where will they land?",
            choices=("On one point", "In one region", "All over the map"),
            answer="Mostly in one region. Where in it depends on the slant, and on whether the 7 has a bar.",
            needs_server=True,
            given={"models": ["vae-2"]},
        ),
    ),
    detail=(
        "Each phone runs the encoder of vae-2, and sends its digit and the two numbers. The faint digits are the "
        "codes of MNIST's test images. The host's screen shows what the decoder draws from each code, and the drawings "
        "themselves only if the host chooses so.",
        "No name is asked for. The server keeps the drawings and answers in its memory alone, until the host clears "
        "them or stops aeviz.",
    ),
)
