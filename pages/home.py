"""The map of the lecture."""

from aeviz.ui.lecture.slides import Scene, Slide, put, two_latents, unlabelled

SLIDE = Slide(
    menu="Home",
    title="An autoencoder squeezes a picture, then draws it again",
    formula=r"\data{x} \;\to\; \encoder{g_\varphi} \;\to\; \code{z = (z_1, z_2)} \;\to\; \decoder{f_\theta} \;\to\; "
    r"\decoder{\hat{x}}",
    scenes=(
        Scene(
            widget="map",
            idea="The {encoder|encoder} turns 784 pixels into {code|two numbers}, a point on the map. The "
            "{decoder|decoder} sees only that point.",
            predict="Nobody told it which digit is which. What is drawn between two groups on the map?",
            choices=("Nothing: it is black", "Noise", "A mixture of the two"),
            try_this="Drag the point across the map, and watch it cross a border.",
            answer="A mixture of the two. Alike digits became neighbours, so every point decodes to something "
            "digit-like.",
            show_me=(put("z", [-1.5, 1.0]), put("z", [1.5, -1.0], 5)),
            needs=("input", "map", unlabelled, two_latents),
            given={
                "models": ["vae-2"],
                "chapters": {
                    "Compress": "Squeeze, denoise, keep it sparse",
                    "Generate": "Draw new digits with a VAE",
                    "Disentangle": "One slider, one property",
                    "Today": "Inside image and language models",
                    "Your own": "Train on your pictures or tables",
                },
            },
        ),
    ),
    detail=(
        "The map shows the codes of test digits under vae-2, a variational autoencoder with two latents. Each small "
        "square is one unit of a hidden layer, as dark as it is active. Everything is computed from a trained model "
        "while you draw or drag.",
        "To teach from it, press P for presenter mode. The arrow keys or a clicker then step through the scenes, S "
        "shows what a scene asks you to try, R resets it and Esc leaves.",
        "The digits are from MNIST, by LeCun, Cortes and Burges (CC BY-SA 3.0).",
    ),
)
