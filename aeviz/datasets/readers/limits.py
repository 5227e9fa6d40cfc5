"""How much of a user's data aeviz takes."""

from aeviz.errors import AevizError
from aeviz.files import past_limit

MAX_UNPACKED_BYTES = 8 * 2**30
MAX_HELD_BYTES = 4 * 2**30  # one byte per pixel and channel, and four per number of a table
MAX_FILES = 2_000_000


def require_within(unpacked: int = 0, held: int = 0, files: int = 0, numbers: int = 0) -> None:
    """Refuse too many unpacked bytes, pixels or numbers held in memory, or files."""
    if unpacked > MAX_UNPACKED_BYTES:
        raise AevizError(f"It unpacks to {past_limit(unpacked, MAX_UNPACKED_BYTES)}.")
    if held > MAX_HELD_BYTES:
        raise AevizError(f"Its pixels take at least {past_limit(held, MAX_HELD_BYTES)}. Give a smaller size=.")
    if 4 * numbers > MAX_HELD_BYTES:
        raise AevizError(f"Its values take at least {past_limit(4 * numbers, MAX_HELD_BYTES)}. Give fewer rows.")
    if files > MAX_FILES:
        raise AevizError(f"It has {files:,} files or more; the limit is {MAX_FILES:,}.")
