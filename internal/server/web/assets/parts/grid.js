import { el } from "../core/dom.js";
import { arrowOf } from "../core/geometry.js";

/**
 * Is a list of tiles, each with a link, among which the arrow keys move.
 * @type {(className: string, tiles: Child) => Child}
 */
export const grid = (className, tiles) =>
  el("ul.grid", { class: className, onKeyDown: (event) => move(event, event.currentTarget) }, tiles);

/** @type {(event: KeyboardEvent, list: HTMLElement) => void} */
function move(event, list) {
  const arrow = arrowOf(event);
  const tiles = [...list.querySelectorAll("li")];
  const tile = tiles.find((candidate) => candidate.contains(document.activeElement));
  if (!arrow || !tile) return;
  event.preventDefault();
  const next = arrow.x ? tiles[tiles.indexOf(tile) + arrow.x] : nearestInNextRow(tiles, tile, arrow.y);
  next?.querySelector("a")?.focus();
}

/** @type {(tiles: HTMLElement[], tile: HTMLElement, direction: number) => HTMLElement | undefined} */
function nearestInNextRow(tiles, tile, direction) {
  /** @param {HTMLElement} other */
  const down = (other) => direction * (other.offsetTop - tile.offsetTop);
  /** @param {HTMLElement} other */
  const across = (other) => Math.abs(other.offsetLeft + other.offsetWidth / 2 - tile.offsetLeft - tile.offsetWidth / 2);
  return tiles.filter((other) => down(other) > 0).sort((a, b) => down(a) - down(b) || across(a) - across(b))[0];
}
