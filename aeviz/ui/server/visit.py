"""A request, with who sent it and the server's means to answer it. Every handler is given one."""

import asyncio
import functools
import hashlib
import re
from collections.abc import AsyncIterator, Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from aeviz.errors import AevizError
from aeviz.files import readable
from aeviz.recipes.schema import first_problem
from aeviz.ui.server.settings import Settings
from aeviz.ui.server.state import Server
from aeviz.ui.server.tasks import MAX_WAITING, Priority, Where

T = TypeVar("T")
Message = TypeVar("Message", bound=BaseModel)

SERVER = "aeviz.server"  # its key in a request's ASGI scope
VISITOR_COOKIE = "aeviz_visitor"
SECONDS_BEFORE_PROGRESS = 0.4


class Refused(AevizError):
    """A request that gets an HTTP status other than 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Pending(Exception):
    """What was asked for is under way. The answer is 202 with this progress, and the page asks again."""

    def __init__(self, progress: dict[str, Any]) -> None:
        self.progress = progress


class Visit(Request):
    """The host has the machine's models and files. A visitor has at most a folder of her own."""

    @property
    def server(self) -> Server:
        return self.scope[SERVER]

    @property
    def settings(self) -> Settings:
        return self.server.settings

    @functools.cached_property
    def is_host(self) -> bool:
        return self.settings.is_private or self.server.host_key.is_in(self.cookies)

    @property
    def priority(self) -> Priority:
        return Priority.HOST if self.is_host else Priority.VISITOR

    @property
    def may_train(self) -> bool:
        """Whether she may upload data and train, both of which write to the disk."""
        return self.is_host or self.settings.allow_training

    def token(self, cookie: str) -> str | None:
        """The random number in one of the cookies that tell browsers apart."""
        token = self.cookies.get(cookie, "")
        return token if re.fullmatch(r"[0-9a-f]{32}", token) else None

    @property
    def user_dir(self) -> Path | None:
        """The folder for her uploads and models, if she has one."""
        if self.is_host:
            return self.settings.home
        if not (self.may_train and (token := self.token(VISITOR_COOKIE))):
            return None
        return self.settings.home / "visitors" / hashlib.sha256(token.encode()).hexdigest()[:16]

    def require_host(self) -> None:
        if not self.is_host:
            raise Refused(403, "Only the host may do that. The host's link is in the terminal that started aeviz.")

    def require_user_dir(self) -> Path:
        """Her folder, for a request that needs to write."""
        if not self.may_train:
            raise Refused(403, "Only the host may train here. The host's link is in the terminal that started aeviz.")
        if self.user_dir is None:
            raise Refused(403, "Training needs cookies, to tell your data from other visitors'. Allow them and reload.")
        return self.user_dir

    def without_paths(self, text: str) -> str:
        """A message that tells a visitor nothing of the server's folders."""
        return text if self.is_host else text.replace(str(self.settings.home), "…")

    async def chunks(self, limit: int) -> AsyncIterator[bytes]:
        """The body, piece by piece. It is refused from its declared length, or as soon as it passes `limit` bytes."""
        too_large = Refused(413, f"That is too large: the limit is {readable(limit)}.")
        declared, seen = self.headers.get("content-length", ""), 0
        if declared.isdecimal() and int(declared) > limit:
            raise too_large
        async for chunk in self.stream():
            seen += len(chunk)
            if seen > limit:
                raise too_large
            yield chunk

    async def read(self, limit: int) -> bytes:
        """The whole body, of at most `limit` bytes."""
        return b"".join([chunk async for chunk in self.chunks(limit)])

    async def read_json(self, kind: type[Message], called: str = "message") -> Message:
        """The body, checked against a model."""
        try:
            return kind.model_validate_json(await self.read(2**16))
        except ValidationError as error:
            raise AevizError(f"Bad {called}: {first_problem(error)}.") from None

    async def run(self, work: Callable[[], T], where: Where, key: Hashable = None, max_waiting: int = MAX_WAITING) -> T:
        """The result of `work`. Those who ask for one `key` at the same time share one task."""
        task = self.server.tasks.submit(key, work, where, self.priority, max_waiting=max_waiting)
        return await asyncio.wrap_future(task.future)

    async def cached(self, key: Hashable, work: Callable[[], T], where: Where, max_waiting: int = MAX_WAITING) -> T:
        """`run`, unless the cache has the result."""
        if (found := self.server.cache.get(key)) is not None:
            return found
        return self.server.cache.put(key, await self.run(work, where, key, max_waiting))

    async def poll(self, key: Hashable, work: Callable[[], T], where: Where, doing: str) -> T:
        """The result of long work if it comes within a moment. Otherwise this raises `Pending`."""
        task = self.server.tasks.poll(key, work, where, self.priority)
        result = asyncio.wrap_future(task.future)
        await asyncio.wait([result], timeout=SECONDS_BEFORE_PROGRESS)
        if result.cancel():
            working = doing if task.is_started else f"{doing} is waiting its turn"
            raise Pending({"working": working, "fraction": None} | task.progress)
        self.server.tasks.forget(task)
        if (error := result.exception()) and not isinstance(error, AevizError):  # a user's networks may raise anything
            raise AevizError(f"{doing} failed with {type(error).__name__}: {error}") from error
        return result.result()
