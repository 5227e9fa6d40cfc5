"""The static site: the light pages, with files in place of routes."""

import json
import os
from pathlib import Path

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.files import require_free, write_folder
from aeviz.store.cards import find_model, read_card
from aeviz.ui.lecture.course import Course, load_course
from aeviz.ui.lecture.formulas import formulas_file
from aeviz.ui.lecture.slides import Scene, Slide
from aeviz.ui.lecture.static_page import light_page
from aeviz.ui.server import assets, catalog, explore_routes, projections


def _chosen(models: list[str], course: Course) -> list[catalog.Item]:
    """The named models or else the shipped ones, and those that the course's links name."""
    shipped = [item.name for item in catalog.items().values() if item.is_shipped and item.in_browser]
    wanted = [find_model(model).resolve() for model in [*(models or shipped), *course.models]]
    folders = {folder.name: folder for folder in wanted}
    if len(folders) < len(set(wanted)):
        raise AevizError("Two of these models have the same name. Rename one of the folders.")
    chosen = [catalog.Item(name, read_card(folder), folder) for name, folder in folders.items()]
    for item in chosen:
        if not item.in_browser:
            raise AevizError(
                f"{item.name} needs a server: a browser runs dense models of up to "
                f"{catalog.MAX_BROWSER_PARAMETERS:,} parameters."
            )
    return chosen


def _model_files(item: catalog.Item, scenes: set[str]) -> dict[str, bytes]:
    atlas, summary = item.file(item.card.atlas_sha256) or b"", item.summary
    files = {
        f"profiles/{item.name}.json": json.dumps(item.card.profiles).encode(),
        f"files/{item.card.weights_sha256}": item.file(item.card.weights_sha256) or b"",
        f"files/{item.card.atlas_sha256}": atlas,
    }
    if "draw" in summary["can"]:
        files[f"stages/{summary['source']}.json"] = assets.stage_file(summary["source"])
    if "codes" in scenes:
        route, stored = f"api/models/{item.name}/projections", projections.stored_at(item.card.atlas_sha256)
        files[f"{route}/pca"] = projections.projected(atlas, "pca")
        files[f"{route}/tsne"] = stored.read_bytes() if stored.exists() else projections.projected(atlas, "tsne")
    return files


def export_site(folder: Path, models: list[str], course: str | os.PathLike[str] | None = None) -> tuple[str, ...]:
    """Write the site into a new folder and return its pages. All its links are relative, so any sub-path serves.

    It has the scenes that work with its models. With `models`, a page must show one of them or be the course's own.
    """
    require_free(folder)
    whole = load_course(course)
    for slide in whole.slides.values():
        if slide.error:
            raise AevizError(slide.error)
    chosen = _chosen(models, whole)
    has_explore = any(slide.source == "explore" for slide in whole.slides.values())
    explored = {path: file for item in chosen if has_explore for path, file in explore_routes.site_files(item).items()}
    fitted = {scene for item in chosen for scene in whole.scenes_for(item.summary)}

    def works(slide: Slide, scene: Scene) -> bool:
        if slide.source == "explore":
            return bool(explored)
        if any(each.key == scene.key for each in whole.model_scenes):
            return scene.key in fitted
        goes_with_a_model = any(each.key in fitted for each in slide.scenes) or not models or course is not None
        return not scene.needs_server and goes_with_a_model

    site = whole.keeping(works)
    if not site.chapters:
        raise AevizError("No page of this course works without a server and with these models.")
    files = {
        "catalog.json": json.dumps(catalog.described(chosen, site, None)).encode(),
        "digits.bin": assets.digits_file(),
    }
    files |= explored
    scenes = {scene.key for slide in site.slides.values() for scene in slide.scenes}
    for item in chosen:
        files |= _model_files(item, scenes.intersection(site.scenes_for(item.summary)))
    for study in paths.STUDIES.glob("*.json"):
        files[f"studies/{study.name}"] = study.read_bytes()
    for source in filter(Path.is_file, assets.WIDGETS.rglob("*")):
        files[f"widgets/{source.relative_to(assets.WIDGETS).as_posix()}"] = source.read_bytes()
    for page, slide in site.slides.items():
        files[f"formulas/{page}.json"] = formulas_file(slide.formulas)
        files[f"{page}.html"] = light_page(site.page_data(page))
    files["index.html"] = files[f"{site.first}.html"]
    credits = sorted({item.card.data.credit for item in chosen} | {"MNIST: LeCun, Cortes and Burges, CC BY-SA 3.0"})
    files["CREDITS.txt"] = "\n".join(["aeviz: MIT licence", *filter(None, credits), ""]).encode()
    write_folder(folder, files)
    return tuple(site.slides)
