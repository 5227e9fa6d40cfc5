"""Who may do what. On loopback the one visitor is the host; in a room everyone is a visitor with a private corner."""

import hashlib
import ipaddress
import os
import re
from pathlib import Path

import streamlit as st
from starlette.requests import Request

from aeviz import paths
from aeviz.errors import AevizError

COOKIE = "aeviz_visitor"
ALLOW_TRAINING = "AEVIZ_ALLOW_TRAINING"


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
    """Whether the server listens beyond loopback, however it was told to."""
    return not is_loopback(st.get_option("server.address"))


def is_host(request: Request) -> bool:
    """Whether a request is the host's own. One that came under another name, as through a tunnel, is a visitor's."""
    return not in_room() and is_loopback(request.url.hostname) and "x-forwarded-for" not in request.headers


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


def require_same_site(request: Request) -> None:
    """Refuse a request that another web site made a browser send."""
    origin = request.headers.get("origin")
    fetched_from_here = request.headers.get("sec-fetch-site") == "same-origin"
    if origin and not fetched_from_here and origin.partition("://")[2] != request.headers.get("host"):
        raise Refused(403, "Requests from other sites are refused.")


def room_addresses() -> list[str]:
    """This machine's IPv4 addresses on its networks, likeliest first. Nothing is sent to find them."""
    import socket

    import psutil

    virtual = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "vEthernet", "utun", "tun")
    running = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        (name.startswith(virtual), entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET and not entry.address.startswith(("127.", "169.254."))
    ]
    return [address for _, address in sorted(found)]
