"""How long requests take, for Prometheus."""

import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Timing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                # The route's name and never the path, which would make a series per run.
                operation = getattr(scope.get("route"), "name", None) or "other"
                series = scope["state"]["services"].request_seconds
                series.labels(operation, message["status"]).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, send_timed)
