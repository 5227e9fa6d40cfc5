"""The host and her visitors, over HTTP on loopback."""

import asyncio
import base64
import concurrent.futures
import gzip
import json
import re
import shutil
import socket
import sys
import threading
from types import SimpleNamespace

import psutil
import pytest
from starlette.requests import Request

import aeviz
from aeviz.ui.features.classroom import room as classroom
from aeviz.ui.server import access, addresses, doorway, lanes
from tests.support import AEVIZ, app_server, ask, free_port, host_cookie, host_link, serving, wait_until
from tests.test_routes import array_file, order, status_of

PIXELS = base64.b64encode(bytes(range(196)) * 4).decode()


@pytest.fixture(scope="module")
def room(tmp_path_factory, tiny, mnist):
    home = tmp_path_factory.mktemp("room")
    aeviz.save(tiny, home / "models" / "mine", test=mnist[:50])
    with app_server(home, "--behind-proxy", "--allow-training") as url:
        yield SimpleNamespace(url=url, base=f"{url}/aeviz", home=home, host=host_cookie(url, home))


def get(room, path, who):
    return json.loads(ask(f"{room.base}/{path}", **who)[1])


def post(room, path, who, **message):
    return ask(f"{room.base}/{path}", json.dumps(message).encode(), **who)[0]


def visitor(room, path="catalog.json"):
    return {"Cookie": ask(f"{room.base}/{path}")[2]["Set-Cookie"].split(";")[0]}


def own_models(room, who):
    return {each["name"]: each for each in get(room, "catalog.json", who)["models"] if not each["shipped"]}


def test_only_the_secret_makes_the_host(room):
    secret = host_link(room.home).partition("secret=")[2]
    assert [get(room, "catalog.json", who)["server"]["isHost"] for who in ({}, room.host)] == [False, True]
    assert [ask(f"{room.base}/host?secret={wrong}")[0] for wrong in ("", secret[:-1], "%C3%A9")] == [403] * 3
    assert not get(room, "catalog.json", {"Cookie": room.host["Cookie"][:-1]})["server"]["isHost"]
    pages = [ask(f"{room.base}/{path}", **room.host)[1].decode() for path in ("", "class.html", "catalog.json")]
    assert len(secret) >= 20
    assert secret not in "".join(pages) + room.host["Cookie"]
    path = f"path:{room.home}".encode()
    assert ask(f"{room.base}/api/data/preview", path, **visitor(room))[0] == 403


def test_her_models_are_private_until_she_shares_them(room):
    mine, guest = own_models(room, room.host)["mine"], visitor(room)
    routes = [(f"files/{mine['weights']}", None), (f"files/{mine['atlas']}", None), ("profiles/mine.json", None)]
    routes += [("api/models/mine/decoder", bytes(16)), ("api/models/mine/projections/pca", None)]

    def statuses(who):
        return {ask(f"{room.base}/{path}", body, **who)[0] for path, body in routes}

    assert statuses(room.host) == {200}
    assert statuses(guest) == {404}
    assert own_models(room, guest) == {}
    assert ask(f"{room.base}/api/models/mine/shared", b"true", **guest)[0] == 403
    ask(f"{room.base}/api/models/mine/shared", b"true", **room.host)
    assert statuses(guest) == {200}
    ask(f"{room.base}/api/models/mine/shared", b"false", **room.host)
    assert statuses(guest) == {404}


def test_she_waits_for_no_visitors_run_and_one_name_opens_each_ones_own(room):
    guest, other = visitor(room), visitor(room)
    theirs = json.loads(ask(f"{room.base}/api/runs", order(name="same"), **guest)[1])
    long = json.loads(ask(f"{room.base}/api/runs", order(steps=20_000), **other)[1])
    hers = json.loads(ask(f"{room.base}/api/runs", order(name="same", latents=3), **room.host)[1])
    assert (long["ahead"], hers["ahead"]) == (1, 0)
    wait_until(lambda: status_of(room.base, hers, **room.host)["status"] == "done")
    assert status_of(room.base, long, **other)["status"] in ("queued", "running")
    ask(f"{room.base}/api/runs/{long['id']}/cancel", b"", **other)
    wait_until(lambda: status_of(room.base, theirs, **guest)["status"] == "done")
    ask(f"{room.base}/api/models/same/shared", b"true", **room.host)
    latents = [
        {name: each["recipe"]["latents"] for name, each in own_models(room, who).items() if "same" in name}
        for who in (room.host, guest, other)
    ]
    assert latents == [{"same": 3}, {"same": 2, "same (host)": 3}, {"same": 3}]
    assert ask(f"{room.base}/api/models/same%20(host)/decoder", bytes(12), **guest)[0] == 200
    shutil.rmtree(room.home / "models" / "same")


def test_a_visitor_keeps_twenty_uploads_and_small_ones_start_no_process(room, mnist):
    guest, file = visitor(room), array_file(mnist)

    def send(number, content=file):
        return ask(f"{room.base}/api/data?name=a{number}.npy", content, **guest)

    [server] = [each for each in psutil.Process().children() if room.url.split(":")[2] in each.cmdline()]
    assert [send(number)[0] for number in range(19)] == [200] * 19
    before = set(server.children())
    with concurrent.futures.ThreadPoolExecutor() as pool:
        both = pool.map(send, [19, 20])
        assert set(server.children()) <= before
        assert sorted(answer[0] for answer in both) == [200, 429]
    status, message, _ = send(21, bytes(30 * 2**20))
    assert status == 429
    assert b"20 uploads" in message
    assert len(list(room.home.glob("visitors/*/uploads/*/a*"))) == 20


def test_light_pages_are_compressed_and_kept(room):
    status, page, headers = ask(f"{room.base}/")
    assert status == 200
    assert b"static/js" not in page
    assert ask(f"{room.base}/", **{"If-None-Match": headers["ETag"]})[0] == 304
    _, script, headers = ask(
        f"{room.base}/{re.search(r'script src=.(.*?js)', page.decode())[1]}", **{"Accept-Encoding": "gzip"}
    )
    assert "immutable" in headers["Cache-Control"]
    assert len(gzip.decompress(script)) > 3 * len(script)
    assert {ask(f"{room.base}/{path}")[0] for path in ("models.html", "widgets/%2E%2E/shell.py", "studies/a")} <= {
        400,
        404,
    }


def test_the_shipped_models_tsne_is_stored(room):
    models = [each for each in get(room, "catalog.json", {})["models"] if each["shipped"] and "codes" in each["fits"]]
    stored = {path.stem: path.read_bytes() for path in (aeviz.paths.SHIPPED / "projections").iterdir()}
    assert set(stored) == {each["atlas"][:16] for each in models}
    assert ask(f"{room.base}/api/models/{models[0]['name']}/projections/tsne")[1] == stored[models[0]["atlas"][:16]]


def test_drawings_reach_only_the_host_who_can_hide_freeze_and_clear(room):
    one, two = visitor(room, "api/class"), visitor(room, "api/class")

    def draw(who, z):
        assert post(room, "api/class/drawing", who, z=z, pixels=PIXELS) == 200

    def seen(who=room.host, kind=""):
        return [dot[1:] for dot in get(room, f"api/class?map={kind}", who)["dots"]]

    def do(what, **more):
        assert post(room, "api/class/order", one, do=what) == 403
        assert post(room, "api/class/order", room.host, do=what, **more) == 200

    files = set(room.home.rglob("*"))
    for who, z in [(one, [0, 0]), (two, [2, 2]), (one, [1, 1])]:
        draw(who, z)
    assert seen() == seen(two, "drawings") == [[1, 1], [2, 2]]
    assert seen(kind="drawings")[0] == [1, 1, PIXELS]
    do("freeze")
    draw(two, [3, 3])
    do("hide", seat=get(room, "api/class?map", one)["seat"])
    assert seen() == [[2, 2]]
    do("thaw")
    draw(one, [4, 4])
    assert seen() == seen(two) == [[3, 3]]
    do("clear")
    assert seen() == []
    assert set(room.home.rglob("*")) == files
    bad = [{"z": [0, 1e9], "pixels": PIXELS}, {"z": [0, 0], "pixels": "<b>"}, {"z": [0, 0]}, {"name": "me"}]
    assert [post(room, "api/class/drawing", one, **each) for each in bad] == [400] * 4


def test_the_tally_is_hidden_from_everyone_until_it_is_revealed(room):
    one, two = visitor(room, "api/class"), visitor(room, "api/class")
    post(room, "api/class/order", room.host, do="ask", text="Which?", choices=["a", "b"])
    number = get(room, "api/class", one)["question"]["number"]
    answers = [
        post(room, "api/class/answer", who, question=number, choice=c)
        for who, c in [(one, 0), (one, 1), (two, 1), (two, 2)]
    ]
    asked = [get(room, "api/class?tally", who)["question"] for who in (one, room.host)]
    assert answers == [200, 200, 200, 400]
    assert [(each["answers"], each["tally"]) for each in asked] == [(2, None)] * 2
    post(room, "api/class/order", room.host, do="reveal")
    assert post(room, "api/class/answer", one, question=number, choice=0) == 409
    assert get(room, "api/class", two)["question"]["tally"] == [0, 2]


def test_a_seat_is_rate_limited_and_one_address_cannot_crowd_out_another(monkeypatch):
    room, clock = classroom.Classroom(), [1e12]
    monkeypatch.setattr(classroom, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    for allowed in (classroom.AT_ONCE, classroom.PER_SECOND):
        for _ in range(allowed):
            room.seat("hers", "a phone")
        with pytest.raises(access.Refused, match="too fast"):
            room.seat("hers", "a phone")
        clock[0] += 1
    for i in range(2 * classroom.MAX_SEATS):
        room.draw(room.seat(str(i), "a script"), classroom.Drawing((0, 0), PIXELS))
    assert "hers" in room.seats
    assert len(room.drawings) == classroom.MAX_SEATS - 1


def run_apart(coroutine):
    """After a browser test, Playwright's event loop is running in this thread."""
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, coroutine).result()


def test_a_lane_shares_work_holds_no_thread_says_busy_and_lets_the_host_by(monkeypatch):
    monkeypatch.setattr(access, "is_host", lambda who: who == "host")
    lane, go, done = lanes.Lane(1), threading.Event(), []

    async def burst():
        threads = threading.active_count()
        same = [lane.run("guest", lambda: go.wait(60) and done.append(1), "one") for _ in range(50)]
        waiting = asyncio.gather(*same, *(lane.run("guest", int) for _ in range(lanes.LONGEST_QUEUE - 1)))
        await asyncio.sleep(0)
        assert threading.active_count() <= threads + 1
        with pytest.raises(access.Refused, match="busy") as refusal:
            await lane.run("guest", int)
        assert refusal.value.status == 503
        assert await lane.run("host", lambda: 7, "one") == 7
        assert not waiting.done()
        go.set()
        await waiting
        assert done == [1]
        assert await lane.run("guest", lambda: 8) == 8

    run_apart(burst())


@pytest.mark.parametrize(
    ("headers", "version", "is_host"),
    [
        ({}, "1.1", True),
        ({"origin": "http://127.0.0.1:8501", "referer": "http://127.0.0.1:8501/train"}, "1.1", True),
        ({}, "1.0", False),
        ({"host": "laptop.example:8501"}, "1.1", False),
        ({"referer": "https://course.example/"}, "1.1", False),
        ({"origin": "http://127.0.0.1:8080"}, "1.1", False),
        ({"sec-fetch-site": "cross-site"}, "1.1", False),
        *(
            ({name: "a"}, "1.1", False)
            for name in ("forwarded", "via", "x-real-ip", "x-forwarded-host", "cf-connecting-ip")
        ),
    ],
)
def test_in_the_plain_app_any_sign_of_a_proxy_makes_a_visitor(headers, version, is_host, monkeypatch):
    monkeypatch.setattr(access, "in_room", lambda: False)
    raw = [(name.encode(), value.encode()) for name, value in ({"host": "127.0.0.1:8501"} | headers).items()]
    assert access.is_host(Request({"type": "http", "path": "/", "headers": raw, "http_version": version})) is is_host


def test_the_host_passes_a_crowd_at_the_door(monkeypatch):
    monkeypatch.setattr(doorway, "is_host", lambda request: request.scope["who"] == "host")
    served = []

    async def app(scope, receive, send):
        served.append(scope["who"])

    async def arrive():
        door = doorway.doorway(app)
        await asyncio.gather(*(door({"type": "http", "who": who}, None, None) for who in [*range(50), "host"]))

    run_apart(arrive())
    assert served == ["host", *range(50)]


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
    monkeypatch.setenv(addresses.ADDRESS, "lectern.example")
    assert addresses.room_address() == "lectern.example"


@pytest.mark.parametrize(
    "command",
    [
        [*AEVIZ, "app", "--port"],
        [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=false", "--server.port"],
    ],
    ids=["aeviz", "streamlit"],
)
def test_starting_opens_a_tab_on_the_app(command, home, tmp_path, monkeypatch):
    opened, port = tmp_path / "opened", free_port()
    monkeypatch.setenv("BROWSER", f"{sys.executable} -c \"import sys; open(r'{opened}', 'a').write(sys.argv[1])\" %s")
    with serving([*command, port], port, home) as url:
        assert wait_until(lambda: opened.exists() and opened.read_text()) == f"{url}/"
        assert f"aeviz is at {url}" in (home / "log").read_text()
