"""Answers that are made and compressed once, and that browsers keep."""

import asyncio
import functools
import gzip
import hashlib
import mimetypes
from dataclasses import dataclass
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

FOR_GOOD, ASK_FIRST = "private, max-age=31536000, immutable", "private, no-cache"
PIECE = 2**18  # bytes

mimetypes.add_type("text/javascript", ".js")  # some Windows registries say text/plain, which browsers will not run


class _InPieces(Response):
    """A slow phone then holds one piece in the server's memory, not a copy of the whole."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        for start in range(0, len(self.body), PIECE):
            if start:
                await asyncio.sleep(0)
            more = start + PIECE < len(self.body)
            await send({"type": "http.response.body", "body": self.body[start : start + PIECE], "more_body": more})


@dataclass(frozen=True)
class Packed:
    """A file, compressed."""

    zipped: bytes
    kind: str
    tag: str

    @classmethod
    def of(cls, content: bytes, name: str = "") -> "Packed":
        """`name` gives the kind. What has none is weights, which shrink no further for more effort."""
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        zipped = gzip.compress(content, 6 if name else 1, mtime=0)
        return cls(zipped, kind, f'W/"{hashlib.sha256(zipped).hexdigest()[:24]}"')

    def response(self, request: Request, cache: str = ASK_FIRST) -> Response:
        """The file, or 304 for a browser that has it."""
        headers = {"Cache-Control": cache, "ETag": self.tag, "Vary": "Accept-Encoding"}
        if request.headers.get("if-none-match") == self.tag:
            return Response(status_code=304, headers=headers)
        if "gzip" in request.headers.get("accept-encoding", ""):
            return _InPieces(self.zipped, headers=headers | {"Content-Encoding": "gzip"}, media_type=self.kind)
        return Response(gzip.decompress(self.zipped), headers=headers, media_type=self.kind)


@functools.lru_cache(maxsize=512)
def packed_file(path: Path, _version: object) -> Packed:
    """A file of the package."""
    return Packed.of(path.read_bytes(), path.name)
