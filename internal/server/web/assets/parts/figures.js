import { h } from "../dom.js";

// figures shows values under their labels, leaving out the empty ones.
export function figures(values) {
  return h("dl.figures", Object.entries(values).map(([label, value]) => Boolean(value) && h("div", h("dt", label), h("dd", value))));
}
