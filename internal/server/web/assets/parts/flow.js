import { h, svg } from "../dom.js";
import { percent } from "../format.js";

const [width, height, margin, labelHeight] = [440, 230, 36, 24];

// flowGraphs draws the query's graph and the match's with their nodes in the same places.
export function flowGraphs(branches) {
  const layers = [...new Set(branches.flatMap((branch) => [branch.from_layer, branch.to_layer]))];
  const bins = 1 + Math.max(...branches.flatMap((branch) => [branch.from, branch.to]));
  const x = (layer) => margin + (layers.indexOf(layer) * (width - 2 * margin)) / (layers.length - 1);
  const y = (bin) => ((bin + 0.5) * (height - labelHeight)) / bins;

  function ribbon({ from_layer: left, to_layer: right, from, to, strengths }, side) {
    const halfway = (x(left) + x(right)) / 2;
    return svg(strengths[1 - side] > 0 ? "path.shared" : "path", {
      d: `M${x(left)} ${y(from)}C${halfway} ${y(from)} ${halfway} ${y(to)} ${x(right)} ${y(to)}`,
      "stroke-width": 0.6 + strengths[side] * 36,
    }, svg("title", `${left} ${from} to ${right} ${to}: ${percent(strengths[side])} of the blocks`));
  }
  const graph = (side) => svg("svg.flow", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `The flow graph of the ${side ? "match" : "query"}` },
    branches.filter((branch) => branch.strengths[side] > 0).map((branch) => ribbon(branch, side)),
    layers.map((layer) => [
      Array.from({ length: bins }, (_, bin) => svg("circle", { cx: x(layer), cy: y(bin), r: 3 })),
      svg("text", { x: x(layer), y: height - 6 }, layer.replaceAll("_", " ")),
    ]));
  return [
    h("div.pair.graphs", ["Query", "Match"].map((label, side) => h("figure", h("figcaption", label), graph(side)))),
    h("p.help", "A branch is as wide as the share of blocks that pass along it. Blue ones are in both pictures."),
  ];
}
