"""How much of a user's data aeviz takes, and the size at which it is held."""

from aeviz.errors import AevizError
from aeviz.files import past_limit

GIB = 2**30
MAX_UNPACKED_BYTES = 8 * GIB
MAX_HELD_BYTES = 4 * GIB  # one byte per pixel and channel
MAX_FILES = 2_000_000
LONGEST_KEPT_SIDE, REDUCED_SIDE = 128, 64


def require_unpackable(size: int) -> None:
    """Refuse, from its declared size, an archive or array that is too large to unpack."""
    if size > MAX_UNPACKED_BYTES:
        raise AevizError(f"It unpacks to {past_limit(size, MAX_UNPACKED_BYTES)}.")


def require_holdable(size: int) -> None:
    """Refuse more pixels than aeviz holds in memory."""
    if size > MAX_HELD_BYTES:
        raise AevizError(f"Its pixels take at least {past_limit(size, MAX_HELD_BYTES)}. Give a smaller size=.")


def require_countable(files: int) -> None:
    """Refuse a folder or archive of too many files."""
    if files > MAX_FILES:
        raise AevizError(f"It has {files:,} files or more; the limit is {MAX_FILES:,}.")


def held_size(height: int, width: int) -> tuple[int, int]:
    """Small images keep their size. Larger ones are reduced to 64 pixels on the longer side."""
    longer = max(height, width)
    if longer <= LONGEST_KEPT_SIDE:
        return height, width
    return max(1, round(height * REDUCED_SIDE / longer)), max(1, round(width * REDUCED_SIDE / longer))
