import { el } from "../../core/dom.js";
import { percent } from "../../core/format.js";

const size = { width: 560, height: 330 };
const plot = { left: 44, right: 544, top: 10, bottom: 284 };
const hues = [262, 35, 150, 330, 90, 200];

/**
 * Once the hues run out, they come round again as dashed lines.
 * @param {number} i
 */
export const seriesStyle = (i) => ({ "--hue": hues[i % hues.length], "--gap": i < hues.length ? "0px" : "4px" });

/**
 * Plots series of shares, from 0 to 1, against evenly spaced labels.
 * @type {(title: string, axis: string, labels: string[], series: { name: string, shares: number[] }[]) => Child}
 */
export function lineChart(title, axis, labels, series) {
  /** @param {number} i */
  const x = (i) => plot.left + (i * (plot.right - plot.left)) / Math.max(1, labels.length - 1);
  /** @param {number} share */
  const y = (share) => plot.bottom - share * (plot.bottom - plot.top);
  const lines = series.map(({ name, shares }, n) =>
    el(
      "g.series",
      { style: seriesStyle(n) },
      el("polyline", { points: shares.map((share, i) => `${x(i)},${y(share)}`).join(" ") }, el("title", name)),
      shares.map((share, i) =>
        el("circle", { cx: x(i), cy: y(share), r: 3 }, el("title", `${name}: ${percent(share)}`)),
      ),
    ),
  );

  return el(
    "section.panel",
    el("h3", title),
    el(
      "svg.chart",
      { viewBox: `0 0 ${size.width} ${size.height}`, role: "img", "aria-label": title },
      [0, 0.25, 0.5, 0.75, 1].map((share) => [
        el("line", { x1: plot.left, x2: plot.right, y1: y(share), y2: y(share) }),
        el("text", { x: plot.left - 8, y: y(share) + 4, "text-anchor": "end" }, percent(share, 0)),
      ]),
      labels.map((label, i) => el("text", { x: x(i), y: plot.bottom + 20, "text-anchor": "middle" }, label)),
      el("text", { x: (plot.left + plot.right) / 2, y: size.height - 4, "text-anchor": "middle" }, axis),
      lines.toReversed(),
    ),
  ); // the best is drawn on top
}
