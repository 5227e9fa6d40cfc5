"""The static site: the app's own widgets, with files in place of routes."""

import json
from pathlib import Path

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.files import require_free, write_folder
from aeviz.store.cards import find_model, read_card
from aeviz.ui.course import load_course
from aeviz.ui.formulas import formulas_file
from aeviz.ui.light import light_page
from aeviz.ui.server import assets, catalog

PAGES = ("home", "reconstruct", "denoise", "manifold", "traverse", "compare")


def _chosen(models: list[str]) -> list[catalog.Item]:
    """The named models, or every shipped one that an exported page can show."""
    if not models:
        return [item for item in catalog.items().values() if item.is_shipped and "slide" in item.summary["can"]]
    folders = {folder.name: folder for folder in (find_model(model).resolve() for model in models)}
    if len(folders) < len({find_model(model).resolve() for model in models}):
        raise AevizError("Two of these models have the same name. Rename one of the folders.")
    chosen = [catalog.Item(name, read_card(folder), folder) for name, folder in folders.items()]
    for item in chosen:
        if not item.in_browser:
            raise AevizError(
                f"{item.name} needs a server: a browser runs dense models of up to "
                f"{catalog.MOST_BROWSER_PARAMETERS:,} parameters."
            )
    return chosen


def export_site(folder: Path, models: list[str]) -> tuple[str, ...]:
    """Write the site into a new folder and return its pages. All its links are relative, so any sub-path serves."""
    require_free(folder)
    chosen = _chosen(models)
    files = {"catalog.json": json.dumps(catalog.described(chosen, None)).encode(), "digits.bin": assets.digits_file()}
    for item in chosen:
        files[f"profiles/{item.name}.json"] = json.dumps(item.card.profiles).encode()
        for sha256 in (item.card.weights_sha256, item.card.atlas_sha256):
            files[f"files/{sha256}"] = item.file(sha256) or b""
        if "draw" in item.summary["can"]:
            files[f"stages/{item.summary['source']}.json"] = assets.stage_file(item.summary["source"])
    for study in paths.STUDIES.glob("*.json"):
        files[f"studies/{study.name}"] = study.read_bytes()
    for source in filter(Path.is_file, assets.WIDGETS.rglob("*")):
        files[f"widgets/{source.relative_to(assets.WIDGETS).as_posix()}"] = source.read_bytes()
    course = load_course().keeping(lambda slide, _: slide.page in PAGES)
    for slide in course.slides.values():
        files[f"formulas/{slide.page}.json"] = formulas_file(slide.formulas)
        name = "index" if slide.page == "home" else slide.page
        files[f"{name}.html"] = light_page(course.page_data(slide.page))
    credits = sorted({item.card.data.credit for item in chosen} | {"MNIST: LeCun, Cortes and Burges, CC BY-SA 3.0"})
    files["CREDITS.txt"] = "\n".join(["aeviz: MIT licence", *filter(None, credits), ""]).encode()
    write_folder(folder, files)
    return PAGES
