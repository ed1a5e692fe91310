"""A server, and what it holds."""

import os
from collections.abc import Iterator
from typing import Self, Unpack

from nearset import options, results
from nearset._collection import Collection
from nearset._http import Connection
from nearset._inputs import AnyPath, local_path
from nearset._jobs import JobHandle


class Client:
    """A client of `nearset serve`. `token` is NEARSET_TOKEN unless given."""

    _on_this_machine = False

    def __init__(self, url: str, *, token: str | None = None, progress: bool = True) -> None:
        token = token or os.environ.get("NEARSET_TOKEN")
        self.url = url
        self._connection = Connection(url, token, use_proxy=not self._on_this_machine, progress=progress)

    def __repr__(self) -> str:
        return f"<nearset client of {self.url}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.http.close()

    def index(
        self, name: str, source: AnyPath | None = None, /, **settings: Unpack[options.IndexRequest]
    ) -> Collection:
        """Creates a collection, or brings one up to date, and waits.

        `source` is a folder, as the server sees it, or s3://bucket/prefix. The counts are
        in the collection's `indexed`.
        """
        if source := source or settings.get("source"):
            is_local_folder = self._on_this_machine and "://" not in str(source)
            settings["source"] = str(local_path(source).absolute() if is_local_folder else source)
        collection = Collection(self._connection, name)
        collection.index(**settings)
        return collection

    def collection(self, name: str) -> Collection:
        """An existing collection."""
        collection = Collection(self._connection, name)
        collection.summary()
        return collection

    def collections(self) -> list[results.Summary]:
        pages = self._connection.pages(results.CollectionPage, "/v1/collections")
        return [summary for page in pages for summary in page.collections]

    def methods(self) -> list[results.MethodInfo]:
        """The methods and their parameters."""
        return self._connection.call(results.Catalogue, "GET", "/v1/methods").methods

    def job(self, job_id: str) -> JobHandle:
        return JobHandle(self._connection, job_id)

    def jobs(
        self, *, collection: str | None = None, kind: str | None = None, state: str | None = None
    ) -> Iterator[results.Job]:
        """The jobs, newest first."""
        query = {"collection": collection, "kind": kind, "state": state}
        for page in self._connection.pages(results.JobPage, "/v1/jobs", query):
            yield from page.jobs
