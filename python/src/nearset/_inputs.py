"""Turns what callers have at hand into what the API takes."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec
import numpy as np
import PIL.Image
import PIL.ImageOps
from numpy.typing import ArrayLike, NDArray

AnyPath: TypeAlias = str | os.PathLike[str]
AnyImage: TypeAlias = AnyPath | bytes | PIL.Image.Image | NDArray[np.uint8]
"""A file's path or bytes, a PIL image, or an array of shape (height, width) or (height, width, 3 or 4)."""
AnyVector: TypeAlias = Sequence[float] | NDArray[np.floating[Any]]
AnyLabels: TypeAlias = Literal["folders"] | Mapping[str, str | int]
"""Each image's class is its folder, or is given by key."""

# Options that are lists, for which one string stands for a list of one.
_LISTS = {"methods", "drop_methods", "keys", "where", "exclude", "include", "drop_patterns", "protect", "prefer"}


def local_path(path: AnyPath) -> Path:
    return Path(path).expanduser()


def image_file(image: AnyImage) -> bytes:
    if isinstance(image, bytes):
        return image
    if isinstance(image, str | os.PathLike):
        return local_path(image).read_bytes()
    if isinstance(image, np.ndarray):
        return _array_file(image)
    return _pillow_file(image)


def _array_file(pixels: NDArray[np.uint8]) -> bytes:
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in [(), (3,), (4,)]:
        raise ValueError(
            "an image must be uint8, of shape (height, width) or (height, width, 3 or 4), "
            f"not {pixels.dtype} of shape {pixels.shape}; give an embedding as vector="
        )
    return _pillow_file(PIL.Image.fromarray(pixels))


def _pillow_file(image: PIL.Image.Image) -> bytes:
    """An uncompressed PNG, which is exact, and is turned upright as the image's own file would be."""
    if not isinstance(image, PIL.Image.Image):
        raise TypeError(f"an image must be a path, bytes, a PIL image or an array, not {type(image).__name__}")
    upright = PIL.ImageOps.exif_transpose(image)
    if upright.mode not in ("L", "LA", "P", "RGB", "RGBA", "I;16"):
        upright = upright.convert("RGB")
    file = io.BytesIO()
    upright.save(file, "PNG", compress_level=0)
    return file.getvalue()


def encode(options: Mapping[str, object]) -> bytes:
    """The JSON of a request. Options that are None are left out."""
    return msgspec.json.encode(_request(options), enc_hook=_plain)


def _request(options: Mapping[str, object]) -> dict[str, object]:
    return {name: _option(name, value) for name, value in options.items() if value is not None}


def _option(name: str, value: Any) -> object:
    match name:
        case "image":
            return image_file(value)
        case "like" | "unlike" | "queries":
            return [_request(example) for example in value]
        case "against":
            return getattr(value, "name", value)  # a collection, or its name
        case "labels":
            return _labels(value)
        case "params":
            return {param: str(setting) for param, setting in value.items()}
        case _ if name in _LISTS:
            return [value] if isinstance(value, str) else list(value)
        case _:
            return value


def _labels(labels: AnyLabels) -> dict[str, object]:
    if isinstance(labels, str) and labels == "folders":
        return {"folders": True}
    if hasattr(labels, "columns"):
        raise ValueError('labels must be one column by key, as in frame.set_index("key")["label"], not a data frame')
    if not hasattr(labels, "items"):
        raise ValueError(f'labels must be "folders" or a mapping from keys to classes, not {labels!r}')
    return {"by_key": {str(key): text for key, label in labels.items() if (text := _text(label))}}


def attribute_texts(table: Any) -> dict[str, dict[str, str]]:
    """The values of a mapping by key, or of a data frame, as the API takes them."""
    if hasattr(table, "set_index"):
        table = _rows_by_key(table)
    if not isinstance(table, Mapping):
        raise TypeError(f"attributes must be a data frame or a mapping by key, not {type(table).__name__}")
    return {str(key): {name: _text(value) for name, value in row.items()} for key, row in table.items()}


def _rows_by_key(frame: Any) -> object:
    if "key" in frame.columns:
        frame = frame.set_index("key")
    if frame.index.name != "key":
        raise ValueError(f'the data frame needs a column or index named "key", and has {list(frame.columns)}')
    return frame.to_dict("index")


def _text(value: object) -> str:
    """A table's cell as text, which is empty if the value is missing."""
    # NaN, NaT and NA are all not equal to themselves, though NA says so with NA.
    equals_itself = value == value
    if value is None or not isinstance(equals_itself, bool | np.bool_) or not equals_itself:
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))  # a column of integers with gaps holds floats
    if isinstance(value, date):
        return value.isoformat()
    return str(value)


def vector_file(keys: list[str], vectors: ArrayLike) -> Iterator[bytes]:
    """An import as the server takes it, in chunks: a .npy file, and then the keys."""
    rows = np.ascontiguousarray(vectors, np.float32)
    if rows.ndim != 2 or len(rows) != len(keys) or rows.size == 0:
        raise ValueError(f"an import needs a vector for each key, and has shape {rows.shape} for {len(keys)} keys")
    if not (finite := np.isfinite(rows).all(axis=1)).all():
        raise ValueError(f"the vector of {keys[finite.argmin()]!r} holds NaN or an infinity")
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(rows))
    chunks = (chunk.tobytes() for chunk in np.array_split(rows, rows.nbytes // 2**20 + 1))
    return chain([header.getvalue()], chunks, [msgspec.json.encode([str(key) for key in keys])])


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"cannot send a {type(value).__name__}")
