"""Everything that tells one server from another. The environment is read here, once, and nowhere else in the app."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aeviz import paths
from aeviz.errors import AevizError

BASE_PATH = "/aeviz"
MIN_SECRET_LENGTH = 16
ADDRESS_PATTERN = r"[\w.-]+|https?://[\w.\[\]:-]+(/[^\s?#]*)?"


@dataclass(frozen=True)
class Settings:
    """The argument of `create_app`."""

    home: Path = field(default_factory=paths.home)  # the host's models, uploads and runs
    course: Path | None = None  # by default the lecture
    device: str = "auto"
    allow_training: bool = False  # for visitors; the host always may
    host_secret: str | None = None  # by default a new one at each start
    in_room: bool = False  # visitors are expected: pages offer the class map, and links carry the room's address
    address: str | None = None  # for those links: a machine's name or address, or the whole URL behind a proxy
    listening_on: str = "127.0.0.1"
    base_path: str = BASE_PATH
    is_private: bool = False  # `base_path` is a secret, so whoever comes is the host; there is no Streamlit around it
    max_cache_bytes: int = 512 * 2**20

    def __post_init__(self) -> None:
        if self.host_secret is not None and len(self.host_secret) < MIN_SECRET_LENGTH:
            raise AevizError(f"AEVIZ_HOST_SECRET needs at least {MIN_SECRET_LENGTH} characters, or it can be guessed.")
        if self.address and not re.fullmatch(ADDRESS_PATTERN, self.address):
            raise AevizError(
                f"{self.address!r} is no address. Give one such as 192.168.1.20, or https://example.org/aeviz-app."
            )

    @classmethod
    def from_environment(cls, **given: Any) -> "Settings":
        """What the variables of docs/api.md say, overridden by each of `given` that is set."""
        variables = {
            "course": os.environ.get("AEVIZ_COURSE"),
            "allow_training": os.environ.get("AEVIZ_ALLOW_TRAINING") == "1",
            "host_secret": os.environ.get("AEVIZ_HOST_SECRET"),
            "in_room": bool(os.environ.get("AEVIZ_HOST_SECRET")),
            "address": os.environ.get("AEVIZ_ADDRESS"),
        }
        chosen: dict[str, Any] = {name: value for name, value in [*variables.items(), *given.items()] if value}
        if "course" in chosen:
            chosen["course"] = Path(chosen["course"]).expanduser().absolute()
        return cls(**chosen)
