"""The static site: the light pages, with files in place of routes."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.files import require_free, write_folder
from aeviz.store.cards import find_model
from aeviz.store.public import what_goes_out
from aeviz.ui.features.models.catalog import Catalog, catalog_json, public_entry, saved_entry
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.features.models.projections import projected, shipped_tsne
from aeviz.ui.features.pages import assets
from aeviz.ui.features.words import routes as words
from aeviz.ui.hosts.static.explore import can_explore, explore_files
from aeviz.ui.lecture.formulas import formulas_file
from aeviz.ui.lecture.slides import WIDGETS, Scene, Slide
from aeviz.ui.lecture.static_page import light_page
from aeviz.ui.server.settings import Settings
from aeviz.ui.server.state import Server


def _chosen(server: Server, models: list[str], pictures: bool) -> list[ModelEntry]:
    """The named models or else the shipped ones, and those that the course's links name, in their public form."""
    shipped, linked = server.state(Catalog).shipped, server.course().models
    names = [*(models or [name for name, entry in shipped.items() if entry.in_browser]), *linked]
    chosen: dict[str, ModelEntry] = {}
    for folder in dict.fromkeys(find_model(name).resolve() for name in names):
        entry = saved_entry(server, folder)
        if not entry.in_browser:
            why = "has networks of your own" if entry.card.recipe.network == "own" else "is too large for a browser"
            raise AevizError(f"{entry.name} needs a server: it {why}. docs/limits.md says what a browser runs.")
        public = public_entry(entry, pictures)
        public = replace(public, name=entry.name) if entry.name in linked else public
        if chosen.setdefault(public.name, public) is not public:
            raise AevizError(f"Two of these models would be called {public.name}. Rename one of them.")
    return list(chosen.values())


def _model_files(entry: ModelEntry, scenes: set[str]) -> dict[str, bytes]:
    card, summary = entry.card, entry.summary
    files = {f"files/{sha256}": entry.browser_file(sha256) for sha256 in (card.weights_sha256, card.atlas_sha256)}
    files[f"profiles/{entry.name}.json"] = json.dumps(card.profiles).encode()
    if "draw" in summary["can"]:
        files[f"stages/{summary['source']}.json"] = assets.stage_file(summary["source"])
    if "codes" in scenes:
        route, stored = f"api/models/{entry.name}/projections", shipped_tsne(card)
        files[f"{route}/pca"] = projected(entry.preview_codes(), "pca")
        files[f"{route}/tsne"] = stored.read_bytes() if stored.exists() else projected(entry.preview_codes(), "tsne")
    return files


class Site(NamedTuple):
    """What was written."""

    pages: tuple[str, ...]
    own_models: dict[str, str]  # for each model of the user's own data, what of it went out


def export_site(
    folder: Path, models: list[str], course: str | os.PathLike[str] | None = None, pictures: bool = False
) -> Site:
    """Write the site into a new folder. All its links are relative, so any sub-path serves.

    It has the scenes that work with its models. With `models`, a page must show one of them or be the course's own.
    """
    require_free(folder)
    server = Server(Settings(course=Path(course) if course else None, is_private=True))
    whole = server.course()
    for slide in whole.slides.values():
        if slide.error:
            raise AevizError(slide.error)
    chosen = _chosen(server, models, pictures)
    has_explore = any(slide.source == "explore" for slide in whole.slides.values())
    explored = explore_files(chosen) if has_explore else {}
    fitted = {scene for entry in chosen for scene in whole.scenes_for(entry.summary)}

    def works(slide: Slide, scene: Scene) -> bool:
        if "stored" in scene.given:
            return can_explore(scene, chosen)
        if any(each.key == scene.key for each in whole.model_scenes):
            return scene.key in fitted
        if scene.widget in words.WIDGETS:  # they show no model
            return not models or course is not None
        goes_with_a_model = any(each.key in fitted for each in slide.scenes) or not models or course is not None
        return not scene.needs_server and goes_with_a_model

    site = whole.keeping(works)
    if not site.chapters:
        raise AevizError("No page of this course works without a server and with these models.")
    files = {
        "catalog.json": json.dumps(catalog_json(server, chosen, None)).encode(),
        "digits.bin": assets.digits_file(),
    }
    files |= explored
    scenes = {scene.key for slide in site.slides.values() for scene in slide.scenes}
    for entry in chosen:
        files |= _model_files(entry, scenes.intersection(site.scenes_for(entry.summary)))
    if any(scene.widget in words.WIDGETS for slide in site.slides.values() for scene in slide.scenes):
        files |= words.static_files()
    for study in paths.STUDIES.glob("*.json"):
        files[f"studies/{study.name}"] = study.read_bytes()
    for source in filter(Path.is_file, WIDGETS.rglob("*")):
        files[f"widgets/{source.relative_to(WIDGETS).as_posix()}"] = source.read_bytes()
    for page, slide in site.slides.items():
        files[f"formulas/{page}.json"] = formulas_file(slide.formulas)
        files[f"{page}.html"] = light_page(site.page_data(page))
    files["index.html"] = files[f"{site.first}.html"]
    credits = sorted({entry.card.data.credit for entry in chosen} | {"MNIST: LeCun, Cortes and Burges, CC BY-SA 3.0"})
    credits += [words.CREDIT] if words.SHIPPED in files else []
    files["CREDITS.txt"] = "\n".join(["aeviz: MIT licence", *filter(None, credits), ""]).encode()
    write_folder(folder, files)
    own = {entry.name: what_goes_out(entry.original.card, pictures) for entry in chosen if entry.original}
    return Site(tuple(site.slides), own)
