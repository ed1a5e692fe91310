"""Results that are also lists, data frames and, in a notebook, pictures."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Generic, Self, TypeVar, overload

from msgspec import Struct
from msgspec.structs import asdict, fields

from nearset import results
from nearset._gallery import MAX_ROWS, ROW_LENGTH, Row, Tile, render

if TYPE_CHECKING:
    import pandas

Item = TypeVar("Item", bound=Struct)


class Listing(Generic[Item]):
    """A result whose main list can be indexed and iterated directly."""

    __slots__ = ()

    _collection: str
    _thumbnail: Callable[[str, str], bytes]

    def _items(self) -> Sequence[Item]:
        raise NotImplementedError

    def _rows(self) -> list[Row]:
        raise NotImplementedError

    def _notes(self) -> list[str]:
        return []

    def _from(self, collection: str, thumbnail: Callable[[str, str], bytes]) -> Self:
        vars(self).update(_collection=collection, _thumbnail=thumbnail)
        return self

    def __len__(self) -> int:
        return len(self._items())

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items())

    @overload
    def __getitem__(self, place: int) -> Item: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Item]: ...
    def __getitem__(self, place: int | slice) -> Item | Sequence[Item]:
        return self._items()[place]

    def _repr_html_(self) -> str | None:
        if "_thumbnail" not in vars(self):  # a copy, or one that was unpickled
            return None
        return render(self._notes(), self._rows(), self._thumbnail)


def data_frame(kind: type[Item], items: Sequence[Item]) -> pandas.DataFrame:
    """A frame that has its columns even when it has no rows."""
    import pandas

    return pandas.DataFrame([asdict(item) for item in items], columns=[field.name for field in fields(kind)])


def _match_row(collection: str, matches: list[results.Match], title: str) -> Row:
    tiles = [Tile(collection, match.key, f"{match.score:.3f}") for match in matches[: 4 * ROW_LENGTH]]
    return Row(title, tiles, len(matches))


class Matches(results.Answer, Listing[results.Match], dict=True):
    """A search's matches, best first."""

    def _items(self) -> Sequence[results.Match]:
        return self.matches

    def _rows(self) -> list[Row]:
        return [_match_row(self._collection, self.matches, f"{len(self)} matches by {self.method}")]

    def to_pandas(self) -> pandas.DataFrame:
        return data_frame(results.Match, self.matches)


class Groups(results.DuplicatesResult, Listing[results.DuplicateGroup], dict=True):
    """Groups of duplicates, each with its keeper first."""

    def _items(self) -> Sequence[results.DuplicateGroup]:
        return self.groups

    def _notes(self) -> list[str]:
        summary = f"{len(self)} groups among {self.images} images, with {self.copies} removable copies."
        if self.against:
            summary += f" {self.already_there} of the images are already in {self.against}."
        if len(self) > MAX_ROWS:
            summary += f" These are the first {MAX_ROWS}."
        return [summary, *self.warnings]

    def _rows(self) -> list[Row]:
        def tile(member: results.Duplicate) -> Tile:
            facts = [member.relation, *member.differences]
            if member.removable:
                facts.append("removable")
            if member.collection != self._collection:
                facts.append(f"in {member.collection}")
            return Tile(member.collection, member.key, ", ".join(facts))

        return [
            Row(f"{len(group.members)} images", [tile(m) for m in group.members[:ROW_LENGTH]], len(group.members))
            for group in self.groups[:MAX_ROWS]
        ]

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each member, with its group's ID."""
        frame = data_frame(results.Duplicate, [member for group in self.groups for member in group.members])
        frame.insert(0, "group", [group.id for group in self.groups for _ in group.members])
        return frame


class Findings(results.AuditResult, Listing[results.Finding], dict=True):
    """An audit's findings, by kind and then the worst first. Its clusters are in `clusters`."""

    def _items(self) -> Sequence[results.Finding]:
        return self.findings

    def _notes(self) -> list[str]:
        return [f"{len(self)} findings among {self.images} images.", *self.warnings]

    def _rows(self) -> list[Row]:
        def tile(finding: results.Finding) -> Tile:
            caption = f"{finding.score:.2f}"
            if finding.likely_label:
                caption += f", likely {finding.likely_label}"
            if finding.copy_key:
                caption += f", also {finding.copy_label}"
            return Tile(self._collection, finding.key, caption)

        rows = []
        for kind, group in groupby(self.findings, lambda finding: finding.kind):
            findings = list(group)
            rows.append(Row(f"{kind}: {len(findings)}", [tile(f) for f in findings[:ROW_LENGTH]], len(findings)))
        if self.clusters:
            typical = [Tile(self._collection, c.typical, f"{len(c.keys)} images") for c in self.clusters[:MAX_ROWS]]
            rows.append(Row(f"clusters: {len(self.clusters)}", typical, len(self.clusters)))
        return rows

    def to_pandas(self) -> pandas.DataFrame:
        return data_frame(results.Finding, self.findings)
