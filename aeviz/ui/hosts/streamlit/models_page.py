"""What a user can do with her own models and uploads on the Models page. A visitor reaches only her own.

Names and messages go through `st.text`, which shows them as they are, where Markdown would interpret them.
"""

import contextlib
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import streamlit as st

from aeviz.errors import AevizError
from aeviz.store import library
from aeviz.store.cards import Card, cards_in, model_id
from aeviz.store.library import Entry
from aeviz.store.public import is_private, public_name, what_goes_out
from aeviz.store.uploads import uploads
from aeviz.ui.features.models.entry import ModelEntry
from aeviz.ui.features.training.runs import Runs
from aeviz.ui.hosts.streamlit import kit
from aeviz.ui.hosts.streamlit.running import current_visit, running_app

SHOWN, TOLD, IN_DIALOG = "library.shown", "library.told", "library.in_dialog"  # keys of the session's state
SECONDS_BETWEEN_POLLS = 2


def pick_own_first(otherwise: str) -> ModelEntry:
    """A list of models with the visitor's own first, newest on top. It opens on the one that she last changed."""
    models = kit.models()
    names = sorted(models, key=lambda name: _place_in_list(models[name]))
    first = otherwise if models[names[0]].is_shipped else names[0]
    wanted = [name for name in (st.session_state.get(SHOWN), first, names[0]) if name in models]
    return models[st.selectbox("Model", names, names.index(wanted[0]))]


def _place_in_list(model: ModelEntry) -> tuple[bool, bool, int]:
    return not model.live, model.is_shipped, 0 if model.is_shipped else -model.version


@contextlib.contextmanager
def _reporting_errors() -> Iterator[None]:
    try:
        yield
    except AevizError as error:
        st.text(str(error))


def _done(told: str, shown: str | None = None, undo: str | None = None) -> None:
    """Draw the page afresh with this report, on the model `shown`, and offer to restore the key `undo`."""
    st.session_state.update({TOLD: (told, undo), SHOWN: shown})
    st.rerun()


@st.dialog("Rename", on_dismiss="rerun")
def _rename(entry: Entry, key: str, home: Path) -> None:
    with st.form("rename", border=False), _reporting_errors():
        new_name = st.text_input("New name", entry.name).strip()
        if st.form_submit_button("Save the name", type="primary"):
            library.rename(key, new_name, home)
            _done(f"{entry.name} is now {new_name}.", new_name if entry.kind == "models" else None)


@st.dialog("Remove", on_dismiss="rerun")
def _remove(entry: Entry, key: str, home: Path) -> None:
    st.text(f"Remove {entry.name}? You can restore it for {library.DAYS_RESTORABLE} days.")
    st.text(library.removal_warning(entry, home))
    row = st.container(horizontal=True)
    if row.button("Yes, remove it", type="primary"):
        with _reporting_errors():
            library.remove(key, home)
            _done(f"Removed {entry.name}.", undo=key)
    if row.button("Keep it"):
        st.rerun()


def _restore(key: str, home: Path) -> None:
    with _reporting_errors():
        name = library.restore(key, home)
        _done(f"Restored {name}.", name if key.startswith("model:") else None)


def _actions(entry: Entry, home: Path | None, download: tuple[Callable[[], bytes], str] | None) -> None:
    """Download, given the content and the file's name, and Rename and Remove if the entry is in `home`."""
    row, key = st.container(horizontal=True), entry.key
    if download:
        row.download_button("Download", *download, key=f"download {key}", on_click="ignore")
    for label, dialog in [("Rename", _rename), ("Remove", _remove)]:
        if home and row.button(label, key=f"{label} {key}"):
            st.session_state[IN_DIALOG] = True
            dialog(entry, key, home)


def _model_actions(entry: Entry, card: Card, home: Path | None) -> None:
    """Say what is damaged and what a download would hold, and offer it if it can be made."""
    pictures = is_private(card) and st.checkbox("Include my pictures in the download", key=f"pictures {entry.key}")
    download = None
    with _reporting_errors():
        if damage := library.damage_of(entry.folder, with_names=False):
            raise AevizError(damage)
        st.text(what_goes_out(card, pictures))
        if damage := library.damage_of(entry.folder):
            st.text(f"{damage} The download has no names.")
        download = partial(library.model_archive, entry.folder, pictures), f"{public_name(entry.name, card)}.zip"
    _actions(entry, home, download)


def _choose(label: str, entries: list[Entry], describe: Callable[[Entry], str]) -> Entry:
    by_key = {entry.key: entry for entry in entries}
    return by_key[st.selectbox(label, list(by_key), format_func=lambda key: describe(by_key[key]))]


def _rest_of_library(home: Path, is_host: bool) -> None:
    entries, readable = library.entries(home), cards_in(home / "models")
    for entry in entries:
        if entry.kind == "models" and entry.folder not in readable:
            st.text(f"The model {entry.name} cannot be opened. {library.damage_of(entry.folder)}")
            _actions(entry, home, None)
    if files := {upload.key: upload.path for upload in uploads(home)}:
        with st.expander("Your uploads"):
            entry = _choose("Upload", [each for each in entries if each.key in files], lambda each: each.name)
            _actions(entry, home, (files[entry.key].read_bytes, files[entry.key].name))
    if is_host:
        with st.expander("Import a model"), _reporting_errors():
            if sent := st.file_uploader("A model's ZIP, from Download", "zip", key=f"zip {st.session_state.get(TOLD)}"):
                name = library.import_model(sent, home)
                _done(f"Imported {name}.", name)
    if gone := library.removed(home):
        with st.expander("Recently removed"):
            entry = _choose("Model or upload", gone, lambda each: f"{each.name} ({each.noun}, {time.ctime(each.when)})")
            if st.button("Restore"):
                _restore(entry.key, home)


def _sharing(folder: Path) -> None:
    about = "Visitors get its weights, its figures and your names for its latents, but no picture, file name or path."
    is_shared = library.is_shared(folder)
    if st.toggle("Share with the room", is_shared, f"share {model_id(folder)} {is_shared}", about) != is_shared:
        with _reporting_errors():
            library.set_shared(folder, not is_shared)
            st.rerun()


def _open_runs(home: Path) -> int:
    return sum(run.is_open for run in running_app().state(Runs).of(home))


@st.fragment(run_every=SECONDS_BETWEEN_POLLS)
def _await_runs(home: Path, count: int) -> None:
    """Draw the page again when a run ends, so that its model is in the list. That would close a dialog, so it waits."""
    if not st.session_state[IN_DIALOG] and _open_runs(home) != count:
        st.rerun()


def manage(name: str) -> None:
    """The controls for the model of this name, and for the rest of the visitor's library."""
    st.session_state[IN_DIALOG] = False
    visit, model = current_visit(), kit.models().get(name)
    home = visit.user_dir
    if model and model.folder and (model.is_in(home) or model.is_shipped):
        _model_actions(Entry(model.folder.name, "models", model.folder), model.card, None if model.is_shipped else home)
        if visit.is_host and not model.is_shipped:
            _sharing(model.folder)
    if home is None:
        return
    told, undo = st.session_state.get(TOLD, ("", None))
    if told:
        row = st.container(border=True, horizontal=True, vertical_alignment="center")
        row.text(told, width="stretch")
        if undo and row.button("Undo the removal"):
            _restore(undo, home)
    _rest_of_library(home, visit.is_host)
    if count := _open_runs(home):
        _await_runs(home, count)
