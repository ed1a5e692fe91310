// The address holds what a page shows. An entry of the history also keeps how far its lists were
// unfolded, and where its scroll and focus were.

import { useLayoutEffect, useState } from "preact/hooks";
import { whenIdle } from "./activity.js";
import { here } from "./links.js";

/**
 * @typedef {object} Entry
 * @property {number} id
 * @property {boolean} isDialog It was added to open a dialog over the entry before.
 * @property {Partial<Record<string, number>>} shown How many items of each list.
 *
 * @typedef {{ scroll: number, focus?: string }} Place The focus is a selector.
 */

/** @type {(fields?: Partial<Entry>) => Entry} */
const newEntry = (fields) => ({ isDialog: false, shown: {}, ...fields, id: Math.random() });

/** @type {(state: unknown) => Entry} */
const entryOf = (state) => /** @type {Entry | null} */ (state) ?? newEntry();

let entry = entryOf(history.state);
let redraw = () => {};

/** @type {Map<number, Place>} */
const places = new Map();

/**
 * Draws its component again whenever the address changes.
 * @param {(path: string) => boolean} isPage Links to other paths are left to the browser.
 */
export function useHistory(isPage) {
  const [, setMoves] = useState(0);
  useLayoutEffect(() => {
    redraw = () => setMoves((n) => n + 1);
    history.scrollRestoration = "manual";
    history.replaceState(entry, "");
    addEventListener("click", (event) => followLink(event, isPage));
    addEventListener("popstate", () => {
      places.set(entry.id, presentPlace());
      entry = entryOf(history.state);
      returnTo(places.get(entry.id) ?? { scroll: 0 });
    });
  }, []);
}

/**
 * Shows something else, from its top.
 * @param {string} url
 */
export function go(url) {
  const { focus } = push(url, newEntry());
  scrollTo(0, 0);
  show(() => keepFocus(focus));
}

/**
 * Changes what the page shows, and keeps the user's place in it.
 * @param {string} url
 */
export function adjust(url) {
  const { focus } = push(url, newEntry({ shown: entry.shown }));
  show(() => keepFocus(focus));
}

/**
 * Is adjust for a change that Back need not stop at.
 * @param {string} url
 */
export function amend(url) {
  const { focus } = presentPlace();
  history.replaceState(entry, "", url);
  show(() => keepFocus(focus));
}

/**
 * Moves to an address that has a dialog, which Back then closes.
 * @param {string} url
 */
export function openDialog(url) {
  push(url, newEntry({ shown: entry.shown, isDialog: true }));
  show(() => {});
}

/** @param {string[]} names The parameters that hold the dialog. */
export function closeDialog(names) {
  if (entry.isDialog) history.back();
  else amend(here(Object.fromEntries(names.map((name) => [name, null]))));
}

/** @param {string} list */
export const shownOf = (list) => entry.shown[list];

/** @type {(list: string, items: number) => void} */
export function setShown(list, items) {
  entry = { ...entry, shown: { ...entry.shown, [list]: items } };
  amend(location.pathname + location.search);
}

/** @type {(url: string, next: Entry) => Place} */
function push(url, next) {
  const place = presentPlace();
  places.set(entry.id, place);
  entry = next;
  history.pushState(entry, "", url);
  return place;
}

/** @param {() => void} afterwards */
function show(afterwards) {
  redraw();
  whenIdle(afterwards);
}

/** @returns {Place} */
function presentPlace() {
  const focused = document.activeElement;
  const attribute = ["id", "href"].find((name) => focused?.hasAttribute(name));
  return {
    scroll: scrollY,
    focus: attribute && `[${attribute}="${CSS.escape(focused?.getAttribute(attribute) ?? "")}"]`,
  };
}

/** @param {Place} place */
function returnTo({ scroll, focus }) {
  show(() => {
    scrollTo(0, scroll);
    if (!focusOn(focus)) keepFocus();
  });
}

/**
 * If the element with the focus is gone, it goes to what stands in its place, or else to the heading.
 * @param {string} [selector]
 */
function keepFocus(selector) {
  if (document.activeElement !== document.body || focusOn(selector)) return;
  if (!focusOn("dialog[open] h2")) focusOn("h1");
}

/** @param {string} [selector] */
function focusOn(selector) {
  const element = selector && document.querySelector(selector);
  if (element instanceof HTMLElement) element.focus({ preventScroll: true });
  return element === document.activeElement;
}

/**
 * A link says in data-move how it is to be followed.
 * @type {Partial<Record<string, (url: string) => void>>}
 */
const moves = { adjust, amend, dialog: openDialog };

/** @type {(event: MouseEvent, isPage: (path: string) => boolean) => void} */
function followLink(event, isPage) {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || !isPage(link.pathname) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const move = moves[link.dataset.move ?? ""] ?? go;
  if (link.href !== location.href) move(link.pathname + link.search);
}
