"""What changes during a run, as functions of the fraction `done` of it that has passed."""

from aeviz.recipes.schema import Recipe

WARM_UP, DECAY = 0.03, 0.7  # fractions of the run during which the learning rate rises, and falls to 0
BETA_RAMP, K_RAMP = 0.8, 0.5  # fractions of the run after which β and k have reached their final values


def learning_rate_factor(done: float) -> float:
    """The fraction of the full learning rate that is in force."""
    return min(done / WARM_UP, 1.0, (1 - done) / DECAY)


def scheduled_beta(recipe: Recipe, done: float) -> float:
    """β moves geometrically from `beta_start` to `beta`."""
    if recipe.beta_start is None:
        return recipe.beta
    return float(recipe.beta_start * (recipe.beta / recipe.beta_start) ** min(done / BETA_RAMP, 1.0))


def scheduled_k(recipe: Recipe, done: float) -> int | None:
    """k falls linearly from `k_start`, so that every unit gets trained before few may fire."""
    if recipe.k is None or recipe.k_start is None:
        return recipe.k
    return round(recipe.k_start + (recipe.k - recipe.k_start) * min(done / K_RAMP, 1.0))


def scheduled_samples(recipe: Recipe, done: float) -> int:
    """Importance samples grow from 2 to `samples`, slowly at first: they cost time, and help most at the end."""
    first = min(2, recipe.samples)  # with 1, latents are switched off that more samples would have used
    return round(first * (recipe.samples / first) ** (done**1.5))
