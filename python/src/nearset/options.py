# Generated from the OpenAPI document by: go test ./cmd/nearset -run Reference -update
"""What the server takes."""

from __future__ import annotations

from typing import Literal, Required, TypedDict

from nearset._inputs import AnyImage, AnyLabels, AnyVector


class AttributesRequest(TypedDict, total=False):
    by_key: Required[dict[str, dict[str, str]]]
    """For each key, the values by name. An empty value removes the attribute."""


class AuditRequest(TypedDict, total=False):
    clusters: int
    """How many clusters to make. By default, it grows with the collection, up to 100."""
    labels: AnyLabels
    """The labels to check. By default, there are none."""
    method: str
    """A method whose signatures are vectors. By default, a neural one if the collection has one."""
    outliers: int
    """List this many of the most unusual images. By default, those that stand out."""


class CheckRequest(TypedDict, total=False):
    image: AnyImage
    """The file, in base64."""
    key: str
    """An indexed image, which is then left out of the matches."""
    where: list[str]
    """Look only among the images that meet all these conditions, such as seller!=ann."""


class CollectionSettings(TypedDict, total=False):
    exclude: list[str]
    """Patterns, as in .gitignore, of what is not indexed. These replace the collection's."""
    include: list[str]
    """Patterns that bring back something excluded, or else limit what is indexed. These replace the collection's."""
    labels: AnyLabels
    """To fit the methods that can learn from labels."""
    methods: list[str]
    """These replace the collection's. A new one gets fusion by default."""
    params: dict[str, str]
    schedule: str
    """When to reindex unasked: a cron line in UTC, @daily, @every 15m, or off."""
    source: str
    """A folder or s3://bucket/prefix. It can change only to a place that the same files have moved to."""


class DecisionImage(TypedDict, total=False):
    collection: Required[str]
    key: Required[str]


class DuplicatesRequest(TypedDict, total=False):
    against: str
    """A reference collection to look for this one's pictures in. It is not compared with itself, and nothing in it is removable."""
    match: Literal["identical", "copy", "edited", "similar"]
    """The loosest relation to report; edited by default. One of identical, copy, edited, similar."""
    prefer: list[str]
    """Keys that start with one of these are kept before others, the earlier prefix first. A better file elsewhere is not removable."""
    protect: list[str]
    """Keys that start with one of these are kept first, and are never removable."""
    where: list[str]
    """Search only the collection's images that meet all these conditions, such as seller=ann. A reference is searched whole."""


class EvaluationRequest(TypedDict, total=False):
    k: int
    """A depth to report precision and recall at, besides 1, 5, 10, 20, 50 and 100."""
    labels: AnyLabels
    """By default, an image's class is its folder."""
    methods: list[str]
    """By default, the collection's first. \"all\" stands for every one that it is indexed with."""
    params: dict[str, str]
    queries: int
    """Use a seeded sample of this many queries, spread evenly over the classes. By default, every image with a class is one."""


class Example(TypedDict, total=False):
    image: AnyImage
    """The file, in base64."""
    key: str
    region: Region
    """Use only this part of the image."""
    text: str
    """Words that describe the images. The collection needs the method clip."""
    vector: AnyVector
    """By default, it is compared with the imported vectors of its length."""


class ExportRequest(TypedDict, total=False):
    format: Literal["parquet", "csv", "npy"]
    """parquet by default. npy holds only the vectors. One of parquet, csv, npy."""
    method: str
    """A method whose signatures are vectors. By default, the collection's first."""
    no_vectors: bool
    """Write only keys and attributes."""
    unique: bool
    """Search for duplicates first, and leave one image of each group."""
    where: list[str]
    """Conditions on attributes, such as width>=512, that must all hold."""


class ForgetRequest(TypedDict, total=False):
    keys: Required[list[str]]


class ImportRequest(TypedDict, total=False):
    keys: Required[list[str]]
    vectors: Required[list[AnyVector]]
    """One for each key, all of one length."""
    method: Required[str]
    """The name to search the vectors by."""
    replace: bool
    """Drop all that were imported under this name before."""
    skip_unknown: bool
    """Pass over the keys that are no images of the collection. Otherwise they fail the import."""


class IndexRequest(TypedDict, total=False):
    allow_removals: bool
    drop_methods: list[str]
    drop_patterns: list[str]
    exclude: list[str]
    full: bool
    include: list[str]
    keys: list[str]
    labels: AnyLabels
    methods: list[str]
    params: dict[str, str]
    schedule: str
    source: str


class MatrixRequest(TypedDict, total=False):
    against: str
    """The collection of the columns; by default, that of the rows. The rows' model and parameters are used for both, or with top the columns'."""
    exhaustive: bool
    """With top, compare every pair, however many there are, and however costly the method."""
    format: Literal["npy", "csv"]
    """npy by default. One of npy, csv."""
    method: str
    """By default, the collection's first."""
    params: dict[str, str]
    rerank: bool
    """With top, give each row what a query would: the matches and scores after the method's re-ranking."""
    top: int
    """Keep only this many of each row's best cells."""


class Query(TypedDict, total=False):
    exhaustive: bool
    """Compare with every image, however many there are, and however costly the method."""
    image: AnyImage
    """The file, in base64."""
    k: int
    """How many matches; 20 by default."""
    key: str
    like: list[Example]
    """Further examples to resemble."""
    method: str
    """By default, the collection's first."""
    min_score: float
    offset: int
    """How many of the best matches to pass over."""
    params: dict[str, str]
    prefix: str
    """Search only the keys that start with this."""
    region: Region
    """Use only this part of the image."""
    text: str
    """Words that describe the images. The collection needs the method clip."""
    unlike: list[Example]
    """Examples to stay away from."""
    vector: AnyVector
    """By default, it is compared with the imported vectors of its length."""
    where: list[str]
    """Search only the images that meet all these conditions, such as seller=ann or price<50."""


class QueryRequest(TypedDict, total=False):
    queries: Required[list[Query]]


class Region(TypedDict, total=False):
    x: Required[float]
    y: Required[float]
    width: Required[float]
    height: Required[float]
