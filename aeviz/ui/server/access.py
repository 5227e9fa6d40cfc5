"""Who may do what. The host has the machine's models and files; a visitor has at most a folder of her own.

On loopback the host is whoever comes directly. In a room or behind a proxy she is whoever has the secret.
"""

import functools
import hashlib
import hmac
import ipaddress
import os
import re
import secrets
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st
from starlette.requests import Request

from aeviz import paths
from aeviz.errors import AevizError
from aeviz.ui.server import catalog

COOKIE = "aeviz_visitor"
ALLOW_TRAINING, HOST_SECRET = "AEVIZ_ALLOW_TRAINING", "AEVIZ_HOST_SECRET"
SHORTEST_SECRET = 16
SHOWN = "aeviz.shown"  # in the scope of a request to a notebook's view: its models. Its address is its secret
PROXY_HEADER = re.compile(
    r"forwarded|via|x-forwarded-.*|x-real-ip|x-original-.*|.*-(client|connecting)-ip|tailscale-.*"
)


class Refused(AevizError):
    """A request that gets an HTTP status other than 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def is_loopback(host: str | None) -> bool:
    """Whether a name or address means this machine only."""
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def in_room() -> bool:
    """Whether visitors are expected: the server was given a secret, or listens beyond loopback."""
    return bool(os.environ.get(HOST_SECRET)) or not is_loopback(st.get_option("server.address"))


_new_secret = functools.cache(lambda: secrets.token_urlsafe(18))


def host_secret() -> str:
    """The secret that was given, or else one that lasts as long as this process."""
    secret = os.environ.get(HOST_SECRET) or _new_secret()
    if len(secret) < SHORTEST_SECRET:
        raise AevizError(f"{HOST_SECRET} needs at least {SHORTEST_SECRET} characters, or it could be guessed.")
    return secret


def is_secret(text: str) -> bool:
    """Whether this is the host's secret."""
    return hmac.compare_digest(text.encode(), host_secret().encode())


def host_cookie() -> tuple[str, str]:
    """The name and value of the host's cookie. Servers on one machine share cookies, so each has a name of its own."""
    digest = hashlib.sha256(host_secret().encode()).hexdigest()
    return f"aeviz_host_{digest[:8]}", digest[8:]


def _came_directly(request: Request) -> bool:
    """Whether nothing hints at a proxy or at another origin. By default nginx adds no header, but speaks HTTP/1.0."""
    headers = request.headers
    pages = [urlsplit(headers[name]).netloc for name in ("origin", "referer") if name in headers]
    return (
        is_loopback(request.url.hostname)
        and is_loopback(request.client.host if request.client else "localhost")
        and request.scope.get("http_version") != "1.0"
        and not any(map(PROXY_HEADER.fullmatch, headers))
        and all(page == headers.get("host") for page in pages)
        and headers.get("sec-fetch-site") not in ("cross-site", "same-site")
    )


def is_host(request: Request) -> bool:
    """Whether a request is the host's own."""
    if SHOWN in request.scope:
        return True
    if not in_room():
        return _came_directly(request)
    name, value = host_cookie()
    return hmac.compare_digest(request.cookies.get(name, "").encode(), value.encode())


def require_host(request: Request) -> None:
    """Refuse a visitor."""
    if not is_host(request):
        raise Refused(403, "Only the host may do that. The host's link is in the terminal that started aeviz.")


def may_train(request: Request) -> bool:
    """Whether this visitor may upload data and train, both of which write to the disk."""
    return is_host(request) or os.environ.get(ALLOW_TRAINING) == "1"


def corner(request: Request) -> Path | None:
    """The folder for this visitor's uploads and models, or None for one who has none."""
    if is_host(request):
        return paths.home()
    token = request.cookies.get(COOKIE, "")
    if not may_train(request) or not re.fullmatch(r"[0-9a-f]{32}", token):
        return None
    return paths.home() / "visitors" / hashlib.sha256(token.encode()).hexdigest()[:16]


def require_corner(request: Request) -> Path:
    """The visitor's folder, for a request that needs to write."""
    if not may_train(request):
        raise Refused(403, "The host has not allowed training here.")
    if (folder := corner(request)) is None:
        raise Refused(403, "Training needs cookies, to tell your data from other visitors'. Allow them and reload.")
    return folder


def featured(request: Request) -> list[catalog.Item]:
    """What `aeviz.show` was given. To show a model in a room is to share it."""
    return request.scope.get(SHOWN, catalog.featured if in_room() or is_host(request) else [])


def visible(request: Request) -> dict[str, catalog.Item]:
    """The models that this visitor may open, by name."""
    return catalog.items(featured(request), None if is_host(request) else catalog.Visitor(corner(request)))


def require_same_site(request: Request) -> None:
    """Refuse a request that another web site made a browser send.

    Over plain HTTP a browser does not say so itself, and a proxy may have rewritten Host. But only a page of this site
    can add a header of its own, since no other is granted CORS.
    """
    headers = request.headers
    is_ours = headers.get("sec-fetch-site") == "same-origin" or "x-aeviz" in headers
    if "origin" in headers and not is_ours and headers["origin"].partition("://")[2] != headers.get("host"):
        raise Refused(403, "Requests from other sites are refused.")
