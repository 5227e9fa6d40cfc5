"""The reparameterization trick."""

from aeviz.ui.lecture.slides import Scene, Slide, derivation, put

SLIDE = Slide(
    menu="Reparameterize",
    title="Move the randomness aside",
    formula=r"\code{z} = \encoder{\mu_\varphi(x)} + \encoder{\sigma_\varphi(x)} \,\odot\, \noise{\varepsilon}, \quad "
    r"\noise{\varepsilon \;\sim\; \mathcal{N}(0, I)}",
    scenes=(
        Scene(
            widget="sampling",
            name="gradient",
            tab="The way back",
            idea="Training sends a gradient from the output back through the {decoder|decoder}. Each unit is as dark "
            "as its gradient.",
            predict="A random draw of {code|z} stops the gradient. How else could we get the same z?",
            choices=("Use μ alone", "Draw the noise first", "Average many draws"),
            try_this="Switch from drawing z itself to drawing ε.",
            answer="Draw {noise|ε} first, and z is an ordinary function of {encoder|μ and σ}: now the "
            "encoder can learn.",
            show_me=(put("way", "drawn"), put("way", "aside")),
            needs=("input", "sample", "map", "evidence", lambda model: bool(model["layers"])),
            given={"models": ["vae-10"], "gradient": True},
        ),
        derivation(
            "trick",
            "Derive it",
            "Why the draw is in the way",
            "{loss|f(z)} is the loss of a code. We need the gradient of its average over {encoder|q}, and the weights "
            "{encoder|φ} are inside q itself.",
            (
                r"&\nabla_\varphi \int \encoder{q_\varphi} \loss{f}\, dz \\ &= \gap{\int (\nabla_\varphi q_\varphi) "
                r"f\, dz} + \int \encoder{q_\varphi} \nabla_\varphi \loss{f}\, dz",
                "The product rule. The {gap|first term} is no average over q. Writing ∇q = q ∇log q makes it one, but "
                "a noisy one: the next scene's score function.",
            ),
            (
                r"\code{z} = g(\encoder{\varphi}, \data{x}, \noise{\varepsilon}), \quad \noise{\varepsilon \;\sim\; "
                r"p(\varepsilon)}",
                "Instead, write z as a function of {noise|noise} that does not depend on φ.",
            ),
            (
                r"\nabla_\varphi\, \mathbb{E}_{\encoder{q_\varphi}} f(\code{z}) = \mathbb{E}_{\noise{p(\varepsilon)}} "
                r"\nabla_\varphi f(g(\encoder{\varphi}, \data{x}, \noise{\varepsilon}))",
                "Now the gradient moves inside the expectation.",
            ),
            (
                r"g = \encoder{\mu_\varphi(x)} + \encoder{\sigma_\varphi(x)} \,\odot\, \noise{\varepsilon}, \quad "
                r"\noise{\varepsilon \sim \mathcal{N}(0, I)}",
                "A Gaussian stays Gaussian under a linear map, so this g gives exactly q.",
            ),
            widget="trick",
            predict="Which function of standard noise has the distribution N(μ, σ²)?",
            choices=("μ + σε", "μ + σ²ε", "σ(μ + ε)"),
            answer="Stretch it by σ and shift it by μ. Both are steps that a gradient passes through.",
        ),
        Scene(
            widget="reparameterize",
            tab="Two estimators",
            title="Two estimators of one gradient",
            formula=r"\frac{\partial}{\partial \encoder{\mu_1}}\, \mathbb{E}_{\encoder{q}}\, \loss{f(z)}, \quad "
            r"\loss{f(z) = \| z - \text{target} \|^2}",
            idea="The score function uses only the values of {loss|f}. Reparameterizing uses its slope. Both are right "
            "on average.",
            predict="Far from the target, does each estimate get steadier as {encoder|q} narrows?",
            choices=("Both do", "Only the score function", "Only the reparameterized one"),
            try_this="Shrink σ₁ to 0.1, and read the two spreads.",
            answer="Only the reparameterized one. The score function divides the loss by σ, so its spread explodes.",
            show_me=(put("sigma1", 0.1, 3),),
        ),
    ),
    detail=(
        "The way back shows the real gradient of −log p(x | z) for your image and this ε. The loss's other term, the "
        "KL, has a closed form and reaches the encoder either way.",
        "For the two estimators the loss is f(z) = ‖z − target‖², whose expected gradient is known: 2 (μ₁ − target₁). "
        "The score-function estimate is f(z) ∂ log q(z) / ∂μ₁, with no baseline. The reparameterized one is ∂ f(μ + σ "
        "⊙ ε) / ∂μ₁.",
        "Each histogram holds 20,000 one-sample estimates from the same ε. The mean is given with its standard error, "
        "and spread is their standard deviation. In the graphs a dark circle is a random draw and a square is a "
        "deterministic value.",
    ),
)
