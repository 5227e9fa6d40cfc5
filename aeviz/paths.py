"""Where the shipped files and the user's own files are."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and checkpoints/ inside the package; a checkout has them beside it.
APP = PACKAGE / "_app" if (PACKAGE / "_app" / "pages").is_dir() else PACKAGE.parent
SHIPPED = APP / "checkpoints"
STUDIES = SHIPPED / "studies"
MNIST = PACKAGE / "datasets" / "builtin" / "mnist.npz"


def home() -> Path:
    """The per-user folder for models, data and runs; `AEVIZ_HOME` overrides it."""
    return (
        Path(os.environ.get("AEVIZ_HOME") or platformdirs.user_data_dir("aeviz", appauthor=False))
        .expanduser()
        .absolute()
    )


def user_models() -> Path:
    """Where trained models go unless told otherwise."""
    return home() / "models"
