import { h, svg } from "../dom.js";
import { percent } from "../format.js";

const [width, height, left, right, top, bottom] = [560, 330, 44, 16, 10, 46];

const hues = [262, 35, 150, 330, 90, 200];

// Once the hues run out, they come round again as dashed lines.
export const seriesStyle = (i) => ({ "--hue": hues[i % hues.length], "--gap": i < hues.length ? "0px" : "4px" });

// lineChart plots series of shares, from 0 to 1, against evenly spaced labels.
export function lineChart(title, axis, labels, series) {
  const x = (i) => left + (i * (width - left - right)) / Math.max(1, labels.length - 1);
  const y = (share) => top + (1 - share) * (height - top - bottom);
  return h("section.panel", h("h3", title),
    svg("svg.chart", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
      [0, 0.25, 0.5, 0.75, 1].map((share) => [
        svg("line", { x1: left, x2: width - right, y1: y(share), y2: y(share) }),
        svg("text", { x: left - 8, y: y(share) + 4, "text-anchor": "end" }, percent(share, 0)),
      ]),
      labels.map((label, i) => svg("text", { x: x(i), y: y(0) + 20, "text-anchor": "middle" }, label)),
      svg("text", { x: (left + width - right) / 2, y: height - 4, "text-anchor": "middle" }, axis),
      series.map(({ name, shares }, n) => svg("g.series", { style: seriesStyle(n) },
        svg("polyline", { points: shares.map((share, i) => `${x(i)},${y(share)}`).join(" ") }, svg("title", name)),
        shares.map((share, i) => svg("circle", { cx: x(i), cy: y(share), r: 3 }, svg("title", `${name}: ${percent(share)}`))))).reverse()));
}
