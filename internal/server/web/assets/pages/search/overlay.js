import { useState } from "preact/hooks";
import { el } from "../../core/dom.js";
import { label } from "../../core/format.js";
import { whole } from "../../core/geometry.js";
import { segments } from "../../parts/form.js";
import { placing } from "./region.js";

/**
 * Shows two pictures, with a choice of overlays. One with a region was compared only by that part.
 * @param {{ pictures: { picture: Child, caption: Child, region?: API.Region }[], overlays: API.Overlay[] }} props
 */
export function OverlaidPair({ pictures, overlays }) {
  const [chosen, choose] = useState(overlays.at(0)?.name ?? "");
  const overlay = overlays.find(({ name }) => name === chosen);
  /** @type {[string, string][]} */
  const choices = overlays.map(({ name }) => [name, label(name)]);
  return [
    el(
      "div.pair",
      pictures.map(({ picture, caption, region }, side) =>
        el(
          "figure",
          el(
            "div.canvas",
            picture,
            overlay &&
              el("canvas", {
                style: placing(region ?? whole),
                ref: (canvas) => void (canvas && paint(canvas, overlay.grids[side])),
              }),
            region && el("div.region", { style: placing(region) }),
          ),
          el("figcaption", caption),
        ),
      ),
    ),
    overlays.length > 0 &&
      el(
        "div.bar",
        segments("Overlay", [...choices, ["", "Plain"]], chosen, choose),
        overlay && el("span.muted", "The darker a part, the less of it is found in the other picture."),
      ),
  ];
}

/**
 * Draws a pixel for each cell, which the style sheet stretches over the picture.
 * @type {(canvas: HTMLCanvasElement, grid: API.Grid) => void}
 */
function paint(canvas, { columns, rows, shared, colours }) {
  canvas.width = columns;
  canvas.height = rows;
  const pen = canvas.getContext("2d");
  if (!pen) return;
  shared.forEach((share, cell) => {
    for (const fill of [colours?.[cell] || "transparent", `rgb(12 14 20 / ${0.9 * (1 - share)})`]) {
      pen.fillStyle = fill;
      pen.fillRect(cell % columns, Math.floor(cell / columns), 1, 1);
    }
  });
}
