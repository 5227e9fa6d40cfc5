"""Who the host is: whoever has followed the link with the secret, and so has her cookie. Nothing else counts."""

import contextlib
import hashlib
import hmac
import secrets
from collections.abc import Mapping
from pathlib import Path

from aeviz.errors import AevizError
from aeviz.files import write_file
from aeviz.ui.server.settings import MIN_SECRET_LENGTH, Settings

KEY_FILE = "host-key"  # in the host's folder
COOKIE_SECONDS = 30 * 86400


def _stored_key(home: Path) -> str:
    """A random text that outlasts a restart. In a folder that cannot be written it lasts as long as the server."""
    path = home / KEY_FILE
    with contextlib.suppress(OSError, ValueError):
        if len(key := path.read_text("ascii")) >= MIN_SECRET_LENGTH:
            return key
    key = secrets.token_urlsafe(32)
    with contextlib.suppress(AevizError, OSError):
        write_file(path, b"")
        path.chmod(0o600)  # before it holds anything
        path.write_text(key, "ascii")
    return key


def cookie_for(key: str) -> tuple[str, str]:
    """The name and the value. Each key has a name of its own, since all ports of a machine share their cookies."""
    digest = hashlib.sha256(key.encode()).hexdigest()
    return f"aeviz_host_{digest[:8]}", digest[8:]


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(), other.encode())


class HostKey:
    """The link's secret, and the cookie that it gives.

    As in Jupyter, a link that was not chosen is worthless after a restart, while the cookie still holds.
    """

    def __init__(self, settings: Settings) -> None:
        self.secret = settings.host_secret or secrets.token_urlsafe(18)
        is_stored = not (settings.host_secret or settings.is_private)
        self.cookie_name, self.cookie_value = cookie_for(_stored_key(settings.home) if is_stored else self.secret)

    def is_secret(self, text: str) -> bool:
        return _same(text, self.secret)

    def is_in(self, cookies: Mapping[str, str]) -> bool:
        return _same(cookies.get(self.cookie_name, ""), self.cookie_value)
