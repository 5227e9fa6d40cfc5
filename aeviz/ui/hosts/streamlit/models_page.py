"""What a user can do with her own models and uploads on the Models page. A visitor reaches only her own.

Names and messages go through `st.text`, which shows them as they are, where Markdown would interpret them.
"""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from aeviz.errors import AevizError
from aeviz.store import library
from aeviz.store.uploads import uploads
from aeviz.ui import kit
from aeviz.ui.server import access
from aeviz.ui.server.jobs import QUEUE

SHOWN, TOLD = "library.shown", "library.told"  # keys of the session's state
SECONDS_BETWEEN_LOOKS = 2


def last_changed() -> str | None:
    """The model that was last renamed, imported or restored, for the page to open on."""
    return st.session_state.get(SHOWN)


def _change(action: Callable[[], tuple[str, str | None]], undo: str | None = None) -> None:
    """Do something that returns its report and the model to show. Then draw the page afresh, or say what is wrong."""
    try:
        told, shown = action()
    except AevizError as error:
        st.text(str(error))
        return
    st.session_state[TOLD] = told, undo
    st.session_state[SHOWN] = shown
    st.rerun()


@st.dialog("Rename")
def _rename(name: str, home: Path) -> None:
    with st.form("rename", border=False):
        new_name = st.text_input("New name", name).strip()

        def rename() -> tuple[str, str]:
            library.rename(name, new_name, home)
            return f"{name} is now {new_name}.", new_name

        if st.form_submit_button("Save the name", type="primary"):
            _change(rename)


@st.dialog("Remove")
def _remove(name: str, home: Path) -> None:
    def remove() -> tuple[str, None]:
        library.remove(name, home)
        return f"Removed {name}.", None

    st.text(f"Remove {name}? You can restore it for {library.DAYS_RESTORABLE} days.")
    row = st.container(horizontal=True)
    if row.button("Yes, remove it", type="primary"):
        _change(remove, undo=name)
    if row.button("Keep it"):
        st.rerun()


def _restore(name: str, home: Path) -> None:
    def restore() -> tuple[str, str]:
        restored = library.restore(name, home)
        return f"Restored {restored}.", restored

    _change(restore)


def _actions(name: str, home: Path | None, file_name: str, content: Callable[[], bytes], key: str) -> None:
    """Download and, if it is in `home`, rename and remove."""
    row = st.container(horizontal=True)
    row.download_button("Download", content, file_name, key=f"download {key}", on_click="ignore")
    if home and row.button("Rename", key=f"rename {key}"):
        _rename(name, home)
    if home and row.button("Remove", key=f"remove {key}"):
        _remove(name, home)


def _import(home: Path) -> None:
    sent = st.file_uploader("A model's ZIP, from Download", "zip", key=f"import {st.session_state.get(TOLD)}")

    def add() -> tuple[str, str]:
        assert sent
        name = library.import_model(sent, home)
        return f"Imported {name}.", name

    if sent:
        _change(add)


def _the_rest(home: Path, is_host: bool) -> None:
    if own := {upload.name: upload for upload in uploads(home)}:
        with st.expander("Your uploads"):
            upload = own[st.selectbox("Upload", list(own))]
            _actions(upload.name, home, upload.path.name, upload.path.read_bytes, "upload")
    if is_host:
        with st.expander("Import a model"):
            _import(home)
    if gone := list(dict.fromkeys(each.name for each in library.removed(home))):
        with st.expander("Recently removed"):
            name = st.selectbox("Model or upload", gone)
            if st.button("Restore"):
                _restore(name, home)


@st.fragment(run_every=SECONDS_BETWEEN_LOOKS)
def _await_runs(home: Path, count: int) -> None:
    """Draw the page again when a run ends, so that its model is in the list."""
    if sum(run.is_open for run in QUEUE.runs_of(home)) != count:
        st.rerun()


def manage(name: str) -> None:
    """The controls for the model of this name, and for the rest of the visitor's library."""
    visit, item = kit.visit(), kit.models().get(name)
    home, folder = access.corner(visit), item.folder if item else None
    is_own = home is not None and folder is not None and folder.parent == home / "models"
    if item and folder and (is_own or item.is_shipped):
        _actions(name, home if is_own else None, f"{name}.zip", lambda: library.model_archive(folder), "model")
    if item and is_own and item.is_hosts:
        about = "Visitors get its weights, its codes and a few of its images. They cannot explore your files."
        if st.toggle("Share with the room", item.shared, f"share {name} {item.shared}", about) != item.shared:
            item.share(not item.shared)
            st.rerun()
    if home is None:
        return
    told, undo = st.session_state.get(TOLD, ("", None))
    if told:
        row = st.container(border=True, horizontal=True, vertical_alignment="center")
        row.text(told, width="stretch")
        if undo and row.button("Undo the removal"):
            _restore(undo, home)
    _the_rest(home, access.is_host(visit))
    if count := sum(run.is_open for run in QUEUE.runs_of(home)):
        _await_runs(home, count)
