"""This machine's addresses and ports. Nothing is sent to find them out."""

import ipaddress
import os
import re
import socket

import psutil

from aeviz.ui.server.settings import Settings

EVERY_NETWORK = ("0.0.0.0", "::")
VIRTUAL = re.compile(
    r"^(docker|br-|bridge|veth|virbr|lxc|lxd|cni|vmnet|vnic|vboxnet|u?tun|tap|wg|zt|ppp|ipsec|awdl|llw|ham)"
    r"|tailscale|vmware|virtual|zerotier|wireguard|vpn|hamachi|bluetooth|local area connection\*",
    re.IGNORECASE,
)
OVERLAYS = ipaddress.ip_network("100.64.0.0/10")  # Tailscale's, under any name; also some campuses'


def is_loopback(host: str) -> bool:
    """Whether a name or address means this machine only."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def network_addresses() -> list[str]:
    """This machine's IPv4 addresses on its networks, likeliest first. A virtual machine's host ends in .1."""
    running = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        (bool(VIRTUAL.search(name)), address in OVERLAYS, address.packed[-1] == 1, address)
        for name, entries in psutil.net_if_addrs().items()
        for address in (ipaddress.IPv4Address(entry.address) for entry in entries if entry.family == socket.AF_INET)
        if name in running and not (address.is_loopback or address.is_link_local)
    ]
    return [str(address) for *_, address in sorted(found)]


def is_port_free(port: int) -> bool:
    """Both addresses are tried, since macOS and Windows let one server take loopback and another every network."""
    for address in ("127.0.0.1", "0.0.0.0"):
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")  # as the server will
            try:
                probe.bind((address, port))
            except (OSError, OverflowError):
                return False
    return True


def room_address(settings: Settings) -> str | None:
    """What links should carry in place of a loopback address, if there is anything better."""
    if settings.address:
        return settings.address
    if settings.listening_on in EVERY_NETWORK:
        return next(iter(network_addresses()), None)
    return None if is_loopback(settings.listening_on) else settings.listening_on
