"""Find look-alike and duplicate images, and clean a data set.

    with nearset.local() as client:
        photos = client.index("photos", "~/Pictures")
        print(photos.search("beach.jpg", k=5)[0].key)

`nearset.results` has the classes of results, and `nearset.options` the keyword arguments.
"""

from nearset import options, results
from nearset._client import Client
from nearset._collection import Collection, Matrix
from nearset._jobs import JobHandle
from nearset._listings import Findings, Groups, Matches
from nearset._local import local
from nearset.errors import (
    BusyError,
    ConflictError,
    DeniedError,
    Error,
    InvalidError,
    JobError,
    NotFoundError,
    RequestError,
    UnreachableError,
)

__all__ = [
    "BusyError",
    "Client",
    "Collection",
    "ConflictError",
    "DeniedError",
    "Error",
    "Findings",
    "Groups",
    "InvalidError",
    "JobError",
    "JobHandle",
    "Matches",
    "Matrix",
    "NotFoundError",
    "RequestError",
    "UnreachableError",
    "local",
    "options",
    "results",
]
