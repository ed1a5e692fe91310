"""Following a job, and fetching what it made."""

import io
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from nearset._http import Connection, replacing, segment
from nearset.errors import Error, JobError
from nearset.results import Job

T = TypeVar("T")
Element = TypeVar("Element", bound=np.generic)


class JobHandle:
    """A job on the server."""

    def __init__(self, connection: Connection, job_id: str) -> None:
        self.id = job_id
        self._connection = connection
        self._path = f"/v1/jobs/{segment(job_id)}"

    def __repr__(self) -> str:
        return f"<nearset job {self.id}>"

    def status(self) -> Job:
        return self._connection.call(Job, "GET", self._path)

    def wait(self) -> Job:
        """Waits with a progress bar. Raises JobError unless the job succeeds."""
        with tqdm(disable=not self._connection.progress, delay=0.5, leave=False, unit="") as bar:
            while True:
                job = self._connection.call(Job, "GET", self._path, query={"wait": "250ms"})
                if job.state == "succeeded":
                    return job
                if job.state not in ("queued", "running"):
                    raise JobError(job)
                bar.set_description(f"{job.collection}: {job.phase or job.state}", refresh=False)
                bar.total = job.total
                bar.update(job.done - bar.n)

    def cancel(self) -> Job:
        return self._connection.call(Job, "POST", f"{self._path}/cancel")

    def retry(self) -> Job:
        """Runs a failed or cancelled job again, from its finished parts."""
        return self._connection.call(Job, "POST", f"{self._path}/retry")

    def delete(self) -> None:
        """Deletes a job that has ended, with its results."""
        self._connection.send("DELETE", self._path)

    def result(self, kind: type[T]) -> T:
        """The result, as a class of `nearset.results`."""
        return self._connection.call(kind, "GET", f"{self._path}/result")

    def read(self, file: str) -> bytes:
        """A file that the result names."""
        return self._connection.send("GET", f"{self._path}/result", query={"file": file})

    def save(self, file: str, path: Path) -> None:
        with replacing(path) as draft:
            self._connection.download(f"{self._path}/result", {"file": file}, draft)


def run(connection: Connection, path: str, options: Mapping[str, object]) -> JobHandle:
    """Starts a job and waits for it to succeed. Interrupting the wait cancels the job."""
    job = JobHandle(connection, connection.call(Job, "POST", path, options).id)
    try:
        job.wait()
    except KeyboardInterrupt:
        with suppress(Error):
            job.cancel()
        raise
    return job


def read_keys(job: JobHandle, file: str) -> list[str]:
    return msgspec.json.decode(job.read(file), type=list[str])


def read_array(job: JobHandle, file: str, element: type[Element]) -> NDArray[Element]:
    return np.asarray(np.load(io.BytesIO(job.read(file))), element)
