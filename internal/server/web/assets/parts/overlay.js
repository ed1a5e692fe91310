import { h } from "../dom.js";
import { capitalised } from "../format.js";
import { place } from "./region.js";

// overlaidPair shows two pictures, with a choice of overlays. A side with a region
// was compared only by that part of its picture.
export function overlaidPair(sides, overlays) {
  const canvases = sides.map(({ region }) => place(h("canvas"), region ?? [0, 0, 1, 1]));
  const legend = h("span.muted");
  function show(overlay) {
    canvases.forEach((canvas, side) => {
      canvas.hidden = !overlay;
      if (overlay) paint(canvas, overlay.grids[side]);
    });
    legend.textContent = !overlay ? "" : overlay.grids[0].colours
      ? "Granules in their mean colours. The darker, the less they are matched in the other picture."
      : "The clearer a block, the more it has in common with the other picture.";
  }
  const choice = (label, overlay) =>
    h("label", h("input", { type: "radio", name: "overlay", checked: overlay === overlays[0], onchange: () => show(overlay) }), label);
  show(overlays[0]);
  return [
    h("div.pair", sides.map(({ picture, caption, region }, side) => h("figure",
      h("div.canvas", picture, canvases[side], region && place(h("div.region"), region)), h("figcaption", caption)))),
    overlays.length > 0 && h("div.bar", h("div.segments", { role: "radiogroup", "aria-label": "Overlay" },
      overlays.map((overlay) => choice(capitalised(overlay.name), overlay)), choice("Plain")), legend),
  ];
}

// paint draws a pixel for each cell, which the style sheet stretches over the picture.
function paint(canvas, { columns, rows, shared, colours }) {
  Object.assign(canvas, { width: columns, height: rows });
  const pen = canvas.getContext("2d");
  shared.forEach((share, cell) => {
    for (const fill of [colours?.[cell] || "transparent", `rgb(12 14 20 / ${0.9 * (1 - share)})`]) {
      pen.fillStyle = fill;
      pen.fillRect(cell % columns, Math.floor(cell / columns), 1, 1);
    }
  });
}
