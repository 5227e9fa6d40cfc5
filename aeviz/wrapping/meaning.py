"""What a model's numbers mean, settled by experiment. Where none settles it, the error names the argument."""

import contextlib
import copy
import math

import torch
from torch import Tensor

from aeviz.analysis.disentanglement import active
from aeviz.constants import MIN_DIAGNOSED
from aeviz.errors import AevizError, Ambiguous
from aeviz.model.autoencoder import Autoencoder
from aeviz.model.inputs import Ends
from aeviz.model.own_networks import try_network
from aeviz.model.terms import bernoulli_nll
from aeviz.wrapping import outputs
from aeviz.wrapping.adapters import UNIT, Decoder, Encoder
from aeviz.wrapping.parent import FixedNoise, Pass, UpToDecoder

SKIPS = "A picture must follow from its code alone, so skip connections and pooling indices cannot be wrapped."
PLAUSIBLE_BETA = 4  # a VAE of β = 1 whose log σ is read as log σ² looks like one of 4 to 40
IMAGENET: Ends = ((-2.118, -2.036, -1.804), (2.249, 2.429, 2.64))  # 0 and 1 after torchvision's usual Normalize


def _difference(a: Tensor, b: Tensor) -> float:
    """‖a − b‖ / ‖b‖."""
    a, b = a.flatten().to(b), b.flatten()
    return float((a - b).float().norm() / b.float().norm().clamp(min=1e-20)) if a.shape == b.shape else math.inf


def refuse_kept_state(encoder: Encoder, decoder: Decoder, x: Tensor) -> None:
    """One code must give one picture, whatever was encoded in between."""
    z = encoder.parts(x)[0]
    first = decoder.raw(z)
    encoder.raw(x)
    chance, before = (decoder.raw(z) - first).abs().mean(), encoder.copies.attributes()
    try_network("encoder", encoder, (1 - x[:1]).repeat(3, 1, 1, 1))
    after = encoder.copies.attributes()
    kept = [name for name in after if list(map(id, after[name])) != list(map(id, before.get(name, [])))]
    with contextlib.suppress(Exception):  # what it keeps may not even fit
        if not (decoder.raw(z) - first).abs().mean() > 3 * chance + 1e-6:
            return
    where = f" in {', '.join(kept[:5])}" if kept else ""
    raise AevizError(f"The decoder depends on state that the encoder keeps{where}. {SKIPS}")


def _fed(encoder: Encoder, found: Pass) -> Tensor:
    """The decoder's input for each image. A model that draws several codes for one repeats its rows."""
    z = encoder.read(found.encoded).z
    return found.decoder_inputs[0].reshape(len(z), -1, z[0].numel())[:, 0]


def _adopt_spread(encoder: Encoder, code: outputs.Code, drawn: Tensor) -> None:
    """Learn the kind of spread from `drawn`, which is μ + σ. If it is μ, it says nothing."""
    mu, drawn = code.z.flatten(), drawn.flatten()
    if torch.equal(drawn, mu):
        return
    sigmas = {kind: (code.parts(kind)[1].flatten() / 2).exp() for kind in outputs.TO_LOG_VARIANCE}
    errors = {kind: _difference((mu + sigma).nan_to_num() - mu, drawn - mu) for kind, sigma in sigmas.items()}
    if min(errors.values()) > 0.02:
        raise Ambiguous(
            "The model samples with a σ that follows from the encoder's second output in no usual way. Give a "
            'function that returns (mu, sigma), and pass spread="sigma".'
        )
    encoder.conventions = encoder.conventions.but(spread=min(errors, key=errors.__getitem__))


def has_step_between(whole: UpToDecoder, encoder: Encoder, x: Tensor) -> bool:
    """Whether the parent changes the code before decoding it. If not, how it samples says what the spread is."""
    for given in (encoder.prepared(x), encoder.prepared(x).reshape(len(x), -1, *x.shape[2:])):
        with contextlib.suppress(Exception):  # its forward may take anything
            clean, again, noisy = whole.trace(given, 0), whole.trace(given, 0), whole.trace(given, 1)
            code, z = encoder.read(clean.encoded), _fed(encoder, clean)
            break
    else:
        return False
    name = type(whole.parent).__name__
    if len(clean.decoder_inputs) > 1:
        raise AevizError(f"{name} gives its decoder more than the code. {SKIPS}")
    if _difference(code.z, z) < 1e-4:
        if code.spread is not None and not encoder.conventions.spread:
            whole.parent.training = torch.equal(z, _fed(encoder, noisy))  # some sample only while they train
            with contextlib.suppress(RuntimeError, LookupError, TypeError):
                noisy = whole.trace(given, 1)
            _adopt_spread(encoder, encoder.read(noisy.encoded), _fed(encoder, noisy))
        return False
    if _difference(z, _fed(encoder, again)) < 1e-4 and _difference(given, clean.x) < 1e-4:
        return True
    if (_fed(encoder, noisy).norm(dim=1) - 1).abs().max() < 1e-3:  # a draw on the sphere, around μ / ‖μ‖
        encoder.conventions = encoder.conventions.but(on_sphere=True)
        return False
    raise Ambiguous(f"{name} changes the code before it decodes it. As encoder=, give a function that does so too.")


def learn_spread_from_draw(encoder: Encoder, x: Tensor) -> None:
    """An encoder that returns a draw z beside μ and the spread shows what the spread is."""
    with FixedNoise(1):
        output = encoder.raw(x)
        three, code = outputs.alike(output), encoder.read(output)
        if len(three) == 3 and code.spread is not None and not code.kind and not encoder.conventions.spread:
            (place,) = {0, 1, 2} - set(encoder.places)
            if torch.equal(three[place], outputs.alike(encoder.raw(x))[place]):  # or else its noise is not torch's
                _adopt_spread(encoder, code, three[place])


def _looks_like_log_sigma(model: Autoencoder, x: Tensor, mu: Tensor, sigma: Tensor) -> bool:
    """Whether σ, as it was read, is far too wide for a trained VAE, as the root of the true σ would be.

    Training leaves E μ² + σ² near 1, and the distortion that the noise adds near β Σ (1 − σ²) / 2.
    """
    used = active(mu) & (sigma.mean(0) < 0.9)
    if len(x) < MIN_DIAGNOSED or not used.any():
        return False
    as_read, if_log_sigma = ((mu.square() + each.square()).mean(0)[used].log().mean() for each in (sigma, sigma**2))
    if as_read < if_log_sigma.abs():
        return False
    drawn = mu + sigma * torch.randn(mu.shape, generator=torch.Generator().manual_seed(0))
    noisy, clean = (model.in_batches(lambda z, x: bernoulli_nll(model.logits(z), x), z, x) for z in (drawn, mu))
    return bool((noisy - clean).sum() > PLAUSIBLE_BETA * (1 - sigma.square()).clamp(min=0).sum() / 2)


def _tied_fraction(values: Tensor) -> float:
    """Of the values (N, D), those that another in their column equals."""
    return float((values.sort(0).values.diff(dim=0) <= 1e-5 * values.std(0, False)).float().mean())


def question_pair(model: Autoencoder, x: Tensor, first: Tensor, second: Tensor) -> None:
    """The two unnamed outputs (N, D) for `x` are μ and log σ², unless their values speak against that."""
    fewer_ties, more_ties = sorted(map(_tied_fraction, (first, second)))
    is_one_quantized = fewer_ties < 0.02 and 0.25 < more_ties < 1  # a constant is a fixed σ
    if is_one_quantized or (first - second).square().mean() < 0.5 * first.var(0, False).mean():
        raise Ambiguous(
            "The encoder's outputs look like a code before and after quantizing. Pass the position of the one that the "
            'decoder takes, such as code=0. If they are μ and a spread, pass its kind, as spread="log_variance".'
        )
    is_untrained = len(x) > 1 and not active(first).any() and second.max() < 0.25  # its σ would be near 1, not 0
    if second.min() >= 0 and second.any() and not is_untrained:
        raise Ambiguous(
            "The encoder's second output is never negative, so it may be σ or σ² rather than log σ². "
            'Pass spread="sigma", "variance" or "log_variance".'
        )
    if _looks_like_log_sigma(model, x, first, (second / 2).exp()):
        raise Ambiguous(
            "The codes fit the prior and the images far better if the encoder's second output is log σ rather than "
            'log σ². Pass spread="log_sigma" or "log_variance".'
        )


def best_ranges(model: Autoencoder, encoder: Encoder, decoder: Decoder, x: Tensor) -> tuple[float, str]:
    """Among the usual ranges of input and output, the least pixel error, and the arguments that give it."""
    mean, sd, given = float(x.mean()), float(x.std()) or 1, encoder.conventions
    standard = round(-mean / sd, 3), round((1 - mean) / sd, 3)
    inputs: list[Ends] = [given.pixel_range, UNIT, (-1, 1), (-0.5, 0.5), (0, 255), standard]
    if (encoder.channels or x.shape[1]) == 3:
        inputs.append(IMAGENET)
    encoder, decoder, tried = copy.copy(encoder), copy.copy(decoder), []
    for ends in inputs:
        encoder.conventions = fed = given.but(pixel_range=ends, output="pixels")
        try:
            raw = model.in_batches(lambda batch: decoder.raw(encoder.parts(batch)[0]), x)
        except Exception:  # the user's code may insist on its own range
            continue
        for each in [*(fed.but(output_range=out) for out in (ends, UNIT, (-1, 1))), fed.but(output="logits")]:
            decoder.conventions = each
            missed = (decoder.pixels(raw).clamp(0, 1) - x).square().mean()
            tried.append((float(missed.nan_to_num(torch.inf)), each))
    least = min(error for error, _ in tried)
    error, best = next(each for each in tried if each[0] <= 1.05 * least)  # the plainest that is about as good
    arguments = [f"pixel_range={best.pixel_range}"] if best.pixel_range != given.pixel_range else []
    if best.output != given.output:
        arguments.append(f'output="{best.output}"')
    if best.output == "pixels" and (best.output_range != best.pixel_range or given.output_range != given.pixel_range):
        arguments.append(f"output_range={best.output_range}")
    return error, ", ".join(arguments)
