"""What can be asked of one collection."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nearset import options, results
from nearset._http import Connection, Parameters, segment
from nearset._inputs import AnyImage, AnyPath, attribute_texts, local_path, vector_file
from nearset._jobs import JobHandle, read_array, read_keys, run
from nearset._listings import Findings, Groups, Matches

if TYPE_CHECKING:
    import pandas


class Matrix(NamedTuple):
    """Scores of rows against columns. With `top`, `neighbours` says which column each score belongs to."""

    scores: NDArray[np.float32]
    keys: list[str]
    column_keys: list[str]
    neighbours: NDArray[np.int32] | None


class Collection:
    """The indexed images of one folder or S3 prefix. A key is an image's path below it."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.name = name
        self.indexed: results.IndexResult | None = None
        """The counts of the last index job that this object ran."""
        self._connection = connection
        self._path = _path_of(name)

    def __repr__(self) -> str:
        return f"<nearset collection {self.name}>"

    def summary(self) -> results.Summary:
        return self._connection.call(results.Summary, "GET", self._path)

    def images(self, prefix: str = "") -> Iterator[results.Image]:
        """The indexed images, in key order."""
        for page in self._connection.pages(results.ImagePage, f"{self._path}/images", {"prefix": prefix}):
            yield from page.images

    def skipped(self) -> Iterator[results.Skip]:
        """The objects that are not usable images, with the reasons."""
        for page in self._connection.pages(results.SkippedPage, f"{self._path}/skipped"):
            yield from page.skipped

    def thumbnail(self, key: str) -> bytes:
        """A reduced JPEG."""
        return self._thumbnail(self.name, key)

    def index(self, **settings: Unpack[options.IndexRequest]) -> results.IndexResult:
        """Brings the index up to date with the source, and waits."""
        self.indexed = self._run("index", settings).result(results.IndexResult)
        return self.indexed

    def delete(self, *, with_results: bool = False) -> None:
        """Deletes the collection and its index, and if asked its jobs' results, but nothing in its source."""
        self._connection.send("DELETE", self._path, query={"results": with_results})

    def forget(self, keys: str | Iterable[str]) -> results.ForgetResult:
        """Erases images' data from the store, and keeps their content from being indexed again."""
        return self._connection.call(results.ForgetResult, "POST", f"{self._path}/forget", {"keys": keys})

    def set_attributes(self, table: Mapping[str, Mapping[str, object]] | pandas.DataFrame) -> results.AttributesResult:
        """Attaches your own fields, by key or from a frame with a `key` column. A missing value removes one."""
        return self._run("attributes", {"by_key": attribute_texts(table)}).result(results.AttributesResult)

    def attributes(self, key: str) -> dict[str, str]:
        """An image's attributes: the built-in ones, and your own."""
        path = f"{self._path}/attributes"
        return self._connection.call(results.ImageAttributes, "GET", path, query={"key": key}).attributes

    def import_vectors(
        self, keys: Iterable[str], vectors: ArrayLike, method: str, *, replace: bool = False, skip_unknown: bool = False
    ) -> results.ImportResult:
        """Stores your own vectors, a row for each key, to be searched as `method`: all of them, or none."""
        query: Parameters = {"method": method, "replace": replace, "skip_unknown": skip_unknown}
        file = vector_file(list(keys), vectors)
        return self._connection.call(results.ImportResult, "POST", f"{self._path}/vectors", file, query)

    def search(self, image: AnyImage | None = None, /, **query: Unpack[options.Query]) -> Matches:
        """The images most like a path, bytes, a PIL image or an array; or like `key=`, `text=` or `vector=`."""
        matches = self._connection.call(Matches, "POST", f"{self._path}/search", {"image": image, **query})
        return matches._from(self.name, self._thumbnail)

    def search_many(self, queries: Iterable[options.Query]) -> list[results.Answer]:
        """Answers many queries in one job. One that fails has an `error`, and does not stop the others."""
        return self._run("queries", {"queries": queries}).result(results.QueryResult).answers

    def explain(
        self, match: str, image: AnyImage | None = None, /, **query: Unpack[options.Query]
    ) -> results.ExplainedMatch:
        """Why a search gets the image whose key is `match`."""
        body = {"image": image, **query}
        return self._connection.call(results.ExplainedMatch, "POST", f"{self._path}/explain", body, {"match": match})

    def check(self, image: AnyImage | None = None, /, **request: Unpack[options.CheckRequest]) -> results.CheckResult:
        """Whether the collection has a picture already, in any version: an upload, or its own image `key=`."""
        return self._connection.call(results.CheckResult, "POST", f"{self._path}/check", {"image": image, **request})

    def duplicates(self, **request: Unpack[options.DuplicatesRequest]) -> Groups:
        """Finds copies of one picture. With `against=`, finds those that another collection already has."""
        return self._run("duplicates", request).result(Groups)._from(self.name, self._thumbnail)

    def decide(
        self, keys: Iterable[str], decision: Literal["different", "keep-all", "keeper", "agreed", "undecided"]
    ) -> None:
        """Records your word on some images, which later searches for duplicates honour."""
        self._connection.send("POST", f"{self._path}/decisions", {"keys": keys, "as": decision})

    def audit(self, **request: Unpack[options.AuditRequest]) -> Findings:
        """Finds bad pictures, outliers and clusters; and with `labels=`, wrong labels."""
        return self._run("audits", request).result(Findings)._from(self.name, self._thumbnail)

    def evaluate(self, **request: Unpack[options.EvaluationRequest]) -> results.EvaluationResult:
        """Measures how well methods find the other images of an image's class."""
        return self._run("evaluations", request).result(results.EvaluationResult)

    def matrix(self, **request: Unpack[options.MatrixRequest]) -> Matrix:
        """Scores every pair of images; or with `top=`, lists each one's best matches."""
        with self._run_and_delete("matrices", {**request, "format": "npy"}) as job:
            files = job.result(results.MatrixResult).files
            keys = read_keys(job, files.keys)
            return Matrix(
                scores=read_array(job, files.matrix, np.float32),
                keys=keys,
                column_keys=read_keys(job, files.column_keys) if files.column_keys else keys,
                neighbours=read_array(job, files.neighbours, np.int32) if files.neighbours else None,
            )

    def export(self, path: AnyPath, /, **request: Unpack[options.ExportRequest]) -> list[str]:
        """Saves keys, attributes and vectors as .parquet or .csv, or vectors as .npy. Returns the rows' keys.

        The keys of NAME.npy are saved beside it, in NAME.keys.json.
        """
        file = local_path(path)
        if not file.parent.is_dir():
            raise FileNotFoundError(f"cannot write {file}: there is no folder {file.parent}")
        with self._run_and_delete("exports", {"format": file.suffix[1:].lower() or file.name, **request}) as job:
            files = job.result(results.ExportResult).files
            job.save(files.data, file)
            if files.data.endswith(".npy"):
                job.save(files.keys, file.with_suffix(".keys.json"))
            return read_keys(job, files.keys)

    def vectors(self, **request: Unpack[options.ExportRequest]) -> tuple[list[str], NDArray[np.float32]]:
        """The keys, and an array with a vector of length 1 for each."""
        with self._run_and_delete("exports", {**request, "format": "npy"}) as job:
            files = job.result(results.ExportResult).files
            return read_keys(job, files.keys), read_array(job, files.data, np.float32)

    def to_pandas(self, **request: Unpack[options.ExportRequest]) -> pandas.DataFrame:
        """What `export` writes, as a data frame."""
        import pandas

        with self._run_and_delete("exports", {**request, "format": "parquet"}) as job:
            return pandas.read_parquet(io.BytesIO(job.read(job.result(results.ExportResult).files.data)))

    def _run(self, route: str, request: Mapping[str, object]) -> JobHandle:
        return run(self._connection, f"{self._path}/{route}", request)

    @contextmanager
    def _run_and_delete(self, route: str, request: Mapping[str, object]) -> Iterator[JobHandle]:
        """For a job whose large files would otherwise pile up in the store."""
        job = self._run(route, request)
        try:
            yield job
        finally:
            job.delete()

    def _thumbnail(self, collection: str, key: str) -> bytes:
        return self._connection.send("GET", f"{_path_of(collection)}/thumbnail", query={"key": key})


def _path_of(collection: str) -> str:
    return f"/v1/collections/{segment(collection)}"
