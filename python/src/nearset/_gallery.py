"""Pictures in a notebook. They are embedded, so a saved notebook needs no server and holds no token."""

from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from html import escape
from typing import NamedTuple

from nearset.errors import Error

ROW_LENGTH = 12
MAX_ROWS = 20


class Tile(NamedTuple):
    collection: str
    key: str
    caption: str = ""


class Row(NamedTuple):
    title: str
    tiles: list[Tile]
    total: int
    """How many tiles there would be, if all were shown."""


def render(notes: list[str], rows: list[Row], thumbnail: Callable[[str, str], bytes]) -> str:
    def figure(tile: Tile) -> str:
        try:
            source = b64encode(thumbnail(tile.collection, tile.key)).decode()
            picture = f'<img src="data:image/jpeg;base64,{source}" alt="" style="max-width:140px;max-height:140px">'
        except Error as error:
            picture = f"<em>{escape(str(error))}</em>"
        caption = f"<figcaption>{escape(tile.key)}<br><b>{escape(tile.caption)}</b></figcaption>"
        return f'<figure style="margin:0;width:140px;font-size:11px;overflow-wrap:anywhere">{picture}{caption}</figure>'

    parts = [f"<p>{escape(note)}</p>" for note in notes]
    with ThreadPoolExecutor(8) as pool:
        for row in rows:
            shown = f" (the first {len(row.tiles)})" if len(row.tiles) < row.total else ""
            figures = "".join(pool.map(figure, row.tiles))
            parts.append(f"<p><b>{escape(row.title)}</b>{shown}</p>")
            parts.append(f'<div style="display:flex;flex-wrap:wrap;gap:8px">{figures}</div>')
    # The classes keep notebooks from reading dollar signs in keys as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
