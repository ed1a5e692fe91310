import { h } from "../dom.js";

// table scrolls by itself where it is wider than the screen.
export function table(label, headings, body) {
  return h("div.panel.table", { role: "region", "aria-label": label, tabindex: 0 },
    h("table", h("thead", h("tr", headings.map((heading) => h("th", { scope: "col" }, heading)))), body));
}

export const row = (heading, ...cells) => h("tr", h("th", { scope: "row" }, heading), cells.map((cell) => h("td", cell)));
