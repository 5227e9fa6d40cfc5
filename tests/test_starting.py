"""Starting the app for real: its addresses, its tab, its limits, and how it ends."""

import json
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from aeviz.ui.server import addresses
from aeviz.ui.server.settings import Settings
from tests.commands import command
from tests.conftest import needs_signals
from tests.support import AEVIZ, ask, cookie_from, free_port, host_cookie, host_link, serving, wait_until


def test_the_lans_address_comes_before_a_tunnels_or_a_virtual_machines(monkeypatch):
    cards = {
        "Tailscale": "100.101.1.2",
        "VMware Network Adapter VMnet8": "172.16.5.1",
        "bridge100": "192.168.64.1",
        "Ethernet 3": "192.168.56.1",
        "docker0": "172.17.0.1",
        "lo": "127.0.0.1",
        "Wi-Fi": "192.168.178.23",
    }
    entries = {name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, address in cards.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: dict.fromkeys(cards, SimpleNamespace(isup=True)))
    assert addresses.network_addresses()[0] == "192.168.178.23"
    assert "127.0.0.1" not in addresses.network_addresses()
    assert addresses.room_address(Settings(listening_on="0.0.0.0")) == "192.168.178.23"
    assert addresses.room_address(Settings(address="lectern.example")) == "lectern.example"


def test_a_port_is_taken_also_where_the_system_would_let_two_servers_share_it(monkeypatch):
    """As on macOS, only the very same address is refused."""

    class Socket(socket.socket):
        def bind(self, address):
            if address == ("0.0.0.0", 8501):
                raise OSError("Address already in use")

    monkeypatch.setattr(socket, "socket", Socket)
    assert [addresses.is_port_free(port) for port in (8501, 8502)] == [False, True]
    assert "Port 8501 is taken" in command("app", "--port", 8501).stderr


@pytest.mark.parametrize(
    "start",
    [
        [*AEVIZ, "app", "--port"],
        [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=false", "--server.port"],
    ],
    ids=["aeviz", "streamlit"],
)
def test_starting_opens_the_hosts_tab_on_loopback(start, home, tmp_path, monkeypatch):
    opened, port = tmp_path / "opened", free_port()
    monkeypatch.setenv("BROWSER", f"{sys.executable} -c \"import sys; open(r'{opened}', 'a').write(sys.argv[1])\" %s")
    with serving([*start, port], port, home) as url:
        assert wait_until(lambda: opened.exists() and opened.read_text()) == host_link(home)
        assert f"aeviz is at {url}" in (home / "log").read_text()
        cookies = [host_cookie(url, home), {"Cookie": ""}]
        assert [json.loads(ask(f"{url}/aeviz/catalog.json", **each)[1])["server"]["isHost"] for each in cookies] == [
            True,
            False,
        ]
        listening = [each for child in psutil.Process().children() for each in child.net_connections()]
        assert {each.laddr.ip for each in listening if each.laddr.port == port} == {"127.0.0.1"}


@pytest.mark.slow
@needs_signals
def test_a_room_is_served_though_it_was_started_with_few_open_files(home):
    port = free_port()
    start = ["sh", "-c", 'ulimit -S -n 256 && exec "$@"', "sh", *AEVIZ, "app", "--no-browser", "--behind-proxy"]
    with serving([*start, "--port", port], port, home) as url:
        students = [socket.create_connection(("127.0.0.1", port), 60) for _ in range(600)]
        assert ask(f"{url}/aeviz/catalog.json")[0] == 200
        for each in students:
            each.close()
    assert "For the room:" in (home / "log").read_text()


SHOWS_TWICE = """
import sys, aeviz
data = aeviz.load_dataset("mnist", "test")[:60]
for port in sys.argv[1:]:
    print("selected", aeviz.show("vae-2", data, port=int(port), browser=False, page="Explore").selection, flush=True)
"""


@pytest.mark.slow
@needs_signals
def test_ctrl_c_ends_show_with_the_selection_and_the_script_goes_on():
    ports, pipe = [str(free_port()) for _ in range(2)], subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", SHOWS_TWICE, *ports], stdout=pipe, stderr=pipe, text=True) as script:
        try:
            for point, port in enumerate(ports):
                link = next(line for line in script.stdout if "/host?" in line)
                assert link.endswith("page=explore\n")
                url = f"http://127.0.0.1:{port}"
                cookie = cookie_from(url, link.strip())
                assert ask(f"{url}/aeviz/explore/vae-2/selection", bytes([point, 0, 0, 0]), **cookie)[0] == 200
                assert ask(f"{url}/explore")[0] == 200
                script.send_signal(signal.SIGINT)
                assert next(line for line in script.stdout if "selected" in line) == f"selected [{point}]\n"
            assert script.wait(60) == 0
            assert "Traceback" not in script.stderr.read()
        finally:
            script.kill()
