import { el } from "../../core/dom.js";
import { percent } from "../../core/format.js";

/**
 * Sets the query's share of each colour above a line, and the match's below it.
 * @param {API.ColourShare[]} colours
 */
export function histograms(colours) {
  const tallest = Math.max(...colours.flatMap(({ shares }) => shares));
  return el(
    "div.histograms",
    el("div", el("small", "Query"), el("small", "Match")),
    colours.map(({ colour, shares }) => {
      const title = `${colour}: ${percent(shares[0])} of the query, ${percent(shares[1])} of the match`;
      return el(
        "div",
        { role: "img", title, style: { "--colour": colour } },
        shares.map((share) => el("span", { style: { height: percent(share / tallest) } })),
      );
    }),
  );
}
