"""Which models a visit may open. Listing them needs no torch."""

import contextlib
import functools
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from aeviz import constants, paths
from aeviz.errors import AevizError
from aeviz.store.cards import ATLAS, CARD, folders_in, names_of, read_card
from aeviz.store.library import is_shared
from aeviz.store.public import is_private, public_folder, public_form, public_name
from aeviz.ui.features.models.entry import LiveModel, ModelEntry
from aeviz.ui.server.state import Server
from aeviz.ui.server.tasks import Where
from aeviz.ui.server.visit import Refused, Visit

BYTES_PER_CARD_BYTE = 10  # in memory, roughly


def saved_entry(server: Server, folder: Path) -> ModelEntry:
    """The model in a folder."""
    status = (folder / CARD).stat()
    return server.cache.get_or_make(
        ("model entry", folder, status.st_mtime_ns),
        lambda: ModelEntry(server, folder.name, read_card(folder), folder, status.st_mtime_ns),
        lambda _: BYTES_PER_CARD_BYTE * status.st_size,
    )


def public_entry(entry: ModelEntry, pictures: bool = False) -> ModelEntry:
    """The form in which others get a model: without the owner's images, file names or paths. It may take seconds."""
    if not is_private(entry.card):
        return entry
    if live := entry.live:
        card, files = public_form(entry.card, {ATLAS: live.preview_codes}, entry.model)
        name = public_name(entry.name, entry.card)
        return ModelEntry(entry.server, name, card, live=replace(live, preview_codes=files[ATLAS]), original=entry)
    assert entry.folder
    return replace(saved_entry(entry.server, public_folder(entry.folder, pictures)), original=entry)


class Catalog:
    """The models of one server."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self.shown: list[ModelEntry] = []  # what `aeviz.show` was given; pages open on it

    def show(self, models: Iterable[LiveModel]) -> None:
        self.shown = [ModelEntry(self._server, live.name, live.card, live=live) for live in models]

    @functools.cached_property
    def shipped(self) -> dict[str, ModelEntry]:
        return {entry.name: entry for entry in self._saved_in(paths.SHIPPED)}

    def own(self, user_dir: Path | None) -> list[ModelEntry]:
        return self._saved_in(user_dir / "models") if user_dir else []

    def shared(self) -> list[ModelEntry]:
        """The host's models that visitors may open. To show a model in a room is to share it."""
        settings = self._server.settings
        own = tuple(self.own(settings.home))
        marks = frozenset(os.listdir(folder)) if (folder := settings.home / "shared").is_dir() else None
        saved = self._server.cache.get_or_make(
            ("shared", own, marks), lambda: [entry for entry in own if entry.folder and is_shared(entry.folder)]
        )
        return self.shown + saved if settings.in_room else saved

    def _saved_in(self, root: Path) -> list[ModelEntry]:
        """A damaged card must not close the app. The Models page and `aeviz list` name it."""
        found = []
        for folder in folders_in(root):
            with contextlib.suppress(AevizError, OSError):
                found.append(saved_entry(self._server, folder))
        return found


def _for_visitors(entry: ModelEntry) -> list[ModelEntry]:
    """Its public form, unless it cannot have one."""
    try:
        return [public_entry(entry)]
    except AevizError:
        return []


def _called(name: str, entry: ModelEntry) -> ModelEntry:
    return entry if name == entry.name else replace(entry, name=name)


def _by_name(visit: Visit, from_host: list[ModelEntry]) -> dict[str, ModelEntry]:
    """Those that are shown come first, then the shipped, her own, and those that the host shares."""
    catalog = visit.server.state(Catalog)
    found = {entry.name: entry for entry in (catalog.shown if visit.is_host else from_host) if entry.live}
    shipped, own = catalog.shipped, catalog.own(visit.user_dir)
    saved = {entry.name: entry for entry in [*shipped.values(), *own]}
    if len(saved) < len(shipped) + len(own):  # some are namesakes
        in_folder = {entry.folder: entry for entry in [*shipped.values(), *own] if entry.folder}
        folders = list(in_folder)
        named = names_of(folders[: len(shipped)], folders[len(shipped) :])
        saved = {name: _called(name, in_folder[folder]) for name, folder in named.items()}
    for name, entry in saved.items():
        found.setdefault(name, entry)
    for entry in from_host:
        if not entry.live:
            name = entry.name
            while name in found:
                name += " (host)"
            found[name] = _called(name, entry)
    return found


async def visible(visit: Visit) -> dict[str, ModelEntry]:
    """The models that this visit may open, by name."""
    from_host = []
    for entry in [] if visit.is_host else visit.server.state(Catalog).shared():
        from_host += await visit.cached(("public", entry), functools.partial(_for_visitors, entry), Where.THREAD)
    return _by_name(visit, from_host)


def visible_now(visit: Visit) -> dict[str, ModelEntry]:
    """`visible`, for a thread that may wait."""
    from_host = []
    for entry in [] if visit.is_host else visit.server.state(Catalog).shared():
        from_host += visit.server.cache.get_or_make(("public", entry), functools.partial(_for_visitors, entry))
    return _by_name(visit, from_host)


async def find_entry(visit: Visit, name: str | None = None) -> ModelEntry:
    """The model of this name, by default the route's. Only a name on her list finds one; a path never does."""
    entry = (await visible(visit)).get(visit.path_params["model"] if name is None else name)
    if entry is None:
        raise Refused(404, "There is no such model.")
    return entry


def catalog_json(server: Server, entries: Sequence[ModelEntry], rights: dict[str, Any] | None) -> dict[str, Any]:
    """The content of catalog.json. The static site has no `rights`."""
    course = server.course()
    return {
        "models": [entry.summary | {"fits": course.scenes_for(entry.summary)} for entry in entries],
        "featured": [entry.name for entry in entries if entry.live],
        "needs": {
            scene.key: ["image"] * (not scene.any_kind) + [need for need in scene.needs if isinstance(need, str)]
            for scene in course.model_scenes
        },
        "limits": {name: value for name, value in vars(constants).items() if name.isupper()},
        "server": rights,
    }
