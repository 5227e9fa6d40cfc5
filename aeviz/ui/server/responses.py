"""The kinds of answer: JSON and raw bytes that nobody keeps, and compressed files that browsers do keep."""

import asyncio
import gzip
import hashlib
import mimetypes
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

IMMUTABLE, REVALIDATE = "private, max-age=31536000, immutable", "private, no-cache"
CHUNK_BYTES = 2**18

mimetypes.add_type("text/javascript", ".js")  # some Windows registries say text/plain, which browsers will not run


def json_response(content: object, status: int = 200) -> Response:
    return JSONResponse(content, status, {"Cache-Control": "no-store"})


def binary_response(content: bytes) -> Response:
    """Bytes that gzip would only slow down. Naming an encoding makes Streamlit's middleware leave them alone."""
    headers = {"Cache-Control": "no-store", "Content-Encoding": "identity"}
    return Response(content, media_type="application/octet-stream", headers=headers)


class ChunkedResponse(Response):
    """A slow phone holds one chunk of this in the server's memory, not a copy of the whole."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        for start in range(0, len(self.body), CHUNK_BYTES):
            if start:
                await asyncio.sleep(0)
            end = start + CHUNK_BYTES
            await send({"type": "http.response.body", "body": self.body[start:end], "more_body": end < len(self.body)})


@dataclass(frozen=True)
class Gzipped:
    """A file that is compressed once and sent many times."""

    content: bytes
    name: str  # its ending gives the media type
    etag: str

    @classmethod
    def of(cls, content: bytes, name: str = "") -> "Gzipped":
        """A file without a name is weights, which shrink no further for more effort."""
        zipped = gzip.compress(content, 6 if name else 1, mtime=0)
        return cls(zipped, name, hashlib.sha256(zipped).hexdigest()[:24])

    @property
    def nbytes(self) -> int:
        return len(self.content)

    def response(self, request: Request, cache_control: str = REVALIDATE) -> Response:
        """The file, or 304 for a browser that has it."""
        headers = {"Cache-Control": cache_control, "ETag": f'W/"{self.etag}"', "Vary": "Accept-Encoding"}
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        media_type = mimetypes.guess_type(self.name)[0] or "application/octet-stream"
        if "gzip" in request.headers.get("accept-encoding", ""):
            return ChunkedResponse(self.content, headers=headers | {"Content-Encoding": "gzip"}, media_type=media_type)
        return Response(gzip.decompress(self.content), headers=headers, media_type=media_type)
