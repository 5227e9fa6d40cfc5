"""Routes of the Explore page."""

from aeviz.ui.server.catalog import Item
from aeviz.ui.server.http import Handler

HANDLERS: list[tuple[str, str, Handler]] = []


def site_files(item: Item) -> dict[str, bytes]:
    """What Explore needs of a model in the static site, by address."""
    return {}
