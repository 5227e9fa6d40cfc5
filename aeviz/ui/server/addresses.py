"""Where the room reaches this server. Nothing is sent to find out."""

import ipaddress
import os
import re
import socket

import streamlit as st

from aeviz.errors import AevizError
from aeviz.ui.server.access import is_loopback

ADDRESS = "AEVIZ_ADDRESS"
VIRTUAL = re.compile(
    r"^(docker|br-|bridge|veth|virbr|lxc|lxd|cni|vmnet|vnic|vboxnet|u?tun|tap|wg|zt|ppp|ipsec|awdl|llw|ham)"
    r"|tailscale|vmware|virtual|zerotier|wireguard|vpn|hamachi|bluetooth|local area connection\*",
    re.IGNORECASE,
)
OVERLAYS = ipaddress.ip_network("100.64.0.0/10")  # Tailscale's, under any name; also some campuses'


def network_addresses() -> list[str]:
    """This machine's IPv4 addresses on its networks, likeliest first. A virtual machine's host ends in .1."""
    import psutil

    running = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        (bool(VIRTUAL.search(name)), address in OVERLAYS, address.packed[-1] == 1, address)
        for name, entries in psutil.net_if_addrs().items()
        for address in (ipaddress.IPv4Address(entry.address) for entry in entries if entry.family == socket.AF_INET)
        if name in running and not (address.is_loopback or address.is_link_local)
    ]
    return [str(address) for *_, address in sorted(found)]


def named_address() -> str | None:
    """What the host gave for links: a machine's name or address, or the app's whole address behind a proxy."""
    named = os.environ.get(ADDRESS)
    if named and not re.fullmatch(r"[\w.-]+|https?://[\w.\[\]:-]+(/[^\s?#]*)?", named):
        raise AevizError(f"{named!r} is no address. Give one such as 192.168.1.20, or https://example.org/aeviz-app.")
    return named or None


def room_address() -> str | None:
    """What links should carry in place of a loopback address, if there is anything better."""
    listening = st.get_option("server.address") or "0.0.0.0"
    own = network_addresses() if listening in ("0.0.0.0", "::") else [] if is_loopback(listening) else [listening]
    return named_address() or next(iter(own), None)
