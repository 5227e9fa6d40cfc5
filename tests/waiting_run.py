"""In place of `train_run`, for tests of the queue. A worker that imports this starts at once."""

import time

from aeviz.errors import AevizError
from aeviz.processes import report_progress


def waiting_run(recipe, user_dir, settings, resume):
    if recipe.name == "fails":
        raise AevizError(f"Could not write {user_dir}.")
    while True:
        report_progress(resumed=resume)
        time.sleep(0.05)
