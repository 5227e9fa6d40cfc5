"""How many examples go into one batch outside training: as many as fit a budget of memory."""

import sys
import weakref
from collections.abc import Callable
from typing import Any

from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

BATCH_BYTES = 64 * 2**20


def rows_per_batch(bytes_per_row: int) -> int:
    """How many rows fit the budget; at least one."""
    return max(1, BATCH_BYTES // max(1, bytes_per_row))


def image_batches(images: Tensor) -> tuple[Tensor, ...]:
    """Images in batches, for work without a model that makes a few float32 copies of each."""
    return images.split(rows_per_batch(16 * images.shape[1:].numel()))


def peak_bytes(work: Callable[[], object]) -> int:
    """Run `work`, and return the most memory that the tensors it made held at one time."""
    alive: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
    totals = [0]

    class Meter(TorchDispatchMode):
        @classmethod
        def _should_skip_dynamo(cls) -> bool:
            return "torch._dynamo" in sys.modules  # otherwise nothing is compiled, and importing it takes seconds

        def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            result = func(*args, **(kwargs or {}))
            for made in result if isinstance(result, tuple | list) else [result]:
                if isinstance(made, Tensor) and not func.is_view and not made.is_sparse:
                    alive[made.untyped_storage()] = made.nbytes
            totals.append(sum(alive.values()))
            return result

    with Meter():
        work()
    return max(totals)
