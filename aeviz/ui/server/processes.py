"""Two processes that stay, for work that would keep Python's lock from the server. They import none of the app."""

import importlib
import os
import threading
from collections.abc import Callable
from typing import Any

from aeviz.errors import AevizError

COUNT, IDLE_SECONDS = 2, 4 * 3600
# One thread each. glibc keeps some freed memory: to get it anew for every photo takes a fifth of the time to read one.
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_TOP_PAD_": str(2**25)}


def _serve(server: int) -> None:
    """Make this process give way to the server, and end with it."""
    import psutil

    def end_with_it() -> None:
        psutil.Process(server).wait()
        os._exit(0)

    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 19))
    threading.Thread(target=end_with_it, daemon=True).start()


def in_a_process(work: Callable[[], Any]) -> Any:
    """Unlike multiprocessing's, loky's processes do not run the user's script again when they start."""
    from joblib.externals.loky import BrokenProcessPool, get_reusable_executor

    pool = get_reusable_executor(
        COUNT, timeout=IDLE_SECONDS, initializer=_serve, initargs=(os.getpid(),), env=ENVIRONMENT
    )
    try:
        return pool.submit(work).result()
    except BrokenProcessPool:
        raise AevizError("The work stopped unexpectedly, perhaps for lack of memory.") from None


def load(module: str) -> None:
    """Import a module ahead of its use."""
    importlib.import_module(module)


def preview(recipe: dict[str, Any]) -> dict[str, Any]:
    """`worker.preview`, without the server importing torch in order to name it."""
    from aeviz.ui.server import worker

    return worker.preview(recipe)
