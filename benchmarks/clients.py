"""What a browser does on the wire, cheaply enough that hundreds of them fit beside the server. Loopback only."""

import asyncio
import contextlib
import random
from collections.abc import AsyncIterator
from typing import NamedTuple

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

CONNECTIONS = 6  # that a browser opens to one server


class Fetch(NamedTuple):
    """A GET, or with a body a POST."""

    path: str
    body: bytes | None = None


class Browser:
    """Keeps its connections, accepts gzip, and asks again when it is told that the server is busy."""

    def __init__(self, port: int, cookie: str = "") -> None:
        self.port, self.cookie, self.received, self.refusals = port, cookie, 0, 0
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []
        self._slots = asyncio.Semaphore(CONNECTIONS)

    async def once(self, fetch: Fetch) -> int:
        """The status of one try."""
        async with self._slots:
            self._idle = [each for each in self._idle if not each[0].at_eof()]
            streams = (
                self._idle.pop() if self._idle else await asyncio.open_connection("127.0.0.1", self.port, limit=2**21)
            )
            reader, writer = streams
            lines = [f"{'POST' if fetch.body else 'GET'} {fetch.path} HTTP/1.1", f"Host: 127.0.0.1:{self.port}"]
            lines += ["Accept-Encoding: gzip", f"Cookie: {self.cookie}", f"Content-Length: {len(fetch.body or b'')}"]
            writer.write("\r\n".join([*lines, "", ""]).encode() + (fetch.body or b""))
            head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
            headers = dict(line.split(": ", 1) for line in head.split("\r\n")[1:-2])
            self.received += len(head) + len(await reader.readexactly(int(headers.get("content-length", 0))))
            while "transfer-encoding" in headers:
                self.received += len(piece := await reader.readexactly(int(await reader.readline(), 16) + 2))
                if len(piece) == 2:
                    break
            if headers.get("connection") == "close":
                writer.close()
            else:
                self._idle.append(streams)
            return int(head[9:12])

    async def fetch(self, fetch: Fetch) -> None:
        """Until it is answered, as widgets/data/server.js does."""
        while (status := await self.once(fetch)) == 503:
            self.refusals += 1
            await asyncio.sleep(random.uniform(1, 3))
        if status != 200:
            raise RuntimeError(f"{fetch.path}: status {status}")

    async def fetch_all(self, fetches: list[Fetch]) -> None:
        """As many at a time as it has connections."""
        await asyncio.gather(*map(self.fetch, fetches))

    @contextlib.asynccontextmanager
    async def streamlit(self) -> AsyncIterator[ClientConnection]:
        """Streamlit's socket."""
        options = {"additional_headers": {"Cookie": self.cookie}, "open_timeout": None, "ping_interval": None}
        address = f"ws://127.0.0.1:{self.port}/_stcore/stream"
        async with connect(address, subprotocols=["streamlit"], proxy=None, close_timeout=0, **options) as socket:  # type: ignore[list-item, arg-type]
            yield socket

    def close(self) -> None:
        for _, writer in self._idle:
            writer.close()


async def change_page(socket: ClientConnection, page: str) -> None:
    """Ask Streamlit for a page, and wait until its script has finished."""
    message = BackMsg()
    message.rerun_script.page_name = page
    await socket.send(message.SerializeToString())
    kinds: set[str | None] = set()
    while "script_finished" not in kinds:
        answer = ForwardMsg.FromString(await socket.recv(decode=False))
        kinds |= {answer.WhichOneof("type"), answer.delta.new_element.WhichOneof("type")}
    if kinds & {"exception", "page_not_found"}:
        raise RuntimeError(f"{page}: {kinds}")
