"""The one place where errors become HTTP answers."""

import json
import logging
import sqlite3
from collections.abc import Mapping
from typing import Any

import psycopg
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from sqlalchemy import exc
from starlette.exceptions import HTTPException

from kgmodels.errors import (
    AmbiguousNameError,
    CheckpointError,
    DownloadError,
    KgmodelsError,
    TooLargeError,
    UnknownNameError,
)
from kgmodels_api.http.verdict import Verdict
from kgmodels_store.errors import ConflictError, NotFoundError, QueueFullError, is_disk_full

log = logging.getLogger(__name__)

STATUSES: dict[type[KgmodelsError], int] = {
    NotFoundError: 404,
    UnknownNameError: 404,
    AmbiguousNameError: 409,
    ConflictError: 409,
    TooLargeError: 413,
    KgmodelsError: 422,
    QueueFullError: 429,
    CheckpointError: 500,
    DownloadError: 424,
}
# The drivers' own errors escape from `revision.current`, which uses a bare connection.
OUTAGES = (
    exc.OperationalError,
    exc.TimeoutError,
    sqlite3.OperationalError,
    psycopg.OperationalError,
)


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy.")
    fields: dict[str, str] = Field({}, description="What is wrong with each input at fault.")
    suggestions: list[str] = Field([], description="Known names close to an unknown one.")
    choices: list[str] = Field([], description="What an ambiguous request could mean.")
    verdict: Verdict | None = Field(None, description="The figures that refused a promotion.")


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request was refused, and changed nothing."},
    503: {"model": Problem, "description": "The database or its disk is not available."},
}


def problem(
    status: int, detail: str, headers: Mapping[str, str] | None = None, **more: object
) -> Response:
    # Escaped to ASCII, since a message may quote input that is not valid Unicode.
    body = json.dumps({"detail": detail, **{key: value for key, value in more.items() if value}})
    return Response(body, status, headers, media_type="application/json")


def unavailable(error: Exception) -> Response:
    log.warning("The database is not available: %s", error)
    detail = "The database cannot be reached, or its disk is full. Try again shortly."
    return problem(503, detail, {"Retry-After": "5"})


def handle_in(app: FastAPI) -> None:
    @app.exception_handler(KgmodelsError)
    async def refused(_: Request, error: KgmodelsError) -> Response:
        verdict: Verdict | None = getattr(error, "verdict", None)
        return problem(
            next(STATUSES[kind] for kind in type(error).__mro__ if kind in STATUSES),
            str(error),
            fields=getattr(error, "fields", None),
            suggestions=getattr(error, "suggestions", None),
            choices=getattr(error, "ids", None),
            verdict=verdict and verdict.model_dump(),
        )

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        fields = {_place(fault): fault["msg"] for fault in error.errors()}
        return problem(422, "; ".join(map(": ".join, fields.items())), fields=fields)

    @app.exception_handler(HTTPException)
    async def plain(request: Request, error: HTTPException) -> Response:
        if is_disk_full(error.__cause__):  # While an upload was being received.
            return await unexpected(request, error.__cause__)
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: BaseException | None) -> Response:
        if is_disk_full(error):
            return problem(503, "The server's temporary folder is full. Free some space on it.")
        return problem(500, "This is a fault in kgmodels. The server's log has the traceback.")

    async def outage(_: Request, error: Exception) -> Response:
        return unavailable(error)

    for kind in OUTAGES:
        app.add_exception_handler(kind, outage)


def _place(fault: Mapping[str, Any]) -> str:
    source, *path = fault["loc"]
    return str(path[0] if path and fault["type"] != "json_invalid" else source)
