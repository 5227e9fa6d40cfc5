"""A hundred visitors on loopback, beside a lone one.

Each speaks Streamlit's own protocol. They arrive within 30 s, then each causes a rerun about every 10 s for five
minutes, one in five a change of page. A response lasts until the script has finished. A visitor also fetches what a
browser does for each page, once; those requests are timed apart.
"""

import asyncio
import random
import time
from collections import defaultdict
from urllib.parse import urlsplit

import numpy as np
import psutil
from playwright.sync_api import Request, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from aeviz.ui.slides import CHAPTERS, LECTURE
from benchmarks.servers import streamlit
from tests.browser.driving import DESK, launch, visit

VISITORS, ARRIVAL, STAY, PAUSE = 100, 30.0, 300.0, 10.0
LONE_PAUSE, LONE_STAY = 0.5, 60.0
PAGES = [page for page in LECTURE if page not in CHAPTERS["Your own"]]  # a room's visitors may not train

Fetch = tuple[str, bytes | None]  # a path, and the body if it is a POST
Times = dict[str, list[float]]


def fetches_of_pages(url: str) -> dict[str, list[Fetch]]:
    """What a real browser asks for on each page, Streamlit's own files included."""
    found: dict[str, list[Fetch]] = {name: [] for name in PAGES}
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for name, fetches in found.items():

            def keep(request: Request, fetches: list[Fetch] = fetches) -> None:
                if request.url.startswith((f"{url}/aeviz/", f"{url}/static/")):
                    fetches.append((urlsplit(request.url).path, request.post_data_buffer))

            page = browser.new_page(viewport=DESK, reduced_motion="reduce")
            page.on("request", keep)
            visit(page, url if name == "home" else f"{url}/{name}")
            page.get_by_text("Server:").wait_for()
            page.close()
    return found


async def fetch_all(url: str, fetches: list[Fetch], times: Times) -> None:
    """One after the other, accepting gzip as a browser does."""
    address = urlsplit(url)
    for path, body in fetches:
        start = time.perf_counter()
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: {address.netloc}\r\nAccept-Encoding: gzip\r\n"
        writer.write(f"{head}Connection: close\r\nContent-Length: {len(body or b'')}\r\n\r\n".encode() + (body or b""))
        answer = await reader.read()
        writer.close()
        if not answer.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{path}: {answer[:40]!r}")
        times["fetch"].append(time.perf_counter() - start)


async def rerun(socket: ClientConnection, page: str, times: Times) -> None:
    """Ask for a page and wait until its script has finished."""
    message, start = BackMsg(), time.perf_counter()
    message.rerun_script.page_name = "" if page == "home" else page
    await socket.send(message.SerializeToString())
    kinds = set()
    while True:
        answer = ForwardMsg.FromString(await asyncio.wait_for(socket.recv(decode=False), 30))
        kinds |= {answer.WhichOneof("type"), answer.delta.new_element.WhichOneof("type")}
        if "script_finished" in kinds:
            break
    if kinds & {"exception", "page_not_found"} or "bidi_component" not in kinds:
        raise RuntimeError(f"{page}: {kinds}")
    times["response"].append(time.perf_counter() - start)


async def visitor(url: str, fetches: dict[str, list[Fetch]], times: Times, seed: int, alone: bool) -> None:
    """One visit, from arrival to leaving."""
    chance, page, cached = random.Random(seed), "home", set[Fetch]()
    await asyncio.sleep(0 if alone else chance.uniform(0, ARRIVAL))
    leaves = time.monotonic() + (LONE_STAY if alone else STAY)
    async with connect(f"ws{url[4:]}/_stcore/stream", subprotocols=["streamlit"], proxy=None) as socket:  # type: ignore[list-item]
        while time.monotonic() < leaves:
            await rerun(socket, page, times)
            if new := [fetch for fetch in fetches[page] if fetch not in cached]:
                await fetch_all(url, new, times)
                cached.update(new)
            await asyncio.sleep((LONE_PAUSE if alone else PAUSE) * chance.uniform(0.5, 1.5))
            page = chance.choice([each for each in PAGES if each != page]) if chance.random() < 0.2 else page


async def measure(url: str, fetches: dict[str, list[Fetch]]) -> None:
    """Print the lone visitor's times, the room's, and the server's memory."""
    (server,) = (child for child in psutil.Process().children() if "streamlit" in child.cmdline())
    lone: Times = defaultdict(list)
    room: Times = defaultdict(list)
    await visitor(url, fetches, lone, 0, alone=True)
    visits = asyncio.gather(*(visitor(url, fetches, room, i, False) for i in range(VISITORS)), return_exceptions=True)
    memory = []
    while not visits.done():
        await asyncio.wait([visits], timeout=30)
        memory.append(round(server.memory_info().rss / 1e6))
    errors = [error for error in visits.result() if error]
    for kind in ("response", "fetch"):
        alone, together = (1000 * np.percentile(times[kind], 95) for times in (lone, room))
        print(f"{kind} p95: {alone:.1f} ms alone, {together:.1f} ms of {len(room[kind])}: {together / alone:.1f} times")
    print(f"errors: {len(errors)} {errors[:3]}\nserver memory every 30 s, MB: {memory}")


if __name__ == "__main__":
    with streamlit() as address:
        asyncio.run(measure(address, fetches_of_pages(address)))
