"""The checks that every request passes before any route, or any of its body, is read."""

import re
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgmodels_api.http.errors import OUTAGES, problem, unavailable
from kgmodels_store import actor, tokens
from kgmodels_store.settings import Settings

PRIVATE_PATHS = ("/api/", "/predict", "/query", "/metrics")
UPLOAD_PATHS = re.compile(
    r"/api/(datasets(/[^/]+/versions)?(/preview)?|datasets/[^/]+/reviews/file|runs/publish)/?"
)
"""The routes that take files. Any other body is read whole, so has a lower limit."""
ASKING_PATHS = ("/predict", "/query")
READING_METHODS = ("GET", "HEAD")
RESPONSE_HEADERS = (
    (b"cache-control", b"no-cache"),  # An index.html kept past an upgrade names assets now gone.
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (
        b"content-security-policy",
        b"default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        b"frame-ancestors 'none'",
    ),
)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *RESPONSE_HEADERS]
            await send(message)

        headers = Headers(scope=scope)
        is_upload = scope["method"] == "POST" and UPLOAD_PATHS.fullmatch(scope["path"])
        setting = "max_upload_bytes" if is_upload else "max_request_bytes"
        limit = getattr(self._settings, setting)
        refusal = (
            _from_another_site(headers)
            or await self._unauthorised(scope, headers)
            or _unreadable(scope, headers, limit, setting)
        )
        received = 0

        async def receive_within_limit() -> Message:
            """A body need not declare its length."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, _too_large(f"over {limit:,}", limit, setting))
            return message

        with actor.acting_as(scope["state"].get("token_name") or actor.local_user()):
            return await (refusal or self._app)(scope, receive_within_limit, send_with_headers)

    async def _unauthorised(self, scope: Scope, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        is_local, is_private = is_loopback(name), scope["path"].startswith(PRIVATE_PATHS)
        if is_local and not is_private:
            return None
        try:
            is_required, rights = await scope["state"]["services"].access()
        except OUTAGES as error:
            return unavailable(error)
        # A page of another site can have its own name lead here.
        if not is_required and not is_local:
            return problem(
                403,
                f"Without a token this service answers only to localhost, not to {name!r}. "
                "To serve other names, make one with `kgmodels token create NAME`.",
            )
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        if not is_private or not (is_required or secret):
            return None
        scope["state"]["token_name"], can_write = rights.get(tokens.digest(secret), ("", None))
        if can_write is None:
            return problem(
                401,
                "The token is missing, wrong or revoked. Send `Authorization: Bearer TOKEN`; "
                "`kgmodels token create` on the server makes one.",
                {"WWW-Authenticate": "Bearer"},
            )
        only_reads = scope["method"] in READING_METHODS or scope["path"].startswith(ASKING_PATHS)
        if not can_write and not only_reads:
            return problem(403, "This token is read-only. Use a read-write token.")
        return None


def _from_another_site(headers: Headers) -> Response | None:
    host = headers.get("host", "")
    if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
        return problem(
            403,
            "Pages of other sites may not use this service. "
            "A proxy in front of it must pass the Host header on unchanged.",
        )
    return None


def _too_large(size: str, limit: int, setting: str) -> str:
    return (
        f"The request has {size} bytes and the limit is {limit:,}. "
        f"Send less, or raise KGMODELS_{setting.upper()}."
    )


def _unreadable(scope: Scope, headers: Headers, limit: int, setting: str) -> Response | None:
    if (length := int(headers.get("content-length", 0))) > limit:
        return problem(413, _too_large(f"{length:,}", limit, setting))
    if "\0" in scope["path"] or b"%00" in scope["query_string"]:
        return problem(422, "The address holds a NUL character, which no name may have.")
    return None
