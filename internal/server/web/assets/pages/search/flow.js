import { el } from "../../core/dom.js";
import { label, percent } from "../../core/format.js";

const size = { width: 440, height: 230 };
const margin = 36;
const labelHeight = 24;

/**
 * Draws the query's graph and the match's with their nodes in the same places.
 * @param {API.Branch[]} branches
 */
export function flowGraphs(branches) {
  const layers = [...new Set(branches.flatMap((branch) => [branch.from_layer, branch.to_layer]))];
  const bins = 1 + Math.max(...branches.flatMap((branch) => [branch.from, branch.to]));
  /** @param {string} layer */
  const x = (layer) => margin + (layers.indexOf(layer) * (size.width - 2 * margin)) / (layers.length - 1);
  /** @param {number} bin */
  const y = (bin) => ((bin + 0.5) * (size.height - labelHeight)) / bins;

  /** @type {(branch: API.Branch, side: number) => Child} */
  function ribbon({ from_layer: left, to_layer: right, from, to, strengths }, side) {
    const halfway = (x(left) + x(right)) / 2;
    return el(
      "path",
      {
        class: strengths[1 - side] > 0 ? "shared" : undefined,
        d: `M${x(left)} ${y(from)}C${halfway} ${y(from)} ${halfway} ${y(to)} ${x(right)} ${y(to)}`,
        "stroke-width": 0.6 + strengths[side] * 36,
      },
      el("title", `${left} ${from} to ${right} ${to}: ${percent(strengths[side])} of the blocks`),
    );
  }

  /** @type {(caption: string, side: number) => Child} */
  const graph = (caption, side) =>
    el(
      "figure",
      el("figcaption", caption),
      el(
        "svg.flow",
        { viewBox: `0 0 ${size.width} ${size.height}`, role: "img", "aria-label": `${caption}: its flow graph` },
        branches.filter((branch) => branch.strengths[side] > 0).map((branch) => ribbon(branch, side)),
        layers.map((layer) => [
          Array.from({ length: bins }, (_, bin) => el("circle", { cx: x(layer), cy: y(bin), r: 3 })),
          el("text", { x: x(layer), y: size.height - 6 }, label(layer)),
        ]),
      ),
    );
  return el(
    "div",
    el("div.pair.graphs", ["Query", "Match"].map(graph)),
    el("p.help", "A branch is as wide as the share of blocks that pass along it. Blue ones are in both pictures."),
  );
}
