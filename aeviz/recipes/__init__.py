"""The named recipes. All but vae-quick, cats-tc and celeba-beta are shipped, and `aeviz train NAME` rebuilds each."""

from aeviz.errors import AevizError
from aeviz.recipes.schema import Recipe

_PLAIN = Recipe(
    bottleneck="plain", likelihood="squared", hidden=(256, 128), steps=4000, learning_rate=5e-3, weight_decay=0.05
)
_VAE = Recipe(binarize=True, hidden=(256, 256, 256), steps=7000, batch_size=512, learning_rate=6e-3, weight_decay=0.1)
_DIGITS = Recipe(hidden=(160, 160), steps=4000, learning_rate=4e-3, weight_decay=0.05)
_ONE_LAYER = Recipe(bottleneck="plain", likelihood="squared", hidden=())
_SPARSE = _ONE_LAYER.but(
    bottleneck="sparse", rho=0.05, beta=5, latents=256, activation="sigmoid", learning_rate=2e-2, weight_decay=0.7
)
_KSPARSE = _ONE_LAYER.but(
    bottleneck="topk", k=25, k_start=100, latents=1000, tied=True, optimizer="adam", steps=6000, learning_rate=2e-3
)
# SOAP learns so fast that it tears these manifolds into pieces. Adam unrolls them whole.
_UNROLLED = Recipe(optimizer="adam", learning_rate=2e-3, examples=0)
# One latent per factor. With spare ones, β = 1 spreads each factor so thinly that no slider does much at all.
_THREES = Recipe(data="threes", latents=4, hidden=(96, 96, 96), steps=4000)
_CATS = Recipe(data="cats", latents=5, hidden=(64, 96), steps=3000, batch_size=128, learning_rate=4e-3, examples=12)
_SPRITES = Recipe(data="sprites", hidden=(96, 96, 96), steps=4000, learning_rate=5e-3)
_FACES = Recipe(mirror=True, hidden=(96, 96), latents=16, batch_size=64, examples=0)
# β below 1 keeps more latents in use, and hidden cells teach the decoder to fill in missing ones.
_VECTORS = Recipe(
    likelihood="gaussian",
    hidden=(64, 64),
    latents=8,
    beta=0.5,
    steps=400,
    learning_rate=1e-2,
    weight_decay=0.3,
    one_sided=True,
)
_SMALL = Recipe(likelihood="gaussian", batch_size=128)
_HEARTBEATS = _SMALL.but(data="heartbeats", hidden=(64, 64), latents=4, steps=1000, learning_rate=5e-3)

_ALL = [
    _VECTORS.but(name="table", kind="table", noise={"masking": 0.4}),
    _VECTORS.but(name="signal", kind="signal", hidden=(128, 96), noise={"masking": 0.2, "block": 0.2}),
    _PLAIN.but(name="ae-2", latents=2, hidden=(192, 192, 192), steps=5000, learning_rate=3e-3),
    _PLAIN.but(name="ae-8", latents=8),
    _PLAIN.but(name="ae-32", latents=32),
    _PLAIN.but(name="dae", latents=32, noise={"gaussian": 0.8, "masking": 0.8, "salt_and_pepper": 0.5}),
    _VAE.but(name="vae-2", latents=2, hidden=(192, 256, 256, 256), steps=9000, learning_rate=3e-3, weight_decay=0.05),
    _VAE.but(name="vae-5", latents=5, hidden=(192, 192, 192), steps=5000, batch_size=256, learning_rate=4e-3),
    _VAE.but(name="vae-10", latents=10, hidden=(192, 192, 192), steps=5000, batch_size=256, learning_rate=4e-3),
    _VAE.but(name="vae-20", latents=20, hidden=(320, 256, 256), steps=8000),
    _VAE.but(
        name="iwae",
        objective="iwae",
        samples=24,
        latents=32,
        hidden=(448, 320, 256),
        steps=16000,
        batch_size=384,
        learning_rate=5e-3,
    ),
    Recipe(
        name="vae-quick",
        latents=20,
        components=64,
        hidden=(160, 192),
        steps=280,
        batch_size=320,
        learning_rate=2.5e-2,
        adam_betas=(0.8, 0.92),
        one_sided=True,
    ),
    _DIGITS.but(name="digits-beta", beta=4),
    _DIGITS.but(
        name="digits-style",
        bottleneck="conditional",
        classes=10,
        latents=8,
        hidden=(256, 160),
        beta_start=12,
        beta=3,
        weight_decay=0.1,
    ),
    *(_DIGITS.but(name=f"digits-beta-{beta}", beta=beta) for beta in (1, 2, 8)),
    _SPARSE.but(name="sparse"),
    *(_SPARSE.but(name=f"sparse-{rho}", rho=rho) for rho in (0.02, 0.2)),
    *(_KSPARSE.but(name=f"ksparse-{k}", k=k) for k in (70, 40, 25, 10)),
    _UNROLLED.but(
        name="threes-100", data="threes-100", latents=3, hidden=(64, 128, 128), beta_start=60, steps=7000, batch_size=64
    ),
    _UNROLLED.but(name="frey-2", data="frey", likelihood="gaussian", latents=2, hidden=(200,), batch_size=100),
    # Each has the median MIG of seven seeds. A falling β admits the factors one by one, each on a latent of its own.
    _CATS.but(name="cats-vae", seed=5),
    _CATS.but(name="cats-beta", beta_start=45, beta=3, seed=4),
    _CATS.but(name="cats-tc", objective="beta_tcvae", beta_start=45, beta=3, seed=1),
    # In each of the next two pairs the β-VAE has the best of seven seeds and the VAE the median one.
    _THREES.but(name="threes-vae", seed=1),
    _THREES.but(name="threes-beta", beta=7, seed=0),
    *(_THREES.but(name=f"threes-beta-{beta}", beta=beta) for beta in (2, 4, 14, 20, 80)),
    _SPRITES.but(name="sprites-vae", seed=6),
    _SPRITES.but(name="sprites-beta", beta=8, seed=6),
    _SMALL.but(
        name="tumours-vae", data="tumours", hidden=(32, 32), latents=3, steps=500, learning_rate=1e-2, weight_decay=0.1
    ),
    # Of two seeds, the β-VAE has the one that uses all four latents fully, and the VAE the more entangled one.
    _HEARTBEATS.but(name="heartbeats-vae"),
    _HEARTBEATS.but(name="heartbeats-beta", beta_start=30, beta=2, seed=1),
    Recipe(
        name="photos",
        data="photos",
        mirror=True,
        examples=0,
        network="spatial",
        hidden=(24, 48),
        latents=4,
        likelihood="squared",
        beta=0.002,
        steps=7000,
        batch_size=8,
        learning_rate=4e-3,
        weight_decay=0.02,
    ),
    _FACES.but(name="portraits-beta", data="portraits", beta=8),
    _FACES.but(
        name="celeba-beta",
        data="img_align_celeba",
        network="conv",
        hidden=(32, 32, 64, 64),
        latents=32,
        beta=8,
        learning_rate=8e-3,
    ),
]
RECIPES = {recipe.name: recipe for recipe in _ALL}


def named_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise AevizError(f"No recipe is called {name!r}. `aeviz list --recipes` shows them.")
    return RECIPES[name]
