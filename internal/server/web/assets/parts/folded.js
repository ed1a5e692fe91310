import { el } from "../core/dom.js";

const isPhone = matchMedia("(max-width: 860px)").matches;

/**
 * Folds content away on a phone, so that what the page is for stays on the first screen.
 * @type {(summary: Child, content: Child) => Child}
 */
export const foldedOnPhone = (summary, content) =>
  isPhone ? el("details.folded", el("summary", summary), el("div.bar", content)) : content;
