# Generated from the OpenAPI document by: go test ./cmd/nearset -run Reference -update
"""What the server answers with."""

from __future__ import annotations

from datetime import datetime

from msgspec import Struct, field


class Answer(Struct, kw_only=True):
    matches: list[Match] = []
    """Best first."""
    method: str
    generation: int
    approximate: Approximation | None = None
    """Set if only the likeliest part of a large collection was read."""
    error: str = ""
    """Why this query, of several, has no answer."""
    shortlist: Shortlist | None = None
    """Set if only another method's best matches were compared."""


class Approximation(Struct, kw_only=True):
    recall: float
    """The share of the true best 20 that they found for a sample of the collection's own images."""


class AttributesResult(Struct, kw_only=True):
    set: int
    """How many images."""
    unknown_keys: list[str] = []
    """The keys that are no images of the collection, and were passed over."""


class AuditFiles(Struct, kw_only=True):
    csv: str
    """A line for each finding."""


class AuditResult(Struct, kw_only=True):
    generation: int
    images: int
    labelled: int
    """How many of the images have a label."""
    findings: list[Finding] = []
    """By kind, and within a kind the highest score first."""
    clusters: list[Cluster] = []
    """The largest first."""
    files: AuditFiles
    method: str = ""
    """Empty if the collection has no vectors, so that only picture quality was judged."""
    warnings: list[str] = []
    """What could not be judged, and what would judge better."""


class Branch(Struct, kw_only=True):
    from_layer: str
    to_layer: str
    from_: int = field(name="from")
    to: int
    strengths: list[float] = []


class Catalogue(Struct, kw_only=True):
    methods: list[MethodInfo] = []
    """The default first."""


class CheckMatch(Struct, kw_only=True):
    key: str
    relation: str
    """One of identical, copy, edited, similar."""
    score: float
    """The share of the detail that agrees where the two overlap."""
    differences: list[str] = []
    """How the checked image differs from this one: resized, mirrored, cropped and so on."""
    in_image: list[Point] = []
    """Where this match's corners lie in the checked image, clockwise from its top left."""
    in_match: list[Point] = []
    """Where the checked image's corners lie in this match."""


class CheckResult(Struct, kw_only=True):
    seen: bool
    """Some match is identical, a copy or edited."""
    matches: list[CheckMatch] = []
    """At most 20, the closest relation first. Similar ones are listed, but do not make the picture seen."""
    generation: int
    unchecked: list[UncheckedImage] = []
    """Likely matches whose files cannot be read now. If nothing else matches, the check fails instead."""


class ClassEvaluation(Struct, kw_only=True):
    class_: str = field(name="class")
    queries: int
    precision_at_20: float
    map: float
    """Mean average precision over the full ranking."""
    at_k: list[Cutoff] = []
    curve: list[float] = []
    """Interpolated precision at recall 0, 0.1, …, 1."""


class Cluster(Struct, kw_only=True):
    typical: str
    """The key of the image nearest to its centre."""
    keys: list[str] = []
    """The most typical first."""


class CollectionPage(Struct, kw_only=True):
    collections: list[Summary] = []
    sources: list[str] = []
    """New collections may be made from these, and from what is below them."""
    next: str = ""
    """If there is more, what to give as after."""


class ColourShare(Struct, kw_only=True):
    colour: str
    """#rrggbb"""
    shares: list[float] = []


class Cutoff(Struct, kw_only=True):
    k: int
    precision: float
    recall: float


class DeletedJobs(Struct, kw_only=True):
    deleted: int


class Differences(Struct, kw_only=True):
    aligned: bool
    """False if they are unrelated. The projections then change nothing."""
    to_other: list[float] = []
    """A 3×3 matrix, row by row, that takes (x, y, 1) in fractions of the image to the same place in the other."""
    from_other: list[float] = []
    """Its inverse."""
    regions: list[Region] = []
    """The parts of the image that differ by more than resizing, compression and tone explain, the largest first."""


class Duplicate(Struct, kw_only=True):
    collection: str
    key: str
    size: int
    """In bytes."""
    width: int
    height: int
    digest: str
    """The first half of the file's SHA-256, in hexadecimal."""
    relation: str
    """What it is to the keeper. One of keep, identical, copy, edited, similar."""
    removable: bool
    """The keeper is another file, and holds all that this one holds."""
    score: float
    """The share of its detail that agrees with the keeper."""
    identical: bool
    """Its bytes are those of the keeper, which it is not."""
    differences: list[str] = []
    """How it differs from the keeper: resized, recompressed, mirrored, cropped and so on."""
    identical_to: str = ""
    """The key of an earlier member that has the same bytes."""
    modified: datetime | None = None
    reason: str = ""
    """In words: why the keeper was chosen, or why an identical file or a copy is not removable."""


class DuplicateGroup(Struct, kw_only=True):
    id: str
    """Derived from content, so it survives renames, reindexing and another choice of keeper."""
    keys: list[str] = []
    """The keeper comes first. The others are not all removable."""
    members: list[Duplicate] = []
    """In the order of keys."""
    freed_bytes: int
    """What removing its removable members frees. A file that another hard link holds frees nothing."""


class DuplicatesFiles(Struct, kw_only=True):
    csv: str
    """A line for each member of each group. Its keep is false only for removable ones."""


class DuplicatesResult(Struct, kw_only=True):
    generation: int
    images: int
    """How many of the collection's images were searched."""
    already_there: int
    """With against: how many of them are identical to an image there, or a copy or an edit of one."""
    copies: int
    """How many members are removable."""
    copy_bytes: int
    """The bytes that removing them frees."""
    reviewed: int
    """How many groups are left out because all their members are to be kept."""
    changed: int
    """How many files are left out because they were changed or deleted after indexing."""
    groups: list[DuplicateGroup] = []
    """In the order of their first keys."""
    files: DuplicatesFiles
    against: str = ""
    against_generation: int = 0
    against_indexed: datetime | None = None
    decisions: str = ""
    """A checksum of the decisions that it honours."""
    indexed: datetime | None = None
    """When that generation was published. Files added since were not searched."""
    match: str = ""
    """The loosest relation reported. A result of 0.1.0 lacks it, and calls nothing removable. One of identical, copy, edited, similar."""
    warnings: list[str] = []
    """Why copies may have been missed."""


class DuplicatesStatus(Struct, kw_only=True):
    job: str
    stale: bool
    changes: list[str] = []
    """Why it is stale, in words."""
    reviews: list[GroupReview] = []
    """What has been decided about its groups by now."""


class EvaluationFiles(Struct, kw_only=True):
    precision_recall: str
    """Each method's precision-recall curve."""
    precision_at_k: str
    """Each method's precision by depth."""
    classes: str
    """Each method's mAP for the largest classes."""


class EvaluationResult(Struct, kw_only=True):
    methods: list[MethodEvaluation] = []
    generation: int
    images: int
    unlabelled: int
    """Images without a class. They are ranked, but are never queries and never relevant."""
    alone: int
    """Images that are the only one of their class, and so are not queries."""
    unmatched: int
    """Labelled keys that the collection does not have."""
    files: EvaluationFiles
    method: str
    classes: list[ClassEvaluation] = []
    """Those with a query, in the order of their names."""
    estimated: int
    """The scores for which the method ran out of its work budget."""
    queries: int
    precision_at_20: float
    map: float
    """Mean average precision over the full ranking."""
    at_k: list[Cutoff] = []
    curve: list[float] = []
    """Interpolated precision at recall 0, 0.1, …, 1."""
    unmatched_keys: list[str] = []
    """The first 100 of those."""
    unsigned: int = 0
    """Images that lack a vector in an imported method. All the methods treat them as unlabelled."""


class ExplainedMatch(Struct, kw_only=True):
    method: str
    score: float
    """Of the pair alone. A search may re-rank it in the light of its neighbours."""
    exact: bool
    """False if the method ran out of its work budget."""
    plain: str
    """One sentence on this pair, in everyday words."""
    summary: str
    """One sentence on what the method compared, in its own terms."""
    flow_graph: list[Branch] = []
    """The branches of the two flow graphs."""
    histograms: list[ColourShare] = []
    """The colours that weigh most in either picture."""
    overlays: list[Overlay] = []
    """Where in each picture the likeness lies."""
    parts: list[Part] = []
    """How alike the pictures are in each respect that the method weighs."""
    shared_neighbours: list[str] = []
    """Keys that lie in the neighbourhoods of both images."""


class ExportFiles(Struct, kw_only=True):
    data: str
    """The table; or in npy, float32 of shape (images, dimensions). Each vector has length 1."""
    keys: str
    """A JSON array of the rows' keys."""


class ExportResult(Struct, kw_only=True):
    dimensions: int
    generation: int
    images: int
    """How many were written."""
    duplicates: int
    """With unique: how many were left out for another image of their group."""
    without_vector: int
    """How many were left out because the method has no vector for them."""
    files: ExportFiles
    method: str = ""
    """Whose vectors were written, if any."""


class Finding(Struct, kw_only=True):
    key: str
    kind: str
    """One of blurry, dark, bright, blank, tiny, outlier, mislabelled, conflicting_labels."""
    score: float
    """How marked the fault is, up to 1. It is 0.5 at the threshold, and is no probability."""
    copy_key: str = ""
    """For conflicting_labels: a copy of it that has another label."""
    copy_label: str = ""
    """That copy's label."""
    label: str = ""
    """The image's own."""
    likely_label: str = ""
    """For mislabelled: that of the images most like it."""


class Folder(Struct, kw_only=True):
    prefix: str
    images: int
    first: str
    """The key of its first image."""


class ForgetResult(Struct, kw_only=True):
    forgotten: list[str] = []
    """The keys that were erased, with every other that had the same content."""
    unknown_keys: list[str] = []
    """The keys that the index does not have. Their content is not kept out."""
    deleted_jobs: int
    """How many jobs named one of the keys, and were deleted with their results."""


class Grid(Struct, kw_only=True):
    columns: int
    rows: int
    shared: list[float] = []
    """From 0 to 1: how much of each cell has a counterpart in the other picture."""
    colours: list[str] = []
    """Each cell's granule as #rrggbb, or empty where it has none."""


class GroupReview(Struct, kw_only=True):
    group: int
    agreed: bool = False
    """All the members were looked at, and left as they were proposed."""
    apart: list[int] = []
    """The members that are not the same picture as the first."""
    at_risk: list[int] = []
    """The members that the next search may or may not call removable."""
    keeper: int = 0
    """The member that was chosen to be the keeper."""
    kept: list[int] = []
    """The members that are to be kept as well."""
    removable: list[int] = []
    """The members that the next search will call removable, since a file with their bytes stays."""


class HeatScale(Struct, kw_only=True):
    low: float
    high: float
    colours: list[str] = []
    """As #rrggbb, evenly spaced from low to high."""


class Image(Struct, kw_only=True):
    key: str
    width: int
    height: int
    bytes: int


class ImageAttributes(Struct, kw_only=True):
    key: str
    attributes: dict[str, str] = {}
    """The built-in ones and the user's own, by name."""


class ImagePage(Struct, kw_only=True):
    images: list[Image] = []
    total: int
    """How many images pass."""
    offset: int
    """How many of them come before this page."""
    folders: list[Folder] = []
    """On the first page, up to 100 that lie directly below the prefix. A filtered list has none."""
    next: str = ""
    """If there is more, what to give as after."""
    next_folders: str = ""
    """If there are more folders, what to give as folders_after."""
    previous: str = ""
    """What to give as after for the page before, unless that is the first."""


class ImportResult(Struct, kw_only=True):
    imported: int
    """How many images."""
    dimensions: int
    unknown_keys: list[str] = []
    """The keys that are no images of the collection."""


class IndexResult(Struct, kw_only=True):
    indexed: int
    """Images that were downloaded and signed."""
    unchanged: int
    """Images that needed no work."""
    moved: int
    """Images that were found under another key, and kept their signatures and attributes."""
    removed: int
    """Images that are no longer in the source."""
    skipped: int
    """Objects that are not usable images, whenever that was found."""
    excluded: int
    """Objects in bins, system folders or tidy's place, and those that the patterns leave out."""
    generation: int
    fitted: list[str] = []
    """The methods whose models were fitted."""
    repaired: list[str] = []
    """The damaged objects that were replaced."""
    unread: int = 0
    """Unchanged images that cannot be read now, and so lack a method that was added or changed since they were signed."""


class Job(Struct, kw_only=True):
    id: str
    kind: str
    """Such as index, query, matrix, duplicates or evaluation."""
    collection: str
    state: str
    """One of queued, running, succeeded, failed, cancelled."""
    done: int
    total: int
    """It grows while a source is being listed."""
    created: datetime
    updated: datetime
    error: str = ""
    """Why the job failed."""
    error_kinds: list[str] = []
    """The same, for programs: invalid, not_found, conflict, access_denied, store_full and so on."""
    estimated_cpu_seconds: float = 0.0
    """The expected cost, summed over all workers."""
    finished: datetime | None = None
    has_upload: bool = False
    """The request holds an image, and is deleted when the job ends."""
    phase: str = ""
    """What the job is doing or waiting for."""
    request: object | None = None
    """Left out when it is over 8 KiB, or has an upload."""
    request_bytes: int = 0
    """The size of a request that is left out."""
    result: str = ""
    """Where in the store the result is."""
    started: datetime | None = None


class JobPage(Struct, kw_only=True):
    jobs: list[Job] = []
    workers: int
    """How many are alive. With none, jobs wait."""
    next: str = ""
    """If there is more, what to give as after."""


class Match(Struct, kw_only=True):
    key: str
    score: float
    estimated: bool = False
    """The method ran out of its work budget for this pair."""


class MatrixFiles(Struct, kw_only=True):
    matrix: str
    """The scores. In npy, float32 of shape (rows, columns), or (rows, top). In CSV, a grid headed by keys, or with top a line of key, rank, match and score for each match."""
    keys: str
    """A JSON array of the rows' keys."""
    column_keys: str = ""
    """A JSON array of the columns' keys, if they are another collection's."""
    heat_map: str = ""
    """A PNG of a dense matrix in key order. Brighter is more alike."""
    heat_scores: str = ""
    """In npy, the score of the first pair under each point of the heat map. Of n points along a side of m images, point i starts at image ⌊i·m/n⌋."""
    neighbours: str = ""
    """With top, in npy: int32 of shape (rows, top), the column that each score belongs to, or -1 where images lack imported vectors."""


class MatrixResult(Struct, kw_only=True):
    method: str
    generation: int
    rows: int
    columns: int
    """How many images each row was scored against."""
    estimated: int
    """The cells for which the method ran out of its work budget."""
    files: MatrixFiles
    against: str = ""
    approximate: Approximation | None = None
    """Set if each row read only the likeliest part of a large collection."""
    heat_scale: HeatScale | None = None
    shortlist: Shortlist | None = None
    """Set if only another method's best matches were compared."""
    top: int = 0
    """How many matches each row has: fewer than were asked for, if there are no more."""


class MethodEvaluation(Struct, kw_only=True):
    method: str
    classes: list[ClassEvaluation] = []
    """Those with a query, in the order of their names."""
    estimated: int
    """The scores for which the method ran out of its work budget."""
    queries: int
    precision_at_20: float
    map: float
    """Mean average precision over the full ranking."""
    at_k: list[Cutoff] = []
    curve: list[float] = []
    """Interpolated precision at recall 0, 0.1, …, 1."""


class MethodInfo(Struct, kw_only=True):
    name: str
    summary: str
    params: list[Param] = []


class Noticed(Struct, kw_only=True):
    objects: int


class Overlay(Struct, kw_only=True):
    name: str
    grids: list[Grid] = []


class Param(Struct, kw_only=True):
    name: str
    summary: str
    default: str
    indexed: bool
    """Only a reindex can change it."""
    choices: list[str] = []
    max: float = 0.0
    min: float = 0.0
    text: bool = False
    """It is a name, not a number."""
    whole: bool = False
    """The number has no fraction."""


class Part(Struct, kw_only=True):
    name: str
    score: float


class Point(Struct, kw_only=True):
    x: float
    y: float


class QueryResult(Struct, kw_only=True):
    answers: list[Answer] = []


class Region(Struct, kw_only=True):
    x: float
    y: float
    width: float
    height: float


class Shortlist(Struct, kw_only=True):
    method: str
    size: int


class Skip(Struct, kw_only=True):
    key: str
    reason: str


class SkippedPage(Struct, kw_only=True):
    skipped: list[Skip] = []
    next: str = ""
    """If there is more, what to give as after."""


class Summary(Struct, kw_only=True):
    name: str
    source: str
    methods: list[str] = []
    searchable: list[str] = []
    """The methods that the index has now, its default first."""
    images: int
    skipped: int
    bytes: int
    """Of the index."""
    generation: int
    """0 until an index job has succeeded."""
    error: str = ""
    """Why the collection or its index cannot be read."""
    etag: str = ""
    """Of these settings, for If-Match."""
    exclude: list[str] = []
    include: list[str] = []
    labelled: bool = False
    """Methods that can learn from labels are given some."""
    next_run: datetime | None = None
    """When the schedule is next due."""
    params: dict[str, dict[str, str]] = {}
    published: datetime | None = None
    schedule: str = ""


class UncheckedImage(Struct, kw_only=True):
    key: str
    reason: str
