"""HTTP to one service: its refusals as exceptions, and retries where they are safe."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from ipaddress import ip_address
from typing import IO, Any

import httpx
from tenacity import Retrying, retry_if_exception, wait_exponential

from kgmodels.errors import KgmodelsError
from kgmodels_client.encoding import encoded, given
from kgmodels_client.errors import ServiceError, UnavailableError

NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
TRANSIENT = (httpx.TransportError, UnavailableError)
OUTAGE_STATUSES = (502, 503, 504)
# Below uvicorn's 5 s, so that no request goes out on a connection that the server is closing.
KEEP_ALIVE = httpx.Limits(max_connections=100, max_keepalive_connections=20, keepalive_expiry=2)

_retrying = ContextVar("retrying", default=True)


@contextmanager
def single_tries() -> Iterator[None]:
    """For a caller that will ask again in any case, and has its own clock to watch."""
    earlier = _retrying.set(False)
    try:
        yield
    finally:
        _retrying.reset(earlier)


class Transport:
    def __init__(self, url: str, token: str | None, timeout: float, retry_seconds: float) -> None:
        base = _checked(url)
        self.url = str(base.copy_with(userinfo=b"")).rstrip("/")
        self._retry_seconds = retry_seconds
        self.has_answered = False
        headers = {"Accept": "application/json"}
        if token := (token or "").strip():
            if not (token.isascii() and token.isprintable()):
                raise KgmodelsError("The token holds characters that no token has. Copy it again.")
            headers["Authorization"] = f"Bearer {token}"
        try:
            self._http = httpx.Client(
                base_url=base,
                headers=headers,
                timeout=httpx.Timeout(timeout, connect=5),
                limits=KEEP_ALIVE,
                # Loading certificates takes a tenth of a command's time. No redirect is followed.
                verify=base.scheme == "https",
                # A proxy from the environment would take this machine's address for its own.
                trust_env=not _is_loopback(base.host),
            )
        except (ValueError, httpx.InvalidURL) as error:
            raise KgmodelsError(
                "A proxy in ALL_PROXY, HTTP_PROXY or HTTPS_PROXY cannot be used. Write it as "
                "http://, https:// or socks5://HOST:PORT, or unset it."
            ) from error

    def close(self) -> None:
        self._http.close()

    def json(self, method: str, path: str, **options: Any) -> Any:
        response = self._exchange(method, path, **options)
        if response.status_code == httpx.codes.NO_CONTENT:
            return None
        try:
            return response.json()
        except ValueError:
            raise self._refusal(response) from None

    def download(self, path: str, file: IO[bytes], body: Any = None, **query: object) -> None:
        method = "GET" if body is None else "POST"
        self._exchange(method, path, params=query, body=body, repeatable=True, into=file)

    def _exchange(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        body: Mapping[str, object] | None = None,
        repeatable: bool = False,
        into: IO[bytes] | None = None,
        **options: Any,
    ) -> httpx.Response:
        repeatable |= method == "GET"
        if body is not None:
            options["content"] = encoded(given(body))
            options["headers"] = {"Content-Type": "application/json", **options.get("headers", {})}

        def send() -> httpx.Response:
            request = self._http.build_request(method, path, params=given(params or {}), **options)
            return self._once(request, into)

        def is_safe_to_repeat(fault: BaseException) -> bool:
            # Where nothing has ever answered, the address is wrong or nobody has started it.
            safe = self.has_answered if isinstance(fault, NEVER_SENT) else repeatable
            return safe and isinstance(fault, TRANSIENT) and _retrying.get()

        # From the first failure, which may come late in a long transfer.
        deadline = cache(lambda: time.monotonic() + self._retry_seconds)
        try:
            return Retrying(
                retry=retry_if_exception(is_safe_to_repeat),
                stop=lambda state: time.monotonic() + state.upcoming_sleep > deadline(),
                wait=wait_exponential(0.1, max=2),
                reraise=True,
            )(send)
        except TRANSIENT as fault:
            in_doubt = not (isinstance(fault, NEVER_SENT) or repeatable)
            raise self._unavailable(fault, in_doubt) from None
        except httpx.InvalidURL as error:
            raise KgmodelsError(f"These names do not fit in an address ({error}).") from None

    def _once(self, request: httpx.Request, into: IO[bytes] | None) -> httpx.Response:
        with closing(self._http.send(request, stream=True)) as response:
            self.has_answered = True
            if into is not None and response.is_success:
                into.seek(0)
                into.truncate()
                into.writelines(response.iter_bytes())
            else:
                response.read()
        if not response.is_success:
            raise self._refusal(response)
        return response

    def _refusal(self, response: httpx.Response) -> KgmodelsError:
        problem: Mapping[str, Any] = {}
        detail = (
            f"{self.url} answered {response.status_code} {response.reason_phrase}, but not as "
            "kgmodels does. Check the address, and any proxy in front of the service."
        )
        with suppress(ValueError, LookupError, TypeError):
            detail, problem = str(response.json()["detail"]), response.json()
        if response.status_code in OUTAGE_STATUSES:
            return UnavailableError(detail)
        return ServiceError(detail, response.status_code, problem)

    def _unavailable(self, fault: Exception, in_doubt: bool) -> UnavailableError:
        if isinstance(fault, UnavailableError):
            message = str(fault)
        elif isinstance(fault, NEVER_SENT):
            message = (
                f"No service answers at {self.url} ({fault}). Start one with `kgmodels serve`, "
                "or set KGMODELS_URL to where yours is."
            )
        else:
            message = f"The service at {self.url} broke off ({fault or type(fault).__name__})."
        if in_doubt:
            message += " The request may have been carried out: look before you send it again."
        return UnavailableError(message)


def _checked(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        parsed = httpx.URL(url.strip() if "://" in url else f"http://{url.strip()}")
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 2**16:
            return parsed.copy_with(query=None, fragment=None)
    raise KgmodelsError(f"{url!r} is no address of a service, as http://127.0.0.1:8000 is.")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost"
