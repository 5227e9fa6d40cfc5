"""The models that the app serves, described for the browser. Listing them needs no torch."""

import contextlib
import functools
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.files import write_file
from aeviz.store.cards import ATLAS, CARD, WEIGHTS, Card, folders_in, read_card, read_checked
from aeviz.ui.lecture.course import Course
from aeviz.ui.server.summaries import limits, summary_of

if TYPE_CHECKING:
    from torch import Tensor

    from aeviz.datasets import Data
    from aeviz.model.autoencoder import Autoencoder

MAX_BROWSER_PARAMETERS = 4_000_000

_loading = threading.Lock()


@dataclass(frozen=True, eq=False)
class Item:
    """A model in the catalog: a folder, or a live model with its atlas."""

    name: str
    card: Card
    folder: Path | None = None
    live: "tuple[Autoencoder, bytes] | None" = None
    data: "Data | None" = None  # the images that a live model is shown on
    selection: list[int] = field(default_factory=list)  # the rows of `data` that were last lassoed

    @property
    def is_shipped(self) -> bool:
        return self.folder is not None and self.folder.parent == paths.SHIPPED

    @property
    def is_hosts(self) -> bool:
        return self.folder is not None and self.folder.parent == paths.user_models()

    @property
    def _mark(self) -> Path:
        """It goes by the weights, so that it follows a renamed model and not a new one of the old name."""
        return paths.home() / "shared" / self.card.weights_sha256

    @property
    def shared(self) -> bool:
        """Whether it is the host's, and she lets visitors open it."""
        return self.is_hosts and self._mark.exists()

    def share(self, shared: bool) -> None:
        """Let visitors open one of the host's models, from now on, or no longer."""
        if shared:
            write_file(self._mark, b"")
        else:
            self._mark.unlink(missing_ok=True)

    @property
    def in_browser(self) -> bool:
        """Whether the browser runs it. Any other model is run by the server, on its device."""
        small = self.card.parameters <= MAX_BROWSER_PARAMETERS
        return self.folder is not None and self.card.recipe.network == "dense" and small

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        """Its line in the catalog. A saved model whose networks are the user's code is listed, but cannot be run."""
        runs = self.live is not None or self.card.recipe.network != "own"
        return summary_of(self.name, self.card, shipped=self.is_shipped, in_browser=self.in_browser, runs=runs)

    def file(self, sha256: str) -> bytes | None:
        """Its atlas, or the weights that the browser runs, if one of them has this hash."""
        if sha256 not in (self.summary["weights"], self.summary["atlas"]):
            return None
        if self.live:
            return self.live[1]
        assert self.folder
        return read_checked(self.folder / (ATLAS if sha256 == self.card.atlas_sha256 else WEIGHTS), sha256)

    def model(self) -> "Autoencoder":
        """The model on the server's device. Requests share it and never change it."""
        if self.live:
            return self.live[0]
        from aeviz.devices import pick_device, using

        with using(pick_device()), _loading:
            return _loaded(self)

    def samples(self, count: int) -> "Tensor":
        """Draws from a VAE's prior, decoded. For a model with no prior, stored test images rebuilt."""
        import safetensors.torch
        import torch

        model = self.model()
        if model.variational:
            z = torch.randn(count, model.latents, generator=torch.Generator().manual_seed(0))
            return model.decode(z, torch.arange(count) % model.recipe.classes if model.can("classify") else None)
        atlas = safetensors.torch.load(self.file(self.card.atlas_sha256) or b"")
        if "examples" in atlas:
            return model.reconstruct(atlas["examples"][:count])
        return model.decode(atlas.get("codes", torch.eye(count, model.latents))[:count])


featured: list[Item] = []  # what `aeviz.show` was given; pages open on it


@functools.lru_cache(maxsize=8)
def _loaded(item: Item) -> "Autoencoder":
    from aeviz.store.checkpoints import load

    assert item.folder
    return load(item.folder)


@functools.lru_cache(maxsize=1024)
def _item(folder: Path, _version: int) -> Item:
    return Item(folder.name, read_card(folder), folder)


def described(
    models: Iterable[Item], course: Course, server: dict[str, Any] | None, shown: Sequence[str] = ()
) -> dict[str, Any]:
    """The content of catalog.json. Pages open on the models that are `shown`."""
    summaries = [item.summary | {"fits": course.scenes_for(item.summary)} for item in models]
    return {"models": summaries, "featured": shown, "limits": limits(), "server": server}


def _in(home: Path) -> list[Item]:
    """The models in a folder. A damaged one must not close the app; `aeviz list` names it."""
    found = []
    for folder in folders_in(home):
        with contextlib.suppress(AevizError, OSError):
            found.append(_item(folder, (folder / CARD).stat().st_mtime_ns))
    return found


_shipped = functools.cache(lambda: _in(paths.SHIPPED))
_as_hosts = functools.lru_cache(maxsize=64)(lambda item: replace(item, name=f"{item.name} (host)"))


class Visitor(NamedTuple):
    """Someone other than the host, with her own folder if she has one."""

    corner: Path | None


def items(shown: Sequence[Item] = (), visitor: Visitor | None = None) -> dict[str, Item]:
    """The models by name: those shown, the shipped, and the host's; for a visitor, her own and the shared ones."""
    own = _in(paths.user_models())
    if visitor:
        shared, own = [item for item in own if item.shared], _in(visitor.corner / "models") if visitor.corner else []
        own += [_as_hosts(item) if any(item.name == each.name for each in own) else item for item in shared]
    found: dict[str, Item] = {}
    for item in [*shown, *_shipped(), *own]:
        found.setdefault(item.name, item)
    return found
