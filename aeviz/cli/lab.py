"""`aeviz lab`."""

from pathlib import Path
from typing import Annotated

import typer


def lab(folder: Annotated[Path, typer.Argument(help="Where the notebooks go.")]) -> None:
    """Write the homework: a notebook in which you write a VAE, and the instructor's version for Otter-Grader."""
    from aeviz.lab.notebooks import write_notebooks

    starter, instructor = write_notebooks(folder.expanduser())
    print(f"Wrote {starter}. Open it in Jupyter or VS Code, and begin at the top.")
    print(f"Wrote {instructor}, for `otter assign`. It holds the solutions.")
