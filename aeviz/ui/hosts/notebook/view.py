"""What `aeviz.show` returns in a notebook."""

import contextlib
import copy
import secrets
import webbrowser
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote

import IPython

from aeviz.devices import pick_device, using
from aeviz.errors import AevizError
from aeviz.model.autoencoder import Autoencoder
from aeviz.ui.features.models.entry import LiveModel
from aeviz.ui.hosts.notebook.frame import display_frame
from aeviz.ui.hosts.notebook.server import ViewServer
from aeviz.ui.server.app import create_app
from aeviz.ui.server.settings import Settings
from aeviz.wrapping import Wrapped

FOR_SCRIPTS = {"room", "behind_proxy", "address", "course"}


class _Execution(NamedTuple):
    """One execution of a cell. Some notebooks do not say which cell it is."""

    cell: str | None
    request: str | None

    @classmethod
    def now(cls) -> "_Execution":
        shell: Any = IPython.get_ipython()
        message = shell.get_parent()
        about = message.get("metadata", {})
        return cls(about.get("cellId") or about.get("colab", {}).get("cell_id"), message.get("msg_id"))


class View:
    """The pages on some models, until `close`, or until the cell that made it makes another in a later run."""

    def __init__(self, server: ViewServer, base_path: str, page: str, height: int, selection: list[int]) -> None:
        self._server, self._base_path, self._height, self._selection = server, base_path, height, selection
        self._path = f"{base_path}/{quote(page or 'index', safe='')}.html"
        self._displayed: _Execution | None = None

    @property
    def url(self) -> str:
        """Its address on the kernel's machine. Whoever has it there can see the models and their data."""
        return f"http://127.0.0.1:{self._server.port}{self._path}"

    @property
    def selection(self) -> list[int]:
        """The rows of the data on show that are selected on the map. It can still be read after `close`."""
        return list(self._selection)

    def close(self) -> None:
        """Stop serving it, and let go of its models and data."""
        _open.pop(self, None)
        self._server.remove(self._base_path)

    def __repr__(self) -> str:
        return f"<aeviz view at {self.url}>" if self in _open else "<closed aeviz view>"

    def _ipython_display_(self) -> None:
        """Once in a cell: `show` has displayed it before the notebook asks, for a cell's last value."""
        if self not in _open:
            print(self)
        elif self._displayed != _Execution.now():
            self._displayed = _Execution.now()
            display_frame(self._server.port, self._path, self._height)


_open: dict[View, _Execution] = {}


def _as_it_is_now(model: Autoencoder, device: str) -> Autoencoder:
    """A copy, since the notebook may train on. It leaves MPS, where the view's threads and a cell would collide."""
    is_on_mps = model.device.type == "mps"
    with using(model.device):
        if not isinstance(model, Wrapped):
            target = pick_device(device if device != "auto" else "cpu" if is_on_mps else model.device)
            shared = {id(each): each for each in (model.test_data, model.train_sample)}
            with contextlib.suppress(TypeError, RuntimeError, copy.Error):  # own networks may refuse to be copied
                return copy.deepcopy(model, shared).to(target).eval()
        elif is_on_mps and model.encoder.copies.borrowed:
            raise AevizError("A view cannot share MPS with your cells. Move your model to the CPU, and wrap it again.")
        return model.cpu() if is_on_mps else model  # a wrapped model is a copy already


def open_view(
    models: list[Autoencoder],
    measure: Callable[[list[Autoencoder]], list[LiveModel]],
    selection: list[int],
    *,
    page: str | None = None,
    height: int = 640,
    port: int | None = None,
    device: str = "auto",
    browser: bool = False,
    allow_training: bool = True,  # a view's one visitor is its host, who always may
    **others: object,
) -> View:
    """Serve these models, and display the view."""
    for name, value in others.items():
        if name not in FOR_SCRIPTS:
            raise AevizError(f"aeviz.show takes no {name}=. In a notebook it takes page, height, port and device.")
        if value:
            raise AevizError(f"{name}= needs the whole app: call aeviz.show from a script, or run `aeviz app`.")
    if not isinstance(height, int) or height < 1:
        raise AevizError(f"height is a whole number of pixels, not {height!r}.")
    copies, run = [_as_it_is_now(model, device) for model in models], _Execution.now()
    course = Settings.from_environment().course
    app = create_app(Settings(course=course, device=device, base_path=f"/{secrets.token_hex(16)}", is_private=True))
    page, server = app.course().without_scripts().opening_page(page, "explore"), ViewServer.on(port)
    server.add(app, lambda: measure(copies))
    view = View(server, app.settings.base_path, page, height, selection)
    for earlier, its in list(_open.items()):
        if run.cell and its.cell == run.cell and its != run:  # its frame is gone, but `Out` would hold it for good
            earlier.close()
    _open[view] = run
    view._ipython_display_()
    if browser:
        webbrowser.open(view.url)
    return view
