"""A class that acts in the same second, on loopback, beside the first release. The lecturer works on meanwhile.

python -m benchmarks.room                                  # 150 students, then 300
python -m benchmarks.room --students 40 --bursts photo --alone
"""

import argparse
import asyncio
import contextlib
import itertools
import multiprocessing
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import psutil

from benchmarks.bursts import BURSTS, CONV, LATENTS, Burst, Later, Seen, codes, watch
from benchmarks.clients import Browser, change_page
from benchmarks.released import released_tree
from tests.support import AEVIZ, ROOT, ask, free_port, host_cookie, serving

LONGEST, SHORTEST, ALONE = 120, 5, 4  # seconds: a burst is cut off; is repeated; the lecturer is timed before it
PAUSE = 0.03  # between the lecturer's requests

Timed = list[tuple[float, float]]  # starts and ends


@dataclass
class Outcome:
    """Of one burst on one version."""

    waits: list[float] = field(default_factory=list)  # inf for a student who was not served in time
    errors: list[BaseException] = field(default_factory=list)
    received: int = 0
    memory: int = 0


@contextlib.contextmanager
def room(home: Path, is_release: bool) -> Iterator[tuple[int, str]]:
    """A new server's port, and the host's cookie. The release has no secret, and treats everyone alike."""
    port, tree = free_port(), released_tree() if is_release else ROOT
    flags = [] if is_release else ["--behind-proxy"]
    os.environ["PYTHONPATH"] = str(tree)
    with serving([*AEVIZ, "app", "--no-browser", "--port", port, *flags], port, home, tree) as url:
        cookie = "" if is_release else host_cookie(url, home)["Cookie"]
        if not is_release:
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
    """They all start within a second. The release is left as soon as its median is known."""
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
        if seen.is_release and np.median(list(waits.values())) < time.monotonic() - start - 1:
            break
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


def measure(name: str, seen: Seen, home: Path, count: int) -> float:
    """Print one burst on a new server, and return the median wait."""
    outcome, (ours, hers) = Outcome(), multiprocessing.Pipe()
    with room(home, seen.is_release) as (port, cookie):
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
    median, last = float(np.median(waits)), "" if seen.is_release else f", last {max(waits):.2f} s"
    page, picture = (f"{alone:.0f} → {now:.0f} ms ({now / alone:.1f}×)" for alone, now in hers_alone_and_now)
    print(
        f"  {'release' if seen.is_release else 'now    '} median {median:.2f} s{last}; "
        f"{outcome.received / 1e6:.2f} MB each; {len(outcome.errors)} errors {outcome.errors[:1] or ''}; "
        f"{outcome.memory / 1e6:.0f} MB; lecturer's p95: page {page}, picture {picture}",
        flush=True,
    )
    return median


def save_conv(home: Path) -> None:
    """`celeba-beta`'s network after two steps on noise, saved by the release: it costs what a trained one does."""
    np.save(home / "noise.npy", np.random.default_rng(0).integers(0, 256, (96, 64, 64, 3), np.uint8))
    settings = [f"--set={each}" for each in ("steps=2", f"latents={LATENTS}", "batch_size=16")]
    command = [*AEVIZ, "train", "celeba-beta", "--data", home / "noise.npy", "--out", home / "models" / CONV, *settings]
    subprocess.run(list(map(str, command)), cwd=released_tree(), check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[150, 300])
    parser.add_argument("--bursts", nargs="+", choices=list(BURSTS), default=list(BURSTS))
    parser.add_argument("--alone", action="store_true", help="leave out the release")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        save_conv(home := Path(folder))
        versions = []
        for is_release in [False] if arguments.alone else [False, True]:
            with room(home, is_release) as (port, _):
                versions.append(watch(f"http://127.0.0.1:{port}", is_release))
        now = versions[0]
        print(f"A browser shrinks the photo to {len(now.photo.body or b'') / 1e3:.0f} kB in {now.shrinking:.2f} s,")
        print(f"and integrates a posterior in {now.integrating:.2f} s. Both count in the waits.")
        for count, name in itertools.product(arguments.students, arguments.bursts):
            print(f"{name}, {count} students", flush=True)
            ours, *theirs = (measure(name, seen, home, count) for seen in versions)
            for median in theirs:
                print(f"  {'over ' * (median > LONGEST)}{min(median, LONGEST) / ours:.1f} times sooner")


if __name__ == "__main__":
    main()
