import { h } from "../dom.js";
import { percent } from "../format.js";

// histograms sets the query's share of each colour above a line, and the match's below it.
export function histograms(colours) {
  const tallest = Math.max(...colours.flatMap(({ shares }) => shares));
  return h("div.histograms",
    h("div", h("small", "Query"), h("small", "Match")),
    colours.map(({ colour, shares }) => {
      const title = `${colour}: ${percent(shares[0])} of the query, ${percent(shares[1])} of the match`;
      return h("div", { role: "img", title, style: { "--colour": colour } },
        shares.map((share) => h("span", { style: { height: percent(share / tallest) } })));
    }));
}
