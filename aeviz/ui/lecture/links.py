"""Reading a link that Share made. The browser makes and follows them: widgets/lecture/links.js."""

import base64
import json
import re
import zlib
from typing import Any, NamedTuple

from aeviz.errors import AevizError

VERSION, MAX_BYTES = 2, 2**20


class Link(NamedTuple):
    """The value of `?link=`, and what it holds."""

    text: str
    page: str
    settings: dict[str, Any]

    @property
    def scene(self) -> str | None:
        """Version 1 gave a scene by its place, which only the browser turns into a name."""
        return scene if isinstance(scene := self.settings.get("scene"), str) else None

    @property
    def models(self) -> list[str]:
        """The models that it names."""
        return [name for name in map(self.settings.get, ("model", "left", "right")) if isinstance(name, str)]


def read_link(address: str) -> Link:
    """A whole address, or only what follows `link=` in it."""
    found = re.search(r"(?:^|[?&]link=)((\d{1,4})\.([\w-]+))(?:$|[&#])", "".join(address.split()))
    if found and int(found[2]) > VERSION:
        raise AevizError("The link was made by a newer aeviz.")
    try:
        assert found
        content = json.loads(zlib.decompressobj().decompress(base64.urlsafe_b64decode(found[3] + "=="), MAX_BYTES))
        return Link(found[1], str(content["page"]), dict(content["settings"]))
    except (AssertionError, ValueError, KeyError, TypeError, RecursionError, zlib.error):
        raise AevizError("The link is damaged or cut off. Copy it again from Share.") from None
