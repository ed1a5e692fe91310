"""Requests, answers and errors."""

import json
import secrets
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Protocol, TypeAlias, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from nearset import errors
from nearset._inputs import encode


class Page(Protocol):
    next: str


T = TypeVar("T")
AnyPage = TypeVar("AnyPage", bound=Page)
Parameters: TypeAlias = Mapping[str, str | int | float | bool | list[str] | None]
Body: TypeAlias = Mapping[str, object] | bytes | Iterable[bytes] | None

_ERRORS = {
    400: errors.InvalidError,
    401: errors.DeniedError,
    403: errors.DeniedError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    412: errors.ConflictError,
    413: errors.InvalidError,
    422: errors.InvalidError,
    429: errors.BusyError,
    503: errors.BusyError,
}


class Connection:
    """A server's address and token."""

    def __init__(self, url: str, token: str | None, use_proxy: bool, progress: bool) -> None:
        self.progress = progress
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # An exhaustive search may take any time to answer.
        timeout = httpx.Timeout(None, connect=10)
        self.http = httpx.Client(base_url=url, headers=headers, timeout=timeout, trust_env=use_proxy)
        weakref.finalize(self, self.http.close)

    @contextmanager
    def stream(
        self, method: str, path: str, body: Body = None, query: Parameters | None = None
    ) -> Iterator[httpx.Response]:
        if self.http.is_closed:
            raise errors.UnreachableError("the client is closed")
        content_type = "application/json" if isinstance(body, Mapping) else "application/octet-stream"
        try:
            with self.http.stream(
                method,
                path,
                content=encode(body) if isinstance(body, Mapping) else body,
                params={name: value for name, value in (query or {}).items() if value is not None},
                headers={"Content-Type": content_type},
            ) as response:
                if not response.is_success:
                    raise _refusal(response)
                yield response
        except httpx.TransportError as cause:
            raise errors.UnreachableError(f"no answer from {self.http.base_url}: {cause}") from cause

    def send(self, method: str, path: str, body: Body = None, query: Parameters | None = None) -> bytes:
        with self.stream(method, path, body, query) as response:
            return response.read()

    def call(self, answer: type[T], method: str, path: str, body: Body = None, query: Parameters | None = None) -> T:
        return msgspec.convert(json.loads(self.send(method, path, body, query), object_hook=_without_nulls), answer)

    def pages(self, kind: type[AnyPage], path: str, query: Parameters | None = None) -> Iterator[AnyPage]:
        after = None
        while after != "":
            page = self.call(kind, "GET", path, query={**(query or {}), "limit": 1000, "after": after})
            yield page
            after = page.next

    def download(self, path: str, query: Parameters, file: BinaryIO) -> None:
        with self.stream("GET", path, query=query) as response:
            file.writelines(response.iter_bytes())


def segment(name: str) -> str:
    """A name as one segment of a URL's path. Dots are escaped so that ".." leads nowhere else."""
    return quote(name, safe="").replace(".", "%2E")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of path only once it is whole."""
    draft = path.with_name(f".nearset-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _without_nulls(fields: dict[str, object]) -> dict[str, object]:
    """The server may write an empty list as null."""
    return {name: value for name, value in fields.items() if value is not None}


class _Problem(msgspec.Struct):
    detail: str


def _refusal(response: httpx.Response) -> errors.RequestError:
    try:
        message = msgspec.json.decode(response.read(), type=_Problem).detail
    except msgspec.DecodeError:  # a proxy's page, perhaps
        message = f"{response.url} answered {response.status_code} {response.reason_phrase}"
    return _ERRORS.get(response.status_code, errors.RequestError)(message, response.status_code)
