import { h } from "../dom.js";

export const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// grid is a list of tiles, each with a link, among which the arrow keys move.
export function grid(className, tiles) {
  const list = h(`ul.grid.${className}`, { onkeydown }, tiles);
  function onkeydown(event) {
    if (!arrows[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    neighbour([...list.children], event.target.closest("li"), arrows[event.key])?.querySelector("a").focus();
  }
  return list;
}

function neighbour(tiles, tile, [across, down]) {
  if (across) return tiles[tiles.indexOf(tile) + across];
  const middle = (t) => t.offsetLeft + t.offsetWidth / 2;
  const rowsAway = (t) => down * (t.offsetTop - tile.offsetTop);
  return tiles.filter((t) => rowsAway(t) > 0)
    .sort((a, b) => rowsAway(a) - rowsAway(b) || Math.abs(middle(a) - middle(tile)) - Math.abs(middle(b) - middle(tile)))[0];
}
