"""`aeviz words`."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer
from tqdm import tqdm

from aeviz import paths
from aeviz.cli.models import print_measures
from aeviz.cli.options import Device
from aeviz.cli.terminal import bar
from aeviz.cli.training import Restart, resumable
from aeviz.files import discard, require_free
from aeviz.store.cards import free_folder, read_card
from aeviz.store.library import require_unused

TOKENS = 160_000  # a novel of 120,000 words


@contextlib.contextmanager
def _stages() -> Iterator[Callable[[str, int, int], None]]:
    """An `on_stage` that draws a bar for each stage."""
    with contextlib.ExitStack() as stack:
        bars: dict[str, tqdm] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                stack.close()
                bars[stage] = stack.enter_context(bar(total=total, initial=done, desc=stage, unit=""))
            bars[stage].update(done - bars[stage].n)

        yield show


def words(
    model: Annotated[str, typer.Argument(help="A causal language model: its name on Hugging Face, or its folder.")],
    text: Annotated[Path, typer.Argument(help="A file of plain text, such as a novel.")],
    layer: Annotated[int | None, typer.Option(help="Counted from 1; by default the middle one.")] = None,
    name: Annotated[str | None, typer.Option(help="The new model's name.")] = None,
    tokens: Annotated[int, typer.Option(min=1024, help="At most so many, from all over the text.")] = TOKENS,
    features: Annotated[int | None, typer.Option(min=2, max=16384, help="By default 2.5 to 5 for each neuron.")] = None,
    k: Annotated[int | None, typer.Option(min=1, help="Features that are active for a token; by default 32.")] = None,
    device: Device = "auto",
    restart: Restart = False,
) -> None:
    """Train a sparse dictionary of a language model's activations. The same command resumes an interrupted run."""
    if name is not None:
        require_unused(name, paths.home())
    require_free(free_folder(name or "dictionary"))

    from aeviz.devices import pick_device
    from aeviz.words.language_model import LanguageModel
    from aeviz.words.run import Run
    from aeviz.words.text import Text

    with resumable(), _stages() as show:
        opened = Text.open(text.expanduser())
        language_model = LanguageModel.load(model, layer, pick_device(device))
        run = Run.of(language_model, opened, name or "dictionary", tokens, features, k)
        part = f" ({run.fraction:.0%} of the text, evenly spread; --tokens takes more)" if run.fraction < 1 else ""
        print(
            f"Layer {language_model.layer} of {language_model.layers}, {run.passages.numel():,} tokens{part}, "
            f"{run.recipe.latents:,} features, k = {run.recipe.k}.",
            file=sys.stderr,
        )
        if restart:
            discard(run.folder)
        elif run.folder.exists():
            print("Resuming the interrupted run. Add --restart to start it again.", file=sys.stderr)
        folder = run.finish(show)
    card = read_card(folder)
    print_measures(card.measures, card.warnings)
    print(f"Trained on {card.device}. Saved in {folder}")
    print(f"To open it, run `aeviz app` and go to http://localhost:8501/words?dictionary={quote(folder.name)}")
