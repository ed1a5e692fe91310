import { el } from "../core/dom.js";

/** @typedef {Record<string, Child>} Labelled Values by their labels. The empty ones are left out. */

/** @type {(className: string, values: Labelled) => Child} */
const list = (className, values) =>
  el(
    "dl",
    { class: className },
    Object.entries(values).map(([label, value]) => value && el("div", el("dt", label), el("dd", value))),
  );

/** @param {Labelled} values */
export const figures = (values) => list("figures", values);

/** @param {Labelled} values */
export const facts = (values) => list("facts", values);
