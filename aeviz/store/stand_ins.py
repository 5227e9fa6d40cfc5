"""Codes, examples and weights that take the place of those from which a user's images could be had back."""

from collections.abc import Callable

import safetensors.torch
import torch
from torch import Generator, Tensor

from aeviz.constants import MIN_GROUP
from aeviz.model.autoencoder import Autoencoder, as_float
from aeviz.model.layers import components_of
from aeviz.model.scalings import scaling_for
from aeviz.store.cards import ATLAS, WEIGHTS, Card

IMAGES_PER_AXIS, MIN_FOR_PCA = 10, 50  # principal axes of fewer images come close to spanning them
MEMORIZED, BLENDED = 1000, 4  # a decoder of so few images may draw one from any code, so an example blends several
MASK_GAIN = 2


def _like(codes: Tensor, generator: Generator) -> Tensor:
    """As many draws from a Gaussian fitted to the codes. It is diagonal where a full one would span them."""
    mean, noise = codes.mean(0), torch.randn(codes.shape, generator=generator)
    if len(codes) < IMAGES_PER_AXIS * codes.shape[1]:
        return mean + noise * codes.std(0)
    variances, axes = torch.linalg.eigh(torch.atleast_2d(codes.T.cov()))
    return mean + (noise * variances.clamp(min=0).sqrt()) @ axes.T


def _profiles(card: Card) -> dict[str, list[float]]:
    """Without those of factors. A mean per latent over a few images is nearly a code, so it is pooled over latents."""
    profiles = {name: torch.tensor(values) for name, values in card.profiles.items() if "factor" not in name}
    if card.data.test_images < MIN_GROUP:
        spread = profiles["code_mean"].hypot(profiles["code_sd"])
        profiles |= {"code_mean": 0 * spread, "code_sd": spread, "dead": torch.zeros(0)}
        for name in profiles.keys() & {"code_sd", "kl_per_latent", "rho_hat"}:
            profiles[name] = profiles[name].mean().expand(card.latents)
    return {name: values.tolist() for name, values in profiles.items()}


def _examples(model: Autoencoder, card: Card, codes: Tensor, count: int, generator: Generator) -> Tensor:
    """Some of the codes, decoded as a data set holds them. A decoder that is told the class is told a blend of all."""
    classes = card.recipe.classes
    blended = BLENDED if (card.data.train_images or 0) < MEMORIZED else 1
    z = model.code(codes[torch.randint(len(codes), (count * blended,), generator=generator)])
    rows = torch.cat([z, torch.ones(len(z), classes) / classes], 1)
    drawn = model.in_batches(lambda batch: model.scaling.examples(model.run_decoder(batch)), rows)
    drawn = drawn.unflatten(0, (count, blended))
    is_category = torch.tensor([column in model.kind.categories for column in model.kind.columns] or False)
    return model.scaling.stored(torch.where(is_category, drawn[:, 0], drawn.mean(1)))


def _masked(weights: bytes, inputs: Tensor, generator: Generator) -> bytes:
    """Add noise to the layer of principal components, in directions where her images have no part.

    Its rows then no longer span the images, and give them the same outputs as before.
    """
    state = safetensors.torch.load(weights)
    axes, centred = state["encoder.2.weight"].float(), (inputs - state["encoder.0.mean"]).flatten(1)
    span, noise = torch.linalg.qr(torch.cat([axes, centred]).T).Q, torch.randn(axes.shape, generator=generator)
    noise -= noise @ span @ span.T
    state["encoder.2.weight"] = (axes + MASK_GAIN * axes.norm() / noise.norm() * noise).half().contiguous()
    return safetensors.torch.save(state)


def with_stand_ins(
    load_model: Callable[[], Autoencoder], card: Card, files: dict[str, bytes]
) -> tuple[dict[str, bytes], dict[str, list[float]]]:
    """A model's files without her images, and the profiles for their card."""
    trained_on = card.data.train_images or 0
    generator = Generator().manual_seed(int(card.atlas_sha256[:15], 16))  # repeatable, and known only to the owner
    hers, profiles = safetensors.torch.load(files[ATLAS]), _profiles(card)
    examples, preview = hers.get("examples", torch.zeros(0, *card.shape)), {"stand_ins": torch.ones(1).byte()}
    noise = torch.randn(max(len(hers.get("codes", ())), 100), card.latents, generator=generator)
    codes = torch.tensor(profiles["code_mean"]) + noise * torch.tensor(profiles["code_sd"])
    if "codes" in hers:
        labels = hers.get("labels", torch.full([len(hers["codes"])], -1)).clone()
        for rows in [(labels == label).nonzero()[:, 0] for label in labels.unique()]:
            if len(rows) >= MIN_GROUP:
                codes[rows] = _like(hers["codes"][rows].float(), generator)
            else:
                labels[rows] = -1
        preview["codes"] = codes[: len(labels)].clamp(-65504, 65504).half()
        preview |= {"labels": labels} if "labels" in hers else {}
    if len(examples) and card.recipe.network != "own":
        preview["examples"] = _examples(load_model(), card, codes, len(examples), generator)
    fitted_on = min(trained_on, card.data.test_images - len(examples))  # it was one of the two
    if "pca" in hers and fitted_on >= max(MIN_FOR_PCA, IMAGES_PER_AXIS * card.latents):
        preview["pca"] = hers["pca"]
    components = components_of(card.recipe, card.kind.network_shape(card.shape))
    if WEIGHTS in files and components and trained_on <= components + 1:
        inputs = scaling_for(card.kind)(card.recipe, card.kind).inputs(as_float(examples))
        files = files | {WEIGHTS: _masked(files[WEIGHTS], inputs, generator)}
    return files | {ATLAS: safetensors.torch.save(preview)}, profiles
