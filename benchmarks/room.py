"""A class that acts in the same second, on loopback. The lecturer works on meanwhile.

python -m benchmarks.room                                  # 150 students, then 300
python -m benchmarks.room --students 40 --bursts photo
python -m benchmarks.room --open-files 256                 # started under macOS's default limit; Linux's is 1024
"""

import argparse
import asyncio
import contextlib
import itertools
import multiprocessing
import random
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import psutil

import aeviz
from aeviz.ui.hosts.streamlit.lifespan import raise_open_file_limit
from benchmarks.bursts import BURSTS, CONV, LATENTS, Burst, Later, Seen, codes, watch
from benchmarks.clients import Browser, change_page
from tests.support import AEVIZ, ask, free_port, host_cookie, serving

LONGEST, SHORTEST, ALONE = 120, 5, 4  # seconds: a burst is cut off; is repeated; the lecturer is timed before it
PAUSE = 0.03  # between the lecturer's requests

Timed = list[tuple[float, float]]  # starts and ends


@dataclass
class Outcome:
    """Of one burst."""

    waits: list[float] = field(default_factory=list)  # inf for a student who was not served in time
    errors: list[BaseException] = field(default_factory=list)
    received: int = 0
    memory: int = 0


@contextlib.contextmanager
def room(home: Path, open_files: int | None = None) -> Iterator[tuple[int, str]]:
    """A new server's port, and the host's cookie."""
    port = free_port()
    limited = ["sh", "-c", f'ulimit -S -n {open_files} && exec "$@"', "sh"] if open_files else []
    with serving([*limited, *AEVIZ, "app", "--no-browser", "--behind-proxy", "--port", port], port, home) as url:
        cookie = host_cookie(url, home)["Cookie"]
        ask(f"{url}/aeviz/api/models/{CONV}/shared", b"true", Cookie=cookie)
        yield port, cookie


def lecturer(port: int, cookie: str, line: Connection) -> None:
    """In a process of her own, she changes pages and asks for pictures until she is told to report."""
    times: list[Timed] = [[], []]

    async def keep_on(timed: Timed, act: Callable[[int], Awaitable[None]]) -> None:
        for i in itertools.count():
            timed.append((start := time.time(), np.inf))
            await act(i)
            timed[-1] = start, time.time()
            await asyncio.sleep(PAUSE)

    async def work() -> None:
        browser = Browser(port, cookie)
        async with browser.streamlit() as socket:
            acts = [lambda i: change_page(socket, ("denoise", "compare")[i % 2]), lambda i: browser.fetch(codes(1, i))]
            for act in acts:
                await act(1)
            line.send("ready")
            working = asyncio.gather(*map(keep_on, times, acts))
            while not line.poll() and not working.done():
                await asyncio.sleep(0.1)
            line.send(times)
            await working  # until she is ended

    asyncio.run(work())


async def burst(act: Burst, seen: Seen, port: int, students: range, outcome: Outcome) -> None:
    """They all start within a second."""
    later: Later = []
    waits, start = dict.fromkeys(students, np.inf), time.monotonic()
    [server] = [each for each in psutil.Process().children() if str(port) in each.cmdline()]
    browsers = {number: Browser(port) for number in students}

    async def student(number: int) -> None:
        await asyncio.sleep(random.Random(number).random())
        began = time.monotonic()
        waits[number] = await act(browsers[number], seen, number, later) + time.monotonic() - began

    tasks = [asyncio.create_task(student(number)) for number in students]
    while (open_ := [each for each in tasks + later if not each.done()]) and time.monotonic() < start + LONGEST:
        await asyncio.wait(open_, timeout=0.25)
        with contextlib.suppress(psutil.Error):
            family = [server, *server.children(recursive=True)]
            outcome.memory = max(outcome.memory, sum(each.memory_info().rss for each in family))
    outcome.errors += filter(None, (each.exception() for each in tasks + later if each.done()))
    outcome.waits += waits.values()
    outcome.received = max(each.received for each in browsers.values())
    for task in tasks + later:
        task.cancel()
    for browser in browsers.values():
        browser.close()


def _p95(timed: Timed, start: float, end: float) -> float:
    """In ms. A request that was still waiting at the end counts up to then."""
    return 1000 * float(np.percentile([min(b, end) - a for a, b in timed if b > start and a < end], 95))


def measure(name: str, seen: Seen, home: Path, count: int, open_files: int | None) -> None:
    """Print one burst on a new server."""
    outcome, (ours, hers) = Outcome(), multiprocessing.Pipe()
    with room(home, open_files) as (port, cookie):
        process = multiprocessing.get_context("spawn").Process(target=lecturer, args=(port, cookie, hers), daemon=True)
        process.start()
        ours.recv()
        time.sleep(1 + ALONE)
        start = time.time()
        for first in itertools.count(0, count):  # a short one is repeated by other students, to time the lecturer
            asyncio.run(burst(BURSTS[name], seen, port, range(first, first + count), outcome))
            if (end := time.time()) > start + SHORTEST:
                break
        ours.send("report")
        hers_alone_and_now = [(_p95(each, start - ALONE, start), _p95(each, start, end)) for each in ours.recv()]
        process.kill()
        process.join()
    waits = outcome.waits[:count]
    page, picture = (f"{alone:.0f} → {now:.0f} ms ({now / alone:.1f}×)" for alone, now in hers_alone_and_now)
    print(
        f"  median {np.median(waits):.2f} s, last {max(waits):.2f} s; "
        f"{outcome.received / 1e6:.2f} MB each; {len(outcome.errors)} errors {outcome.errors[:1] or ''}; "
        f"{outcome.memory / 1e6:.0f} MB; lecturer's p95: page {page}, picture {picture}",
        flush=True,
    )


def save_conv(home: Path) -> None:
    """`celeba-beta`'s network after two steps on noise: it costs what a trained one does."""
    noise = np.random.default_rng(0).integers(0, 256, (96, 64, 64, 3), np.uint8)
    recipe = aeviz.named_recipe("celeba-beta").but(name=CONV, steps=2, latents=LATENTS, batch_size=16)
    aeviz.save(aeviz.train(recipe, data=noise), home / "models" / CONV)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[150, 300])
    parser.add_argument("--bursts", nargs="+", choices=list(BURSTS), default=list(BURSTS))
    parser.add_argument("--open-files", type=int, help="the soft limit under which the server is started")
    arguments = parser.parse_args()
    raise_open_file_limit()  # for the students' ends of the sockets
    with tempfile.TemporaryDirectory() as folder:
        save_conv(home := Path(folder))
        with room(home) as (port, _):
            seen = watch(f"http://127.0.0.1:{port}")
        print(f"A browser shrinks the photo to {len(seen.photo.body or b'') / 1e3:.0f} kB in {seen.shrinking:.2f} s,")
        print(f"and integrates a posterior in {seen.integrating:.2f} s. Both count in the waits.")
        for count, name in itertools.product(arguments.students, arguments.bursts):
            print(f"{name}, {count} students", flush=True)
            measure(name, seen, home, count, arguments.open_files)


if __name__ == "__main__":
    main()
