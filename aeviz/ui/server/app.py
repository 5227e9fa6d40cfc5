"""`create_app`: the features' routes, put together as one ASGI app."""

import contextlib
from collections.abc import AsyncIterator

from starlette.routing import Mount, Router
from starlette.types import Receive, Scope, Send

from aeviz.ui.features.classroom import routes as classroom
from aeviz.ui.features.explore import routes as explore
from aeviz.ui.features.models import inference_routes, names_routes
from aeviz.ui.features.models import routes as models
from aeviz.ui.features.pages import routes as pages
from aeviz.ui.features.photos import routes as photos
from aeviz.ui.features.training import routes as training
from aeviz.ui.features.uploads import data_routes, photo_routes
from aeviz.ui.features.words import routes as words
from aeviz.ui.server.priority_middleware import PriorityMiddleware
from aeviz.ui.server.settings import Settings
from aeviz.ui.server.state import Server
from aeviz.ui.server.visit import SERVER

FEATURES = (
    pages,
    models,
    inference_routes,
    names_routes,
    classroom,
    photo_routes,
    data_routes,
    explore,
    training,
    photos,
    words,
)


class App(Server):
    """A server that answers requests under its `base_path`. It closes when its ASGI lifespan ends."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        routes = PriorityMiddleware(Router([route for feature in FEATURES for route in feature.ROUTES]))
        self._router = Router([Mount(settings.base_path, routes)], lifespan=self._lifespan)

    @contextlib.asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[None]:
        with contextlib.closing(self):
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._router({**scope, SERVER: self}, receive, send)


def create_app(settings: Settings) -> App:
    """An ASGI app that owns all its state. It needs no Streamlit, and imports torch only when a model must run."""
    return App(settings)
